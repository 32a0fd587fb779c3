"""A network, its tasks and a method, put together as a job for the loop."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch

from deadpan.arrays import Floats, Integers
from deadpan.data.tasks import Task
from deadpan.evaluation.calibrate import at_base_rate, calibrate, quiet_threshold
from deadpan.evaluation.metrics import log_loss, measure
from deadpan.model.calibration import Calibration, evened
from deadpan.text.inputs import Input
from deadpan.training.batch import Batch, Part
from deadpan.training.loop import Diverged, Job, Losses, Validation
from deadpan.training.methods.base import Method
from deadpan.training.network import Network
from deadpan.training.plan import Step
from deadpan.training.settings import HeadSettings, Selection


class OnDev(NamedTuple):
    logits: Floats  # the network's own
    calibration: Calibration
    metrics: dict[str, float]
    without_context: Calibration | None = None


def calibrate_on_dev(
    logits: Floats, task: Task, selection: Selection, lone_logits: Floats | None = None
) -> OnDev:
    """Also measures the calibrated head there. `lone_logits` are of the same texts without their contexts."""
    truth, has_positive = np.array(task.dev.classes), task.labels.has_positive
    is_detector = has_positive and task.role == "target"

    def fit(logits: Floats, truth: Integers) -> Calibration:
        fitted = calibrate(
            logits, truth, has_positive=has_positive, threshold_metric=selection.threshold_metric
        )
        return (
            at_base_rate(fitted, truth, selection.base_rate)
            if is_detector and selection.base_rate
            else fitted
        )

    replies, without_context = np.array([bool(each.context) for each in task.dev.inputs]), None
    if lone_logits is not None and len(set(truth[replies])) > 1:
        lone, full = fit(lone_logits, truth), fit(logits[replies], truth[replies])
        # So that `full`, applied after this, gives what `lone` does.
        without_context = Calibration(
            scale=lone.scale / full.scale, bias=(np.subtract(lone.bias, full.bias) / full.scale).tolist()
        )
    even = evened(logits, replies, without_context)
    calibration = fit(even, truth)
    probabilities = calibration.probabilities(even)
    if is_detector and selection.false_alarms:
        literal = [probabilities[rows[truth[rows] == 0], 1] for rows in task.dev.sets]
        calibration = calibration.model_copy(
            update={"threshold": quiet_threshold(literal, selection.false_alarms)}
        )
    metrics = measure(truth, calibration.choose(probabilities), probabilities, has_positive=has_positive)
    defined = {name: value for name, value in metrics.items() if value is not None}
    return OnDev(logits, calibration, defined | {"loss": log_loss(truth, probabilities)}, without_context)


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

    def inputs(step: Step, task: int) -> list[Input]:
        whole = tasks[task].train.inputs
        return [whole[row].alone() if (task, row) in step.alone else whole[row] for row in step.rows[task]]

    tokens = {
        each: tokenize(each)
        for each in {each for step in plan for task in step.rows for each in inputs(step, task)}
    }
    dev = [] if stop else [*map(tokenize, tasks[0].dev.inputs)]
    source_weights = {task.name: heads.source_weight for task in tasks if task.role == "source"}

    def part(step: Step, task: int) -> Part:
        rows, train = step.rows[task], tasks[task].train
        taught = [(train.alone if train.alone and (task, row) in step.alone else train, row) for row in rows]
        labels = torch.tensor([split.labels[row] for split, row in taught], device=device)
        states = [split.states[row] for split, row in taught if split.states is not None]
        stacked = torch.from_numpy(np.stack(states)).to(device) if states else None
        texts = [tokens[each] for each in inputs(step, task)]
        return Part(task, tasks[task].name, texts, labels, len(rows), stacked)

    def losses(step: int, piece: int, pieces: int) -> Iterator[Losses]:
        batch = Batch([part(plan[step], task) for task in plan[step].rows]).piece(piece, pieces)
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
