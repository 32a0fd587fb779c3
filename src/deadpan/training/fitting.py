"""A network, its tasks and a method, put together as a job for the loop."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch

from deadpan.arrays import Floats
from deadpan.data.tasks import Split, Task
from deadpan.evaluation.calibrate import calibrate
from deadpan.evaluation.metrics import log_loss, measure
from deadpan.model.calibration import Calibration
from deadpan.text.inputs import Input
from deadpan.training.batch import Batch
from deadpan.training.config import TrainConfig
from deadpan.training.encoders.base import Encoder
from deadpan.training.hardware import Hardware
from deadpan.training.loop import Diverged, Job, Losses, Validation
from deadpan.training.methods import METHODS
from deadpan.training.methods.multitask import mtl
from deadpan.training.methods.terms import Strengths
from deadpan.training.network import Network
from deadpan.training.plan import Step
from deadpan.training.schedules import reversal_scale


def build_network(
    encoder: Encoder, tasks: Sequence[Task], config: TrainConfig, hardware: Hardware
) -> Network:
    shared_private = config.head == "shared-private"
    network = Network(
        encoder, tasks, shared_private=shared_private, dropout=config.dropout or 0, hardware=hardware
    )
    if config.tie_heads or config.method == "sequential":
        # One classifier serves source and target, wherever their labels mean the same.
        labels = tasks[0].labels
        for index, task in enumerate(tasks):
            alike = task.labels == labels or (task.labels.has_positive and labels.has_positive)
            if task.role == "source" and alike:
                network.heads[index] = network.heads[0]
    return network.to(hardware.device)


def judge(
    logits: Floats, dev: Split, target: Task, config: TrainConfig
) -> tuple[Calibration, dict[str, float]]:
    """Calibrate on dev, and measure the calibrated model there."""
    truth, has_positive = np.array(dev.classes), target.labels.has_positive
    calibration = calibrate(
        logits, truth, has_positive=has_positive, threshold_metric=config.threshold_metric
    )
    probabilities = calibration.probabilities(logits)
    metrics = measure(truth, calibration.choose(probabilities), probabilities, has_positive=has_positive)
    defined = {name: value for name, value in metrics.items() if value is not None}
    return calibration, defined | {"loss": log_loss(truth, probabilities)}


@contextmanager
def training_job(
    network: Network,
    tasks: Sequence[Task],
    plan: Sequence[Step],
    config: TrainConfig,
    *,
    dev: Split | None = None,
    stop: int | None = None,
) -> Iterator[Job]:
    """With `dev`, the job keeps its best weights. A refit has none, and ends at the plan's step `stop`."""
    tokenize, device = network.encoder.tokenizer, network.hardware.device
    drawn = {(task, row) for step in plan for task, rows in step.rows.items() for row in rows}
    ids = {(task, row): tokenize(Input(tasks[task].train.texts[row])) for task, row in drawn}
    dev_ids = [tokenize(Input(text)) for text in dev.texts] if dev else []
    answers = [task.train.soft or task.train.classes for task in tasks]
    source_weights = {task.name: config.source_weight for task in tasks if task.role == "source"}
    method = METHODS.get(str(config.method), METHODS["single"])

    def losses(step: int, piece: int, pieces: int) -> Iterator[Losses]:
        rows = [(task, row) for task, rows in plan[step].rows.items() for row in rows]
        batch = Batch(
            texts=[ids[key] for key in rows],
            classes=torch.tensor([answers[task][row] for task, row in rows], device=device),
            tasks=torch.tensor([task for task, _ in rows], device=device),
            names={task: tasks[task].name for task in plan[step].rows},
            sizes={task: len(rows) for task, rows in plan[step].rows.items()},
        )
        strengths = Strengths(config.reversal * reversal_scale(step / len(plan)), config.look_ahead or 0.0)
        objective = method.objective if plan[step].transfers else mtl
        return objective(network, batch.piece(piece, pieces), strengths)

    def validate(done: int) -> Validation | None:
        if dev is None or not plan[done - 1].selectable:
            return None
        logits = network.score(dev_ids).numpy()
        if not np.isfinite(logits).all():
            raise Diverged(done, "a score on dev", np.nan)
        _, metrics = judge(logits, dev, tasks[0], config)
        shown = {name: metrics[name] for name in ("auc", "f1", config.select_by, "loss") if name in metrics}
        # A small dev set soon saturates, and then the loss decides.
        return Validation([metrics.get(config.select_by, 0.0), -metrics["loss"]], shown)

    with network.encoder.reading_only([*ids.values(), *dev_ids]):
        yield Job(
            name="train" if dev else "refit",
            model=network,
            steps=stop or len(plan),
            new_weights=set(network.parameters()) - set(network.encoder.parameters()),
            rate_scale=lambda step: plan[step].rate_scale,
            losses=losses,
            term_weights=source_weights | config.weights,
            validate=validate,
            patience=config.patience,
        )
