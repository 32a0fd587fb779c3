"""Training one cell, and writing its result. Nothing is exported, so the scores are the network's own."""

import shutil
import sys
from datetime import date
from time import monotonic
from typing import Any

import torch

from deadpan.arrays import Floats
from deadpan.data.labels import match_labels
from deadpan.data.tasks import TrainingData
from deadpan.model.calibration import Calibration
from deadpan.studies.cells import HARDWARE_SETTINGS, Cell, Result, Scores
from deadpan.studies.folder import StudyFolder
from deadpan.training.config import TrainConfig, validated
from deadpan.training.defaults import with_method
from deadpan.training.hardware import Hardware, claim_hardware, describe_machine, library_versions
from deadpan.training.loop import Diverged
from deadpan.training.run import Trained, exact_logits, fit_detector, read_data
from deadpan.training.workspace import Workspace


def run_cell(cell: Cell, folder: StudyFolder) -> None:
    cache = {"cache": folder.work / "cache"} if cell.settings.get("freeze_layers") else {}
    config = with_method(validated(TrainConfig, cache | dict(cell.settings)))
    workspace = Workspace(folder.work / cell.name, resume=True, overwrite=False)
    with claim_hardware(config) as hardware:
        data, started = read_data(config), monotonic()
        try:
            outcome = _outcome(fit_detector(config, data, hardware, workspace), data, tested=cell.tested)
        except Diverged as error:
            outcome = {"failure": error.where, "seconds": round(monotonic() - started, 1)}
        Result(
            command=cell.command,
            seed=config.seed,
            date=date.today().isoformat(),
            hardware=describe_machine() | {"threads": torch.get_num_threads()},
            versions=library_versions(),
            labels=list(data.tasks[0].labels.names),
            has_positive=data.tasks[0].labels.has_positive,
            peak_mb=_peak_mb(hardware),
            **outcome,
        ).write(folder.file(cell))
    shutil.rmtree(workspace.path)


def _outcome(trained: Trained, data: TrainingData, *, tested: bool) -> dict[str, Any]:
    made: dict[str, Any] = dict(trained.provenance)
    made["config"] = {name: each for name, each in made["config"].items() if name not in HARDWARE_SETTINGS}
    outcome = {"seconds": made.pop("training_seconds"), "provenance": made}
    if not tested:
        return outcome
    assert data.test
    # Rows that any system's cleaning would empty are left out for all, so that the rest stay paired.
    strictest = data.normaliser.model_copy(update={"fold": True})
    classes = match_labels(data.test, data.tasks[0].labels)
    rows = [(text, each) for text, each in zip(data.test.texts, classes, strict=True) if strictest(text)]
    logits = exact_logits(trained.network, [data.normaliser(text) for text, _ in rows])
    return outcome | {
        "dev": _scores(trained.dev_logits, data.dev.classes, trained.calibration),
        "test": _scores(logits, [each for _, each in rows], trained.calibration),
    }


def _scores(logits: Floats, truth: list[int], calibration: Calibration) -> Scores:
    probabilities = calibration.probabilities(logits)
    chosen = calibration.choose(probabilities).tolist()
    return Scores(truth=truth, chosen=chosen, probabilities=probabilities.T[1:].round(4).tolist())


def _peak_mb(hardware: Hardware) -> int | None:
    if hardware.device.type == "cuda":
        return round(torch.cuda.max_memory_allocated(hardware.device) / 1e6)
    if sys.platform == "win32":
        return None
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6)
