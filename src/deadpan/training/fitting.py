"""A network, its tasks and a method, put together as a job for the loop."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch

from deadpan.arrays import Floats
from deadpan.data.tasks import Task
from deadpan.evaluation.calibrate import calibrate
from deadpan.evaluation.metrics import log_loss, measure
from deadpan.model.calibration import Calibration
from deadpan.training.batch import Batch, Part
from deadpan.training.loop import Diverged, Job, Losses, Validation
from deadpan.training.methods.base import Method
from deadpan.training.network import Network
from deadpan.training.plan import Step
from deadpan.training.settings import HeadSettings, Selection


class OnDev(NamedTuple):
    logits: Floats
    calibration: Calibration
    metrics: dict[str, float]


def calibrate_on_dev(logits: Floats, task: Task, selection: Selection) -> OnDev:
    """Also measures the calibrated head there."""
    truth, has_positive = np.array(task.dev.classes), task.labels.has_positive
    calibration = calibrate(
        logits, truth, has_positive=has_positive, threshold_metric=selection.threshold_metric
    )
    probabilities = calibration.probabilities(logits)
    metrics = measure(truth, calibration.choose(probabilities), probabilities, has_positive=has_positive)
    defined = {name: value for name, value in metrics.items() if value is not None}
    return OnDev(logits, calibration, defined | {"loss": log_loss(truth, probabilities)})


@contextmanager
def training_job(
    network: Network,
    tasks: Sequence[Task],
    plan: Sequence[Step],
    method: Method,
    heads: HeadSettings,
    selection: Selection,
    *,
    stop: int | None = None,
) -> Iterator[Job]:
    """The job keeps its best weights on dev. A refit instead ends at the plan's step `stop`."""
    tokenize, device = network.encoder.tokenizer, network.hardware.device
    drawn = {(task, row) for step in plan for task, rows in step.rows.items() for row in rows}
    tokens = {(task, row): tokenize(tasks[task].train.inputs[row]) for task, row in drawn}
    dev = [] if stop else [*map(tokenize, tasks[0].dev.inputs)]
    source_weights = {task.name: heads.source_weight for task in tasks if task.role == "source"}

    def part(task: int, rows: Sequence[int]) -> Part:
        labels = torch.tensor([tasks[task].train.labels[row] for row in rows], device=device)
        return Part(task, tasks[task].name, [tokens[task, row] for row in rows], labels, len(rows))

    def losses(step: int, piece: int, pieces: int) -> Iterator[Losses]:
        batch = Batch([part(task, rows) for task, rows in plan[step].rows.items()]).piece(piece, pieces)
        return (method if plan[step].transfers else Method()).losses(network, batch, step / len(plan))

    def validate(done: int) -> Validation | None:
        if not dev or not plan[done - 1].selectable:
            return None
        logits = network.score(dev).numpy()
        if not np.isfinite(logits).all():
            raise Diverged(done, "a score on dev", np.nan)
        metrics = calibrate_on_dev(logits, tasks[0], selection).metrics
        shown = {
            name: metrics[name] for name in ("auc", "f1", selection.select_by, "loss") if name in metrics
        }
        # A small dev set soon saturates, and then the loss decides.
        return Validation([metrics.get(selection.select_by, 0.0), -metrics["loss"]], shown)

    with network.encoder.reading_only([*tokens.values(), *dev]):
        yield Job(
            name="refit" if stop else "train",
            model=network,
            steps=stop or len(plan),
            new_weights=set(network.parameters()) - set(network.encoder.parameters()),
            rate_scale=lambda step: plan[step].rate_scale,
            losses=losses,
            term_weights=source_weights | heads.weights,
            validate=validate,
            patience=selection.patience,
        )
