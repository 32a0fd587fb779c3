"""Corpora that nobody labelled for sarcasm. Their task `sarcasm` presumes every row literal.

A row's text depends on its raw text alone, so that a label kept elsewhere can find it by hash.
"""

import csv
import json
import random
import re
from collections.abc import Iterator
from dataclasses import replace

from deadpan.data.corpora.corpus import Corpus
from deadpan.data.examples import Example

_EMOTIONS = """
    admiration amusement anger annoyance approval caring confusion curiosity desire disappointment
    disapproval disgust embarrassment excitement fear gratitude grief joy love nervousness optimism pride
    realization relief remorse sadness surprise neutral
""".split()  # noqa: SIM905
_SENTIMENTS = ("negative", "neutral", "positive")
_NAMES = """
    Aaron Adam Aisha Alex Amy Andrew Anna Ben Brian Carlos Chris Claire Daniel David Elena Emily Emma Eric
    George Hannah Jack James Jason Jessica John Julia Karen Kate Kevin Laura Leo Lisa Luke Maria Matt Megan
    Michael Nick Nina Omar Paul Peter Priya Rachel Ryan Sam Sarah Sophie Tom Tyler Wei Zoe
""".split()  # noqa: SIM905
_STAND_INS = {
    "[NAME]": _NAMES,
    "[RELIGION]": ["Buddhist", "Catholic", "Christian", "Hindu", "Jewish", "Muslim"],
}
_PLACEHOLDER = re.compile("|".join(map(re.escape, _STAND_INS)))
_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")


def comment_text(raw: str) -> str:
    """A GoEmotions comment, with ordinary words for the placeholders that would mark the corpus."""
    lots = random.Random(raw)

    def stand_in(placeholder: re.Match[str]) -> str:
        words = _STAND_INS[placeholder[0]]
        return words[int(lots.random() * len(words))]  # Python keeps only `random()` the same for ever.

    return _PLACEHOLDER.sub(stand_in, raw).strip()


def tweet_text(raw: str) -> str:
    """A TweetEval tweet, without the escapes and the quotes that a CSV file left on many."""
    text = raw.strip()
    if text.count('"') % 2 or text[:1] == text[-1:] == '"':
        text = text.removeprefix('"').removesuffix('"')
    text = text.replace('""', '"').replace('\\"', '"')
    return _ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text).strip()


def goemotions_as_published(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    with corpus.file(f"{split}.tsv").open(encoding="utf-8-sig", newline="") as file:
        for text, emotions, _ in filter(None, csv.reader(file, delimiter="\t")):
            if task == "sarcasm":
                yield Example(text, "literal")
            elif "," not in emotions:  # A head learns one label for each text.
                yield Example(text, _EMOTIONS[int(emotions)])


def goemotions(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    for row in goemotions_as_published(corpus, split, task):
        yield replace(row, text=comment_text(row.text))


def tweeteval_as_published(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    part = "val" if split == "train" else split
    # As bytes, since a tweet may hold a character that `str.splitlines` takes for a line break.
    texts, labels = (corpus.file(f"{part}_{kind}.txt").read_bytes() for kind in ("text", "labels"))
    for text, label in zip(texts.splitlines(), labels.split(), strict=True):
        yield Example(text.decode(), "literal" if task == "sarcasm" else _SENTIMENTS[int(label)])


def tweeteval(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    for row in tweeteval_as_published(corpus, split, task):
        yield replace(row, text=tweet_text(row.text))
