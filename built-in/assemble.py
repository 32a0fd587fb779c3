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
WRITTEN, WRITTEN_GRADES = Path("built-in/written"), {"literal": 0, "sarcastic": 9}


def score(grade: int) -> float:
    """From 0.06 to 0.99, and even odds at the boundary between the labels."""
    return round(1 / (1 + math.exp(-0.8 * (grade - SARCASTIC_FROM + 0.5))), 3)


def written(language: str) -> list[tuple[str, str]]:
    """Texts and labels. A long post is kept once, with both forms of the sentence that decides it."""

    def rows(name: str) -> list[dict[str, str]]:
        with (WRITTEN / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    return [(row["text"], row["label"]) for row in rows(language)] + [
        (f"{row['before']} {row[label]} {row['after']}".strip(), label)
        for row in rows(f"long-{language}")
        for label in WRITTEN_GRADES
    ]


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
    invented = {language: written(language) for language in ("english", "arabic")}
    for language, rows in invented.items():
        write(language, "label", rows)
    scored = [(text, score(WRITTEN_GRADES[label])) for rows in invented.values() for text, label in rows]
    write("written", "score", scored)
