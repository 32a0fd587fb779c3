"""A distillation from start to end. The student trains as any detector does, on its teachers' labels."""

import logging
from pathlib import Path
from typing import Any

from deadpan.data.datasets import Dataset
from deadpan.data.preparation import prepare
from deadpan.data.settings import StudentData
from deadpan.data.tasks import digest
from deadpan.errors import DeadpanError
from deadpan.training.config import checked
from deadpan.training.distillation.student import Student
from deadpan.training.distillation.teachers import Teachers
from deadpan.training.resolve import SHARED_GROUPS, Request
from deadpan.training.run import Training
from deadpan.training.workspace import TEACHER_SCORES, open_run

log = logging.getLogger(__name__)

GROUPS = (StudentData, Student, *SHARED_GROUPS)


def distill(settings: dict[str, Any], out: Path, *, resume: bool, overwrite: bool) -> Dataset | None:
    with open_run(checked(settings, GROUPS), out, resume=resume, overwrite=overwrite) as (
        given,
        hardware,
        workspace,
    ):
        student, reading = given.group(Student), given.group(StudentData)
        store = Path(given.get("cache", workspace.path), TEACHER_SCORES)
        teachers = Teachers(student.teachers, store, hardware)
        if not reading.data:
            raise DeadpanError(
                "There is no labelled data. Give a file or corpus; a student is calibrated on it."
            )
        data = hardware.from_leader(lambda: prepare(reading, teachers.labels))
        if teachers.read_context and reading.context and not data.has_context:
            log.warning(
                "A teacher reads context, and the student will not, since the labelled texts have none. "
                "If their file has it, name it with --context-column."
            )
        target, texts = data.tasks[0], [text for task in data.tasks for text in task.train.texts]
        hashes = {
            "data hashes": digest([texts, target.train.classes, target.dev.texts, target.dev.classes]),
            "teacher hashes": teachers.fingerprints,
        }
        training = Training(Request(given, student, reading), data, hardware, workspace, hashes)
        training.provenance["teacher_sha256"] = teachers.fingerprints
        also_alone = training.settings.sampling.context_dropout > 0
        training.data = hardware.from_leader(
            lambda: teachers.relabel(data, student.label_weight, also_alone=also_alone)
        )
        training.fit()
        return training.save()
