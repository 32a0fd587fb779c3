"""One reader for each published layout. Each undoes what would give a label or a domain away.

Where there is something to undo, a reader named `…_as_published` leaves it in, for an audit to see.
"""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

import emoji

from deadpan.data.corpora.corpus import Corpus
from deadpan.data.examples import Example
from deadpan.data.splits import drop_duplicates, hold_out

_SARCASM = {"0": "literal", "1": "sarcastic", "FALSE": "literal", "TRUE": "sarcastic"}
_SENTIMENT = {"NEG": "negative", "NEU": "neutral", "POS": "positive"}
_IRONY_KINDS = {"0": "literal", "1": "polarity-contrast", "2": "situational", "3": "other-irony"}
# Part by part, so that no stray skin tone or joiner is left. Keycaps are built on ASCII digits, which stay.
_EMOJI_TO_SPACE = {ord(part): " " for sequence in emoji.EMOJI_DATA for part in sequence if not part.isascii()}


def loant(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    for row in _records(corpus.file(f"{split}.csv")):
        yield Example(row["text"], _SARCASM[row["label"]])


def ghosh(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    # The hashtags that made the labels stay: the normaliser removes them from every text.
    for _, label, text in _unquoted(corpus.file(f"{split.title()}_v1.txt")):
        yield Example(text, _SARCASM[label])


def ptacek_as_published(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    for row in _records(corpus.file("ptacek_data_test.csv")):
        yield Example(row["text"], _SARCASM[row["sarcasm_label"]])


def ptacek(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    for row in ptacek_as_published(corpus, split, task):
        # Most sarcastic rows end in the space that stood before their hashtag.
        yield Example(row.text.strip(), row.label)


def semeval18_as_published(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    for _, label, text in _semeval18_rows(corpus, split, task):
        yield Example(text, label)


def semeval18(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    rows = _semeval18_rows(corpus, split, task)
    if split == "test":
        # The gold file's texts still hold the hashtags that give the label away.
        texts = dict(_unquoted(corpus.file("SemEval2018-T3_input_test_taskA_emoji.txt")))
        rows = [(index, label, texts[index]) for index, label, _ in rows]
    for _, label, text in rows:
        yield Example(text.replace("|", "\n"), label)  # The corpus writes a line break as `|`.


def _semeval18_rows(corpus: Corpus, split: str, task: str) -> list[tuple[str, str, str]]:
    letter, names = ("B", _IRONY_KINDS) if task == "kind" else ("A", _SARCASM)
    part = "-train-" if split == "train" else "_gold_test_"
    rows = _unquoted(corpus.file(f"SemEval2018-T3{part}task{letter}_emoji.txt"))[1:]
    return [(index, names[label], text) for index, label, text in rows]


def isarcasmeval(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    code = {"English": "En", "Arabic": "Ar"}[corpus.language]
    for row in _records(corpus.file(f"train.{code}.csv" if split == "train" else f"task_A_{code}_test.csv")):
        text = row["tweet" if "tweet" in row else "text"]
        label = row["dialect"] if task == "dialect" else _SARCASM[row["sarcastic"]]
        yield Example(text, label, group=text)
        if task == "rephrased" and label == "sarcastic" and row.get("rephrase"):
            yield Example(row["rephrase"], "literal", group=text)


def idat_as_published(corpus: Corpus, split: str, task: str) -> list[Example]:
    with corpus.file("training.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = filter(None, csv.reader(file, delimiter="\t"))
        return [Example(text, _SARCASM[label]) for _, text, label in rows]


def idat(corpus: Corpus, split: str, task: str) -> list[Example]:
    examples = idat_as_published(corpus, split, task)
    # A key of its own, so that no change to the normaliser moves a row to another split.
    distinct, _ = drop_duplicates(examples, lambda text: re.sub(r"https?://\S+|@\w+|[\W_]", "", text))
    return fixed_split(distinct, split)


def arsarcasm_as_published(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    names = {"sarcasm": _SARCASM, "sentiment": _SENTIMENT}.get(task)
    for row in _records(corpus.file(f"{split}ing_data.csv")):
        yield Example(row["tweet"], names[row[task]] if names else row[task])


def arsarcasm(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    for row in arsarcasm_as_published(corpus, split, task):
        # Most training tweets are wrapped in a spare pair of quotes, more often the literal ones.
        yield Example(re.sub(r'(?s)\A"(.*)"\Z', r"\1", row.text), row.label)


def arabic_sentiment_as_published(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    for label in ("negative", "positive"):
        for _, tweet in _unquoted(corpus.file(f"{split}_Arabic_tweets_{label}_20190413.tsv")):
            yield Example(tweet, label)


def arabic_sentiment(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    train = arabic_sentiment(corpus, "train", task) if split == "test" else ()
    trained_on = {example.text for example in train}
    for row in arabic_sentiment_as_published(corpus, split, task):
        text = " ".join(row.text.translate(_EMOJI_TO_SPACE).split())  # The emoji made the label.
        if text not in trained_on:
            yield Example(text, row.label)


def arabic_emotion(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    for row in _records(corpus.file("Emotional-Tone-Dataset.csv")):
        yield Example(row["TWEET"], row["LABEL"])


def qadi_as_published(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    for tweet, label in _unquoted(corpus.file("QADI_test.txt")):
        yield Example(tweet, label)


def qadi(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    for row in qadi_as_published(corpus, split, task):
        # No other text has these placeholders, so they would mark the corpus.
        text = re.sub(r"\b(NEWLINE|EMOJI|NUM|URL)\b", " ", row.text)
        yield Example(" ".join(text.split()), row.label)


def fixed_split(examples: list[Example], split: str) -> list[Example]:
    """A tenth as test and a tenth of the rest as dev, the same in every run."""
    rest, test = hold_out(examples, share=0.1, seed=0)
    train, dev = hold_out(rest, share=0.1, seed=0)
    return {"train": train, "dev": dev, "test": test}[split]


def _records(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = filter(None, csv.reader(file))
        names = [name.strip() for name in next(rows, [])]
        yield from (dict(zip(names, row, strict=True)) for row in rows)


def _unquoted(path: Path) -> list[list[str]]:
    """Tab-separated rows in which `"` is an ordinary character."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(filter(None, csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)))
