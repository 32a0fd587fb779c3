"""The shape and the diet of the built-in detector's student, judged on short runs of its English half.

PYTHONPATH=. python built-in/assemble.py
python -m benchmarks.students [--train-only TRIAL]...

A finished trial is kept. Writes results/students.json.
"""

import argparse
import logging
from pathlib import Path
from typing import Any

from benchmarks.left_out import CORPORA, rows_in
from benchmarks.results import write_result
from benchmarks.scoring import scores_of
from benchmarks.yardstick import draws, summary
from deadpan.model.saved import SavedModel
from deadpan.training.config import read_toml
from deadpan.training.distillation.run import distill

FOLDER, STEPS = Path("build/students"), 800
JUDGED_ON = {"left_out": CORPORA["English"], "written": "built-in/written/dev.csv"}
_ARABIC = ("arabic", "arsarcasm", "-ar@", "saudi", "qadi")
_TEACHERS = ["built-in/answers/teacher-english.npz", "build/data/grades.csv"]


def _written(file: str, rows: int) -> dict[str, Any]:
    return {
        "source": [file],
        "batch_sizes": {"unlabelled": 24, "english": rows},
        "weights": {"unlabelled": 0.75, "english": 0.03 * rows},
    }


_PLAIN = {"teachers": _TEACHERS, **_written("built-in/written/english.csv", 8)}
TRIALS: dict[str, dict[str, Any]] = {
    "plain": {},
    "no-written": {"source": [], "batch_sizes": {"unlabelled": 24}, "weights": {"unlabelled": 0.75}},
    "more-written": {
        "teachers": [*_TEACHERS, "build/data/written.csv"],
        **_written("build/data/english.csv", 16),
    },
    "english-encoder": {"encoder": "sentence-transformers/all-MiniLM-L12-v2", "vocabulary": 20_000},
    "wider": {"encoder": "FacebookAI/roberta-base", "layers": 3, "vocabulary": 20_000, "learning_rate": 1e-4},
}


def trained(trial: str) -> Path:
    if not (out := FOLDER / trial).exists():
        recipe = read_toml("built-in/student.toml") | {"max_steps": STEPS, "check_every": STEPS}
        for role in "data", "unlabelled":
            recipe[role] = [each for each in recipe[role] if not any(sign in each for sign in _ARABIC)]
        distill(recipe | _PLAIN | TRIALS[trial], out, resume=True, overwrite=False)
    return out


def _figures() -> dict[str, Any]:
    models = {trial: SavedModel(trained(trial)) for trial in TRIALS}
    figures = {trial: {"dev": model.manifest.provenance["dev"]} for trial, model in models.items()}
    for name, corpus in JUDGED_ON.items():
        texts, truth = rows_in("English", corpus)
        drawn = {trial: draws(truth, scores_of(model, texts))[None] for trial, model in models.items()}
        for trial, each in drawn.items():
            figures[trial][name] = {"own": summary(each), "against_plain": summary(each - drawn["plain"])}
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train-only", action="append", default=[], choices=TRIALS, help="write no result")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("deadpan").setLevel(logging.INFO)
    for trial in (chosen := parser.parse_args().train_only):
        trained(trial)
    if not chosen:
        figures = {"seed": 0, "steps": STEPS, "judged_on": JUDGED_ON, "trials": _figures()}
        write_result("students", "python -m benchmarks.students", figures)


if __name__ == "__main__":
    main()
