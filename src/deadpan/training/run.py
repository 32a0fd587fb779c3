"""A training run from start to end: data, network, loop, calibration, refit, folder."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from time import monotonic

import torch
from pydantic import JsonValue

from deadpan.arrays import Floats
from deadpan.audit.quick import warn_of_leaks
from deadpan.data.datasets import Dataset, ReadOptions
from deadpan.data.tasks import Split, Task, TrainingData, prepare
from deadpan.errors import DeadpanError
from deadpan.model.calibration import Calibration
from deadpan.text.inputs import Input
from deadpan.training.checkpoint import Progress
from deadpan.training.config import PretrainConfig, TrainConfig, validated
from deadpan.training.defaults import with_data, with_encoder, with_method, with_tuning
from deadpan.training.encoders.base import Encoder
from deadpan.training.encoders.build import build_encoder
from deadpan.training.export.folder import check_exportable, write_model
from deadpan.training.fitting import build_network, judge, training_job
from deadpan.training.hardware import Hardware, claim_hardware
from deadpan.training.loop import Trainer
from deadpan.training.network import Network
from deadpan.training.plan import make_plan
from deadpan.training.pretrain import pretrain_on
from deadpan.training.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trained:
    network: Network
    calibration: Calibration
    dev_logits: Floats  # from before any refit
    provenance: dict[str, JsonValue]


def run(config: TrainConfig, out: Path, *, resume: bool, overwrite: bool) -> Dataset | None:
    """Returns the test set for the caller to score, in the leading process and if there is one."""
    config = with_method(config)
    workspace = Workspace(out, resume=resume, overwrite=overwrite, cache=config.cache)
    with claim_hardware(config) as hardware:
        hardware.from_leader(workspace.check)
        data = hardware.from_leader(lambda: read_data(config))
        trained = fit_detector(config, data, hardware, workspace)
        hardware.from_leader(lambda: save(trained, config, data, workspace))
        return data.test if hardware.leads else None


def fit_detector(
    config: TrainConfig, data: TrainingData, hardware: Hardware, workspace: Workspace
) -> Trained:
    config = with_data(with_tuning(config, hardware.from_leader(workspace.stopped_run)), data)
    encoder = _seeded_encoder(config, data.tasks[0], workspace)
    config = with_encoder(config, encoder.size, encoder.tokenizer.max_length)
    pretraining = _pretraining(config, data, hardware)
    hardware.from_leader(lambda: check_exportable(encoder))
    provenance = _begin(workspace, config, data, encoder, hardware)

    if pretraining:
        adapted = workspace.path / "pretrained"
        if not hardware.from_leader(adapted.exists):
            pretrain_on(
                hardware, pretraining, Workspace(adapted, resume=True, overwrite=False), data.held_out_keys
            )
        config = config.model_copy(update={"encoder": str(adapted), "revision": None})
        encoder = _seeded_encoder(config, data.tasks[0], workspace)

    network = build_network(encoder, data.tasks, config, hardware)
    progress = _fit(network, data.tasks, config, workspace, dev=data.dev)
    provenance |= {"best_step": progress.best_step, "training_seconds": round(progress.seconds, 1)}

    logits = exact_logits(network, data.dev.texts)
    calibration, metrics = judge(logits, data.dev, data.tasks[0], config)
    provenance["dev"] = {"n": len(logits), **metrics}
    log.info("On dev: %s.", ", ".join(f"{name} {value:.3f}" for name, value in metrics.items()))

    if config.refit:
        del network, encoder
        network = _refit(data, config, hardware, workspace, progress.best_step)
    return Trained(network, calibration, logits, provenance)


def save(trained: Trained, config: TrainConfig, data: TrainingData, workspace: Workspace) -> None:
    logits = exact_logits(trained.network, data.dev.texts) if config.refit else trained.dev_logits
    with workspace.finish() as folder:
        write_model(
            folder,
            trained.network,
            data,
            trained.calibration,
            trained.provenance,
            logits,
            quantise=config.quantise,
            compact=config.compact,
        )
    log.info("Saved the detector in %s.", workspace.out)


def read_data(config: TrainConfig) -> TrainingData:
    data = prepare(
        str(config.data),
        sources=config.source,
        auxiliaries=config.aux,
        dev=config.dev,
        test=config.test,
        exclude=config.exclude,
        options=ReadOptions(config.text_column, config.label_column, config.encoding),
        positive_label=config.positive_label,
        normaliser=config.normaliser,
        drop_near_copies=config.drop_near_copies,
        dev_share=config.dev_share,
        test_share=config.test_share,
        seed=config.splitting_seed,
    )
    for task in data.tasks:
        # Single words may well settle an auxiliary label, such as a dialect, and no score rests on it.
        if task.role != "auxiliary":
            warn_of_leaks(task.origin, task.train.texts, task.train.classes, task.labels.names)
    return data


def _seeded_encoder(config: TrainConfig, target: Task, workspace: Workspace) -> Encoder:
    torch.manual_seed(config.seed)
    return build_encoder(config, target, workspace.path)


def _pretraining(config: TrainConfig, data: TrainingData, hardware: Hardware) -> PretrainConfig | None:
    if config.pretrain is None:
        return None
    if fixed := sorted(config.pretrain.keys() & {"device", "precision"}):
        raise DeadpanError(f"pretrain.{fixed[0]} cannot differ from the run's. Set {fixed[0]} instead.")
    inherited = config.model_dump(include={"encoder", "revision", "seed", "device", "precision"})
    inherited["normaliser"] = data.normaliser.model_dump(mode="json")
    pretraining = validated(PretrainConfig, inherited | config.pretrain, prefix="pretrain.")
    hardware.check_pieces(pretraining)
    return pretraining


def _begin(
    workspace: Workspace, config: TrainConfig, data: TrainingData, encoder: Encoder, hardware: Hardware
) -> dict[str, JsonValue]:
    """Open the workspace, and return what is known so far of how the model is made."""
    settings = config.model_dump(mode="json")
    hashes = {task.name: task.fingerprint for task in data.tasks} | {"(dev)": data.dev_fingerprint}
    # A checkpoint holds heads by number, and only the weights that train.
    inputs: dict[str, JsonValue] = {"data hashes": [*hashes.values()], "encoder hash": encoder.fingerprint}
    hardware.from_leader(lambda: workspace.begin(settings | inputs))
    return {
        "deadpan": version("deadpan"),
        "encoder_revision": encoder.revision,
        "config": settings,
        "data_sha256": {**hashes},
        "precision": hardware.precision,
        "device": hardware.device.type,
    }


def exact_logits(network: Network, texts: Sequence[str]) -> Floats:
    return network.score([network.encoder.tokenizer(Input(text)) for text in texts], exact=True).numpy()


def _fit(
    network: Network,
    tasks: Sequence[Task],
    config: TrainConfig,
    workspace: Workspace,
    *,
    dev: Split | None = None,
    steps: int | None = None,
    stop: int | None = None,
) -> Progress:
    if config.method == "svm":
        from deadpan.training.encoders.svm import fit_svm  # scikit-learn is slow to import

        started = monotonic()
        fit_svm(network, tasks[0].train, balance=config.balance, seed=config.seed)
        return Progress(seconds=monotonic() - started)
    plan, hardware = make_plan(tasks, config, steps=steps), network.hardware
    log.info(
        "Training %s for %d steps, in %s on %s.",
        f"{config.encoder} with {config.method}" if config.encoder else config.method,
        stop or len(plan),
        hardware.precision,
        hardware.device.type,
    )
    with training_job(network, tasks, plan, config, dev=dev, stop=stop) as job:
        progress = Trainer(job, config, hardware).fit(workspace.path)
    if dev:
        log.info("Keeping step %d of the %d that ran.", progress.best_step, progress.step)
    return progress


def _refit(
    data: TrainingData, config: TrainConfig, hardware: Hardware, workspace: Workspace, stop: int
) -> Network:
    """Start again on train + dev, and follow the same schedule as far as dev chose."""
    target, *others = data.tasks
    joined = Split(target.train.texts + data.dev.texts, target.train.classes + data.dev.classes)
    tasks = [replace(target, train=joined), *others]
    network = build_network(_seeded_encoder(config, tasks[0], workspace), tasks, config, hardware)
    _fit(network, tasks, config, workspace, steps=len(make_plan(data.tasks, config)), stop=stop)
    return network
