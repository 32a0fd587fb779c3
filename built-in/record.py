"""Keep what a trained teacher says of the student's texts, as a file that `distill` takes.

PYTHONPATH=. python built-in/record.py built-in/TEACHER.toml

The file is written again after each part, and a stopped run goes on where it was.
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.left_out import CORPORA
from deadpan.data.datasets import load_dataset
from deadpan.data.preparation import prepare
from deadpan.data.settings import StudentData
from deadpan.model.saved import SavedModel
from deadpan.text.language import language_of
from deadpan.training.config import read_toml
from deadpan.training.distillation.answers import Answers, ModelTeacher
from deadpan.training.distillation.recording import record
from deadpan.training.hardware import claim_hardware
from deadpan.training.settings import HardwareSettings
from deadpan.training.workspace import TEACHER_SCORES

PART = 4096


def main(config: Path) -> None:
    model, out = SavedModel(Path("build", config.stem)), config.parent / "answers" / f"{config.stem}.npz"
    student = StudentData.model_validate(read_toml(config.with_name("student.toml")))
    data = prepare(student, model.label_set())
    # The student never trains on the left-out corpora. They show what it keeps of its teachers.
    inputs = [each for corpus in CORPORA.values() for each in load_dataset(corpus).inputs]
    # The unlabelled texts come first, since the others have labels to fall back on.
    inputs += [data.raw[each] for task in reversed(data.tasks) for each in task.train.inputs]
    inputs = [each for each in inputs if language_of(each.text) in model.manifest.languages]
    out.parent.mkdir(exist_ok=True)
    parts = []
    with claim_hardware(HardwareSettings()) as hardware:
        teacher = ModelTeacher(model, Path("build", TEACHER_SCORES), hardware)
        for start in range(0, len(inputs), PART):
            parts.append(teacher.ask(inputs[start : start + PART]))
            record(out, model, inputs[: start + PART], Answers(*map(np.vstack, zip(*parts, strict=True))))
            print(f"{min(start + PART, len(inputs)):,} of {len(inputs):,}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
