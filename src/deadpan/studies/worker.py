"""Training one cell, and writing its result. Nothing is exported, so the scores are the network's own."""

import shutil
import sys
from datetime import date
from time import monotonic
from typing import Any

import torch

from deadpan.arrays import Floats
from deadpan.data.tasks import Split
from deadpan.model.calibration import evened
from deadpan.studies.cells import HARDWARE_SETTINGS, Cell, Result, Scores, late_defaults
from deadpan.studies.folder import StudyFolder
from deadpan.training.fitting import OnDev
from deadpan.training.hardware import Hardware, describe_machine, library_versions
from deadpan.training.loop import Diverged
from deadpan.training.resolve import training_request, training_settings
from deadpan.training.run import Training, read_data
from deadpan.training.workspace import open_run


def run_cell(cell: Cell, folder: StudyFolder) -> None:
    cache = {"cache": folder.work / "cache"} if cell.settings.get("freeze_layers") else {}
    given, out = training_settings(cache | dict(cell.settings)), folder.work / cell.name
    with open_run(given, out, resume=True, overwrite=False) as (given, hardware, workspace):
        request = training_request(given)
        training = Training(request, read_data(request), hardware, workspace, exports=False)
        started = monotonic()
        try:
            training.fit()
            outcome = _test_scores(training) if cell.tested else {}
        except Diverged as error:
            outcome = {"failure": error.where}
        made, labels = training.provenance, training.data.tasks[0].labels
        made["late_defaults"] = late_defaults()
        made["config"] = {
            name: each for name, each in made["config"].items() if name not in HARDWARE_SETTINGS
        }
        result = Result(
            command=cell.command,
            seed=request.data.seed,
            date=date.today().isoformat(),
            hardware=describe_machine() | {"threads": torch.get_num_threads()},
            versions=library_versions(),
            labels=list(labels.names),
            has_positive=labels.has_positive,
            seconds=made.pop("training_seconds", round(monotonic() - started, 1)),
            peak_mb=_peak_mb(hardware),
            provenance=made,
            **outcome,
        )
        result.write(folder.cells / cell.file_name(result))
        shutil.rmtree(workspace.path)


def _test_scores(training: Training) -> dict[str, Any]:
    data, on_dev = training.data, training.on_dev[0]
    assert data.test
    # Rows that any system's cleaning would empty are left out for all, so that the rest stay paired.
    strictest = data.normaliser.model_copy(update={"fold": True})
    read = Split.of(data.test, data.tasks[0].labels)
    rows = [row for row, text in enumerate(read.texts) if strictest(text)]
    inputs = [read.inputs[row] if data.has_context else read.inputs[row].alone() for row in rows]
    test = Split([each.cleaned(data.normaliser) for each in inputs], [read.labels[row] for row in rows])
    return {
        "dev": _scores(on_dev.logits, data.tasks[0].dev, on_dev),
        "test": _scores(training.logits(test.inputs), test, on_dev),
    }


def _scores(logits: Floats, split: Split, on_dev: OnDev) -> Scores:
    even = evened(logits, [bool(each.context) for each in split.inputs], on_dev.without_context)
    probabilities = on_dev.calibration.probabilities(even)
    chosen = on_dev.calibration.choose(probabilities).tolist()
    return Scores(truth=split.classes, chosen=chosen, probabilities=probabilities.T[1:].round(4).tolist())


def _peak_mb(hardware: Hardware) -> int | None:
    if hardware.device.type == "cuda":
        return round(torch.cuda.max_memory_allocated(hardware.device) / 1e6)
    if sys.platform == "win32":
        return None
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6)
