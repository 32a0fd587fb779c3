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
from benchmarks.scoring import scores_of
from benchmarks.yardstick import draws, summary
from deadpan.data.datasets import load_dataset
from deadpan.model.manifest import Manifest
from deadpan.model.saved import BUILT_IN, SavedModel
from deadpan.text.inputs import Input
from deadpan.text.language import language_of
from deadpan.training.distillation.teachers import Teachers
from deadpan.training.hardware import Hardware

CORPORA = {"English": "semeval18:train", "Arabic": "idat:train"}


def rows_in(language: str, corpus: str) -> tuple[list[str], np.ndarray]:
    """The texts that can be scored, and whether each is sarcastic."""
    rows, clean = load_dataset(corpus).examples, Manifest.read(BUILT_IN).normaliser
    kept = [row for row in rows if language_of(row.text) == language and clean(row.text)]
    return [row.text for row in kept], np.array([row.label == "sarcastic" for row in kept])


def _figures(language: str, students: dict[str, SavedModel]) -> dict[str, Any]:
    texts, truth = rows_in(language, CORPORA[language])
    recording = f"built-in/answers/teacher-{language.lower()}.npz"
    answers = Teachers([recording], Path(), Hardware(torch.device("cpu"))).answers([*map(Input, texts)])
    scores = {"teacher": answers.probabilities[:, 1]}
    scores |= {name: scores_of(model, texts) for name, model in students.items()}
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
