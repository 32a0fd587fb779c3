"""Write the recipe's data files into build/data. Run it from the project's root.

The repository holds only the hashes of the real texts that a model graded. This finds the texts again.
"""

import csv
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks.grades import SARCASTIC_FROM, graded_texts

OUT = Path("build/data")
# Ghosh is apart, so that its share of sarcasm is balanced on its own.
LABELLED = {
    "ghosh": ["ghosh"],
    "english": ["goemotions", "tweeteval-sentiment", "figlang-reddit", "figlang-twitter"],
    "arabic": ["saudi-irony", "arabic-sentiment", "arabic-emotion", "qadi"],
}
ALSO_SCORED = ["arsarcasm-v2"]  # it keeps its published labels


def score(grade: int) -> float:
    """From 0.06 to 0.99, and even odds at the boundary between the labels."""
    return round(1 / (1 + math.exp(-0.8 * (grade - SARCASTIC_FROM + 0.5))), 3)


def write(name: str, column: str, rows: Iterable[Sequence[object]]) -> None:
    with (OUT / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", column), *rows])


if __name__ == "__main__":
    OUT.mkdir(parents=True, exist_ok=True)
    grades = [pair for corpus in ALSO_SCORED for pair in graded_texts(corpus).items()]
    for name, corpora in LABELLED.items():
        own = [pair for corpus in corpora for pair in graded_texts(corpus).items()]
        write(f"graded-{name}", "label", [(text, int(grade >= SARCASTIC_FROM)) for text, grade in own])
        grades += own
    write("grades", "score", [(text, score(grade)) for text, grade in grades])
