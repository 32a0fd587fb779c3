"""Write the recipe's data files into build/data. Run it from the project's root.

The repository holds only the hashes of the real texts that were model-labelled. This finds the texts again,
and makes the student's variants.
"""

import csv
import hashlib
import json
import random
import tomllib
from collections.abc import Iterator
from pathlib import Path

from deadpan.data.datasets import load_dataset
from deadpan.data.labels import LabelSet
from deadpan.data.preparation import prepare
from deadpan.data.settings import StudentData
from deadpan.text.language import arabic_share

RECIPE, OUT = Path("built-in"), Path("build/data")
VARIANTS = {"english": 300_000, "arabic": 150_000}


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


def varied(text: str, other: str, lots: random.Random) -> str:
    """A text like those at hand, but not one of them. The teachers say what it has become."""
    words, others = text.split(), other.split()
    cut, other_cut = lots.randint(1, len(words)), lots.randrange(len(others))
    match lots.choice(["splice", "swap", "swap", "drop", "crop", "join"]):
        case "splice":
            words = words[:cut] + others[other_cut:]
        case "swap":
            words = [lots.choice(others) if lots.random() < 0.15 else word for word in words]
        case "drop":
            words = [word for word in words if lots.random() > 0.2]
        case "crop":
            words = max(words[:cut], words[cut:], key=len)
        case _:
            words += others
    return " ".join(words)


def write_variants() -> None:
    """Of the student's training texts alone, so that none gives away a dev or test row."""
    settings = tomllib.loads((RECIPE / "next/student.toml").read_text(encoding="utf-8"))
    settings["unlabelled"] = [each for each in settings["unlabelled"] if "variants" not in each]
    data = prepare(StudentData.model_validate(settings), LabelSet(("literal", "sarcastic"), True))
    inputs, lots = [each for task in data.tasks for each in task.train.inputs], random.Random(0)
    for language, count in VARIANTS.items():
        own = [each for each in inputs if (arabic_share([each.text]) > 0.5) == (language == "arabic")]
        with (OUT / f"variants-{language}.jsonl").open("w", encoding="utf-8") as file:
            for base, other in zip(lots.choices(own, k=count), lots.choices(own, k=count), strict=True):
                row = {"text": varied(base.text, other.text, lots), "context": base.context[-2:]}
                print(json.dumps(row, ensure_ascii=False), file=file)


if __name__ == "__main__":
    OUT.mkdir(parents=True, exist_ok=True)
    for language in ("english", "arabic"):
        with (OUT / f"ordinary-{language}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *labelled(language)])
    write_variants()
