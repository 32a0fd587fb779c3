"""The teachers, and students of several shapes, on the training splits of two corpora that none has seen.

built-in/next/make && python -m benchmarks.left_out

It trains each student that build/ lacks. Writes results/students.json.
"""

import tomllib
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.results import write_result
from benchmarks.yardstick import draws, summary
from deadpan.data.datasets import Dataset, load_dataset
from deadpan.model.saved import SavedModel
from deadpan.training.distillation.run import distill
from deadpan.training.distillation.teachers import Teachers
from deadpan.training.hardware import claim_hardware
from deadpan.training.settings import HardwareSettings

RECIPE = tomllib.loads(Path("built-in/next/student.toml").read_text(encoding="utf-8"))
del RECIPE["format_version"]
CORPORA = {"English": "semeval18:train", "Arabic": "idat:train"}


def _one_language(is_arabic: bool) -> dict[str, Any]:
    """With half the steps, so that the two together see as many texts as the one for both."""

    def own(specs: list[str]) -> list[str]:
        marks = ("arabic", "arsarcasm", "-ar@", "saudi", "qadi")
        return [spec for spec in specs if any(mark in spec for mark in marks) == is_arabic]

    lists = {name: own(RECIPE[name]) for name in ("teachers", "data", "unlabelled")}
    return lists | {"max_steps": RECIPE["max_steps"] // 2}


# The two of one language each would fit in the package together.
STUDENTS = {
    "student": {},
    "student-without-states": {"state_weight": 0},
    "student-deeper": {"layers": 12},
    "student-english": _one_language(False)
    | {"encoder": "sentence-transformers/all-MiniLM-L12-v2", "layers": 12, "vocabulary": None},
    "student-arabic": _one_language(True) | {"layers": 6, "vocabulary": 25_000},
}


def _scores(name: str, language: str, dataset: Dataset) -> np.ndarray | None:
    if not (folder := Path("build", name)).exists():
        distill(RECIPE | STUDENTS[name], folder, resume=True, overwrite=False)
    if language not in (model := SavedModel(folder)).manifest.languages:
        return None
    return np.array([each.score or 0 for each in model.predict(dataset.texts)])


def main() -> None:
    figures: dict[str, Any] = {"seed": 0, "steps": RECIPE["max_steps"]}
    for language, corpus in CORPORA.items():
        dataset = load_dataset(corpus)
        truth = np.array([row.label == "sarcastic" for row in dataset.examples])
        with claim_hardware(HardwareSettings()) as hardware:
            teachers = Teachers(_one_language(language == "Arabic")["teachers"], hardware)
            answers = teachers.answers(dataset.inputs, Path(RECIPE["cache"], "left-out.sqlite"))
        scores = {"teachers": answers.probabilities[:, 1]}
        scores |= {name: _scores(name, language, dataset) for name in STUDENTS}
        drawn = {name: draws(truth, each)[None] for name, each in scores.items() if each is not None}
        figures[corpus] = {
            name: {"own": summary(each), "against_student": summary(each - drawn["student"])}
            for name, each in drawn.items()
        }
    write_result("students", "python -m benchmarks.left_out", figures)


if __name__ == "__main__":
    main()
