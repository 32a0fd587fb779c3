"""Write the recipe's data files into build/data. Run it from the project's root.

The repository holds only the hashes of the real texts that were model-labelled. This finds the texts again.
"""

import csv
import hashlib
from collections.abc import Iterator
from pathlib import Path

from deadpan.data.datasets import load_dataset

RECIPE, OUT = Path("built-in"), Path("build/data")


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def pool(corpus: str) -> Iterator[str]:
    """A corpus's training texts, and the turns that they reply to."""
    spec = f"{corpus}@sarcasm" if corpus == "goemotions" else corpus  # its default task has fewer rows
    return (turn for row in load_dataset(spec).examples for turn in (row.text, *row.context))


def labelled(language: str) -> Iterator[tuple[str, str]]:
    with (RECIPE / f"model-labels-{language}.tsv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["label"] != "unsure"]
    texts = {text_hash(text): text for corpus in {row["corpus"] for row in rows} for text in pool(corpus)}
    return ((texts[row["hash"]], row["label"]) for row in rows)


if __name__ == "__main__":
    OUT.mkdir(parents=True, exist_ok=True)
    for language in ("english", "arabic"):
        with (OUT / f"ordinary-{language}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *labelled(language)])
