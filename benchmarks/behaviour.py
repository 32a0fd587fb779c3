"""Behaviour tests on invented, model-labelled sentences, which the built-in recipe keeps out of training."""

import csv
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from deadpan import Detector

SENTENCES = Path(__file__).parents[1] / "built-in/behaviour.tsv"
EXPECTED = {
    "sincere praise": "literal",
    "plain complaint": "literal",
    "praise of a bad event": "sarcastic",
    "short sincere praise": "literal",
    "plain question": "literal",
    "sincere anger": "literal",
    "joke": "literal",
    "sincere review": "literal",
    "sarcastic review": "sarcastic",
}
NAMES = {"English": ("Sarah", "Jamal", "Wei", "Oliver"), "Arabic": ("أحمد", "فاطمة", "جورج", "نورة")}
LINKS = (" https://example.com/a1", " http://example.org/news/2019?id=7", " www.example.net")
SPACES = ("", " ", " \n")

Variants = Callable[[str], Sequence[str]]


def sentences() -> dict[str, dict[str, list[str]]]:
    """By language and kind."""
    found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    with SENTENCES.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            found[row["language"]][row["kind"]].append(row["text"])
    return found


def behaviour(detector: Detector) -> dict[str, dict[str, float]]:
    """By language and test, the share of 50 sentences that pass."""
    return {language: _passed(detector, kinds, NAMES[language]) for language, kinds in sentences().items()}


def _passed(detector: Detector, kinds: dict[str, list[str]], names: Sequence[str]) -> dict[str, float]:
    def unchanged(variants: Variants) -> float:
        labels = ({each.label for each in detector.predict(variants(text))} for text in kinds["with a name"])
        return fmean(len(found) == 1 for found in labels)

    def ending(endings: Sequence[str]) -> Variants:
        return lambda text: [text.format(name=names[0]) + end for end in endings]

    return {
        **{
            f"{kind} is {label}": fmean(each.label == label for each in detector.predict(kinds[kind]))
            for kind, label in EXPECTED.items()
        },
        "the same with another name": unchanged(lambda text: [text.format(name=name) for name in names]),
        "the same with another link": unchanged(ending(LINKS)),
        "the same with a link added": unchanged(ending(["", LINKS[0]])),
        "the same with trailing space": unchanged(ending(SPACES)),
    }
