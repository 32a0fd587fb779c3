"""A distillation from start to end. The student trains as any detector does, on soft labels."""

from dataclasses import replace
from pathlib import Path

from pydantic import JsonValue

from deadpan.text.language import arabic_share
from deadpan.training.config import DistillConfig, TrainConfig
from deadpan.training.defaults import filled, is_bilingual
from deadpan.training.distillation.lessons import read_lessons, taught
from deadpan.training.distillation.student import ENGLISH_STUDENT, MULTILINGUAL_STUDENT, write_student
from deadpan.training.distillation.teachers import Teachers
from deadpan.training.hardware import claim_hardware
from deadpan.training.run import fit_detector, save
from deadpan.training.workspace import TEACHER_SCORES, Workspace


def distill(config: DistillConfig, out: Path, *, resume: bool, overwrite: bool) -> None:
    workspace = Workspace(out, resume=resume, overwrite=overwrite, cache=config.cache)
    with claim_hardware(config) as hardware:
        hardware.from_leader(workspace.check)
        teachers = Teachers(config.teachers, config.device)
        lessons = hardware.from_leader(lambda: read_lessons(config, teachers.labels))
        bilingual = is_bilingual(arabic_share([*lessons.raw.values()]))
        config = filled(config, encoder=MULTILINGUAL_STUDENT if bilingual else ENGLISH_STUDENT)
        settings = config.model_dump(mode="json")
        hashes: dict[str, JsonValue] = {
            "data hashes": lessons.fingerprint,
            "teacher hashes": [*teachers.fingerprints],
        }
        hardware.from_leader(lambda: workspace.begin(settings | hashes))

        student = workspace.path / "student"
        revision = hardware.from_leader(lambda: write_student(student, config, lessons.texts))
        store = Path(config.cache or workspace.path, TEACHER_SCORES)
        data = hardware.from_leader(lambda: taught(lessons, teachers, config.label_weight, store))

        training = _as_training(config, student)
        trained = fit_detector(training, data, hardware, workspace)
        made: dict[str, JsonValue] = {
            "config": settings,
            "encoder_revision": revision,
            "teacher_sha256": hashes["teacher hashes"],
        }
        trained = replace(trained, provenance=trained.provenance | made)
        hardware.from_leader(lambda: save(trained, training, data, workspace))


def _as_training(config: DistillConfig, student: Path) -> TrainConfig:
    shared = config.model_dump(
        include=TrainConfig.model_fields.keys() - {"data", "dev", "encoder", "revision"}
    )
    fixed = {"method": "mtl", "head": "linear", "tie_heads": True, "balance": False, "epoch_over": "source"}
    return TrainConfig.model_validate(shared | fixed | {"encoder": student})
