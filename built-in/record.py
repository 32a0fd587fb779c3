"""Keep what a teacher says of the student's texts in built-in/answers, as a file that `distill` takes.

python built-in/record.py build/TEACHER [MINUTES]

The labelled texts go first, and the rest in a random order, so that a record cut short is still of use.
"""

import random
import sys
from pathlib import Path
from time import monotonic

import numpy as np

from deadpan.data.datasets import load_dataset
from deadpan.data.preparation import prepare
from deadpan.data.settings import StudentData
from deadpan.model.saved import SavedModel
from deadpan.text.language import language_of
from deadpan.training.config import read_toml
from deadpan.training.distillation.answers import Answers, ask
from deadpan.training.distillation.recording import record
from deadpan.training.hardware import claim_hardware
from deadpan.training.settings import HardwareSettings
from deadpan.training.workspace import TEACHER_SCORES

PART = 4096
LEFT_OUT = ("semeval18:train", "idat:train")  # for benchmarks.left_out; the student excludes them


def main(folder: Path, minutes: float) -> None:
    deadline, teacher = monotonic() + 60 * minutes, SavedModel(folder)
    recipe, out = read_toml("built-in/student.toml"), Path(f"built-in/answers/{folder.name}.npz")
    data = prepare(StudentData.model_validate(recipe), teacher.label_set())
    inputs = [each for corpus in LEFT_OUT for each in load_dataset(corpus).inputs]
    for task in data.tasks:
        inputs += map(data.raw.get, random.Random(0).sample(task.train.inputs, len(task.train.inputs)))
    inputs = [each for each in inputs if language_of(each.text) in teacher.manifest.languages]
    out.parent.mkdir(exist_ok=True)
    parts = []
    with claim_hardware(HardwareSettings()) as hardware:
        for start in range(0, len(inputs), PART):
            parts.append(ask(teacher, inputs[start : start + PART], Path("build", TEACHER_SCORES), hardware))
            record(out, teacher, inputs[: start + PART], Answers(*map(np.vstack, zip(*parts, strict=True))))
            print(f"{min(start + PART, len(inputs)):,} of {len(inputs):,}", flush=True)
            if monotonic() > deadline:
                break


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]) if sys.argv[2:] else np.inf)
