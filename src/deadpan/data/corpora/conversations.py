"""Corpora of replies, each with what came before it. A conversation is one group."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from statistics import mean

from deadpan.data.corpora.corpus import Corpus
from deadpan.data.corpora.readers import fixed_split
from deadpan.data.examples import Example

_FIGLANG_LABELS = {"SARCASM": "sarcastic", "NOT_SARCASM": "literal"}
_GIVEAWAYS = re.compile(r"#\w+|<URL>|\b_+\b")  # Only sarcastic replies end in underscores.
_SPACED_APOSTROPHE = re.compile(r"(?<=\w) ’ (?=(?:s|t|m|d|re|ve|ll)\b)", re.IGNORECASE)
_SARCASTIC_FROM = 3.5  # the middle of CSC's scale, 1 to 6
_SAME_SITUATION = 0.5  # the share of words that two tellings have in common


def figlang_as_published(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    site = corpus.name.removeprefix("figlang-")
    path = corpus.file(f"sarcasm_detection_shared_task_{site}_{split}ing.jsonl")
    for row in map(json.loads, filter(bytes.strip, path.read_bytes().splitlines())):
        turns = tuple(row["context"])
        yield Example(row["response"], _FIGLANG_LABELS[row["label"]], group=turns[0], context=turns)


def figlang(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    def mend(text: str) -> str:
        if task == "untagged":
            text = _GIVEAWAYS.sub(" ", text)
        # No other text has these placeholders or this spacing, so they would mark the corpus.
        text = text.replace("@USER", "@user").replace("<URL>", "https://example.com")
        # In Reddit's test file, a sarcastic reply keeps the spaces that stood around its `/s`.
        return " ".join(_SPACED_APOSTROPHE.sub("’", text).split())

    for row in figlang_as_published(corpus, split, task):
        yield replace(row, text=mend(row.text), context=tuple(filter(None, map(mend, row.context))))


def figlang_reddit(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    # In training, 39% of the replies after two turns are sarcastic, and 69% of those after more.
    # The last two would still tell, since the first of a thread is its title.
    for row in figlang(corpus, split, task):
        yield row if task == "threads" else replace(row, context=row.context[-1:])


def csc_as_published(corpus: Corpus, split: str, task: str) -> Iterator[Example]:
    for part in ("dev", "test"):
        for row in json.loads(corpus.file(f"CSC_{part}.json").read_bytes()).values():
            rating = mean(map(int, row["annotations"].values()))
            label = "sarcastic" if rating >= _SARCASTIC_FROM else "literal"
            yield Example(row["text"]["response"], label, context=(row["text"]["context"],))


def csc(corpus: Corpus, split: str, task: str) -> list[Example]:
    rows = list(csc_as_published(corpus, split, task))
    situations = _first_tellings(row.context[0] for row in rows)
    return fixed_split([replace(row, group=situations[row.context[0]]) for row in rows], split)


def _first_tellings(tellings: Iterable[str]) -> dict[str, str]:
    """CSC rewords some situations, under new ids. This names each telling's situation."""
    situations: dict[str, str] = {}
    for telling in sorted(set(tellings)):
        alike = (
            situation
            for other, situation in situations.items()
            if SequenceMatcher(None, telling.split(), other.split()).ratio() >= _SAME_SITUATION
        )
        situations[telling] = next(alike, telling)
    return situations
