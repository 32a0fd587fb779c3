"""The built-in detector and its teachers, on the training splits of two corpora that none has seen.

python -m benchmarks.left_out [FOLDER]...

Other students' folders are set beside it, and then nothing is written. Writes results/left-out.json.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks.results import write_result
from benchmarks.yardstick import draws, summary
from deadpan.data.datasets import load_dataset
from deadpan.model.saved import SavedModel
from deadpan.text.inputs import Input
from deadpan.text.language import language_of
from deadpan.training.config import read_toml
from deadpan.training.distillation.teachers import Teachers
from deadpan.training.hardware import Hardware

CORPORA = {"English": "semeval18:train", "Arabic": "idat:train"}


def rows_in(language: str, corpus: str) -> tuple[list[Input], np.ndarray]:
    """Those that can be scored, and whether each is sarcastic."""
    rows, clean = load_dataset(corpus), SavedModel().manifest.normaliser
    kept = [
        (each, row.label == "sarcastic")
        for each, row in zip(rows.inputs, rows.examples, strict=True)
        if language_of(each.text) == language and clean(each.text)
    ]
    return [each for each, _ in kept], np.array([label for _, label in kept])


def scores_of(model: SavedModel, inputs: list[Input]) -> np.ndarray:
    return np.array([each.score for each in model.predict([each.text for each in inputs])])


def _figures(language: str, students: dict[str, SavedModel]) -> dict[str, Any]:
    inputs, truth = rows_in(language, CORPORA[language])
    recordings = [each for each in read_toml("built-in/student.toml")["teachers"] if language.lower() in each]
    groups = {Path(each).stem: [each] for each in recordings}
    groups |= {"teachers together": recordings} if len(recordings) > 1 else {}
    groups["large teacher"] = [f"built-in/next/answers/teacher-{language.lower()}.npz"]
    scores = {
        name: Teachers(group, Path(), Hardware(torch.device("cpu"))).answers(inputs).probabilities[:, 1]
        for name, group in groups.items()
    }
    scores |= {name: scores_of(model, inputs) for name, model in students.items()}
    drawn = {name: draws(truth, each)[None] for name, each in scores.items()}
    return {
        name: {"own": summary(each), "against_built_in": summary(each - drawn["built-in"])}
        for name, each in drawn.items()
    }


def main(others: list[str]) -> None:
    students = {"built-in": SavedModel()} | {name: SavedModel(Path(name)) for name in others}
    corpora = {corpus: _figures(language, students) for language, corpus in CORPORA.items()}
    if others:
        print(json.dumps(corpora, indent=2))
    else:
        write_result("left-out", "python -m benchmarks.left_out", {"seed": 0, "corpora": corpora})


if __name__ == "__main__":
    main(sys.argv[1:])
