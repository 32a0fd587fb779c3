"""Keep what a trained teacher says of the student's texts, as a file that `distill` takes.

PYTHONPATH=. python built-in/record.py built-in/TEACHER.toml

The file appears only when it is whole. A stopped run goes on where it was.
"""

import sys
from pathlib import Path

from benchmarks.left_out import CORPORA
from deadpan.data.datasets import load_dataset
from deadpan.data.preparation import prepare
from deadpan.data.settings import StudentData
from deadpan.model.saved import SavedModel
from deadpan.text.language import language_of
from deadpan.training.config import read_toml
from deadpan.training.distillation.answers import ModelTeacher
from deadpan.training.distillation.recording import record
from deadpan.training.distillation.teachers import questions
from deadpan.training.hardware import claim_hardware
from deadpan.training.settings import HardwareSettings
from deadpan.training.workspace import TEACHER_SCORES


def main(config: Path) -> None:
    model, out = SavedModel(Path("build", config.stem)), config.parent / "answers" / f"{config.stem}.npz"
    student = StudentData.model_validate(read_toml(config.with_name("student.toml")))
    data = prepare(student, model.label_set())
    # The student never trains on the left-out corpora. They show what it keeps of its teachers.
    inputs = [each for corpus in CORPORA.values() for each in load_dataset(corpus).inputs]
    inputs += questions(data, also_alone=True)
    inputs = [each for each in inputs if language_of(each.text) in model.manifest.languages]
    with claim_hardware(HardwareSettings()) as hardware:
        answers = ModelTeacher(model, Path("build", TEACHER_SCORES), hardware).ask(inputs)
    out.parent.mkdir(exist_ok=True)
    record(out, model, inputs, answers)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
