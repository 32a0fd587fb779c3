"""A training run from start to end: data, network, loop, calibration, refit, folder."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from deadpan.arrays import Floats
from deadpan.audit.quick import warn_of_leaks
from deadpan.data.datasets import Dataset
from deadpan.data.preparation import prepare
from deadpan.data.tasks import Split, Task, TrainingData
from deadpan.errors import DeadpanError
from deadpan.model.card import base_model
from deadpan.text.inputs import Input
from deadpan.training.checkpoint import Progress
from deadpan.training.config import Given
from deadpan.training.encoders.base import Encoder
from deadpan.training.export.folder import check_exportable, write_model
from deadpan.training.fitting import OnDev, calibrate_on_dev, training_job
from deadpan.training.hardware import Hardware
from deadpan.training.loop import Trainer
from deadpan.training.methods.base import encoder_of
from deadpan.training.network import Network
from deadpan.training.plan import Step, make_plan
from deadpan.training.pretrain import pretrain_on, pretraining_stage
from deadpan.training.resolve import Facts, Request, training_request, training_settings
from deadpan.training.workspace import Workspace, open_run

log = logging.getLogger(__name__)


def run(settings: dict[str, Any], out: Path, *, resume: bool, overwrite: bool) -> Dataset | None:
    """Returns the test set for the caller to score, in the leading process and if there is one."""
    given = training_settings(settings)
    with open_run(given, out, resume=resume, overwrite=overwrite) as (given, hardware, workspace):
        request = training_request(given)
        for name in request.left_out:
            log.warning("The method %s does not use %s, which is left out.", request.method.name, name)
        training = Training(request, hardware.from_leader(lambda: read_data(request)), hardware, workspace)
        training.fit()
        return training.save()


def read_data(request: Request) -> TrainingData:
    start = request.start
    data = prepare(request.data, start=start.manifest if start else None)
    data = start.extend(data, keep_context=request.data.context) if start else data
    for task in data.tasks:
        # Single words may well settle an auxiliary label, such as a dialect, and no score rests on it.
        if task.role != "auxiliary":
            warn_of_leaks(task.origin, task.train.texts, task.train.classes, task.labels.names)
    return data


class Training:
    """Making one resolves the settings, refuses what cannot work, and only then opens the workspace."""

    def __init__(
        self,
        request: Request,
        data: TrainingData,
        hardware: Hardware,
        workspace: Workspace,
        hashes: Mapping[str, Any] = {},
        *,
        exports: bool = True,
    ) -> None:
        """`hashes` are of anything else that a resumed run must share with the stopped one."""
        self.data, self.hardware, self.workspace, self._exports = data, hardware, workspace, exports
        self._method, self._seed = request.method, request.data.seed
        self._start, self._encoder_settings = request.start, request.encoder(data.arabic_share)

        encoder = self._new_encoder(data)
        facts = Facts(data.arabic_share, encoder.size, encoder.tokenizer.max_length)
        self.settings = request.resolve(facts)

        self._check_tasks()
        self._pretraining = pretraining_stage(self.settings, data.normaliser, hardware)
        hardware.from_leader(lambda: check_exportable(encoder))

        self.provenance = self._begin(encoder, facts, hashes)
        self.network = self._new_network(encoder)
        self.on_dev: dict[int, OnDev] = {}  # by task, from before any refit

    def plan(self, tasks: Sequence[Task], steps: int | None = None) -> list[Step]:
        return make_plan(tasks, self._method, self.settings.sampling, steps=steps)

    def fit(self) -> None:
        if self._pretraining:
            self._pretrain(*self._pretraining)
        tasks = self.data.tasks
        progress = self._fit(tasks)
        self.on_dev = {index: self._calibrate(index) for index, task in enumerate(tasks) if task.dev.inputs}
        metrics = self.on_dev[0].metrics
        log.info("On dev: %s.", ", ".join(f"{name} {value:.3f}" for name, value in metrics.items()))
        self.provenance |= {
            "best_step": progress.best_step,
            "training_seconds": round(progress.seconds, 1),
            "dev": {"n": len(tasks[0].dev.inputs), **metrics},
        }
        if self.settings.stages.refit:
            self._refit(progress.best_step)

    def logits(self, inputs: Sequence[Input], task: int = 0) -> Floats:
        """Of normalised inputs. Full precision is several times slower, and only an export needs it."""
        tokens = [*map(self.network.encoder.tokenizer, inputs)]
        return self.network.score(tokens, task, exact=self._exports).numpy()

    def save(self) -> Dataset | None:
        """Returns the test set, in the leading process."""

        def write() -> None:
            on_dev = self.on_dev
            if self.settings.stages.refit:
                logits = {task: self.logits(self.data.tasks[task].dev.inputs, task) for task in on_dev}
                on_dev = {task: each._replace(logits=logits[task]) for task, each in on_dev.items()}
            with self.workspace.finish() as folder:
                write_model(folder, self.network, self.data, on_dev, self.provenance, self.settings.export)
            log.info("Saved the detector in %s.", self.workspace.out)

        self.hardware.from_leader(write)
        return self.data.test if self.hardware.leads else None

    def _check_tasks(self) -> None:
        names, sampling = [task.name for task in self.data.tasks], self.settings.sampling
        for setting, table in ("weights", self.settings.heads.weights), ("batch_sizes", sampling.batch_sizes):
            if unknown := sorted(table.keys() - set(names)):
                raise DeadpanError(
                    f"{setting} names the task {unknown[0]!r}. This run's tasks are: {', '.join(names)}."
                )
        self.hardware.check_pieces(min(map(sampling.batch_size_of, names)))

    def _begin(self, encoder: Encoder, facts: Facts, hashes: Mapping[str, Any]) -> dict[str, Any]:
        """Open the workspace, and return what is known so far of how the model is made."""
        config, contents = self.settings.flat(), self.data.fingerprints
        # A checkpoint holds heads by number, and only the weights that train.
        inputs = {"data hashes": [*contents.values()], "encoder hash": encoder.fingerprint, **hashes}
        self.hardware.from_leader(lambda: self.workspace.begin(config | inputs))
        return {
            "deadpan": version("deadpan"),
            "encoder_revision": encoder.revision,
            **({"base_model": base_model(self._start.manifest)} if self._start else {}),
            "config": config,
            "facts": facts._asdict(),
            "data_sha256": contents,
            "precision": self.hardware.precision,
            "device": self.hardware.device.type,
        }

    def _pretrain(self, given: Given, hardware: Hardware) -> None:
        del self.network  # two might not fit in memory
        adapted = self.workspace.path / "pretrained"
        if not hardware.from_leader(adapted.exists):
            workspace = Workspace(adapted, resume=True, overwrite=False)
            pretrain_on(given, hardware, workspace, self.data.held_out_keys)
        changes = {"encoder": str(adapted), "revision": None}
        self._encoder_settings = self._encoder_settings.model_copy(update=changes)
        self.network = self._new_network(self._new_encoder(self.data))

    def _calibrate(self, index: int) -> OnDev:
        task = self.data.tasks[index]
        lone = self.logits([*map(Input.alone, task.dev.inputs)], index) if task.dev.has_context else None
        on_dev = calibrate_on_dev(self.logits(task.dev.inputs, index), task, self.settings.selection, lone)
        keeps_context = self.data.keeps_context and task.role == "target"
        return self._start.for_replies(on_dev, task) if self._start and keeps_context else on_dev

    def _refit(self, stop: int) -> None:
        """Start again on train + dev, and follow the same schedule as far as dev chose."""
        target, *others = self.data.tasks
        tasks = [replace(target, train=Split.joined([target.train, target.dev])), *others]
        del self.network
        self.network = self._new_network(self._new_encoder(replace(self.data, tasks=tasks)))
        self._fit(tasks, steps=len(self.plan(self.data.tasks)), stop=stop)

    def _new_encoder(self, data: TrainingData) -> Encoder:
        torch.manual_seed(self._seed)
        settings, workspace = self._encoder_settings, self.workspace.path
        if self._start:
            return encoder_of(self._start.pretrained(settings.max_length), settings, workspace)
        return self._method.build_encoder(settings, data, workspace)

    def _new_network(self, encoder: Encoder) -> Network:
        heads = self.settings.heads
        network = Network(encoder, self.data.tasks, heads, self.hardware)
        if self._start:
            self._start.give_heads(network, self.data.tasks)
        if heads.tie_heads or self._method.ties_heads:
            network.tie_heads(self.data.tasks)
        return network.to(self.hardware.device)

    def _fit(self, tasks: Sequence[Task], steps: int | None = None, stop: int | None = None) -> Progress:
        settings, hardware, method = self.settings, self.hardware, self._method

        def descend() -> Progress:
            plan = self.plan(tasks, steps)
            what = " with ".join(filter(None, [settings.encoder.encoder, method.name]))
            where = f"in {hardware.precision} on {hardware.device.type}"
            log.info("Training %s for %d steps, %s.", what, stop or len(plan), where)
            with training_job(
                self.network, tasks, plan, method, settings.heads, settings.selection, stop=stop
            ) as job:
                progress = Trainer(job, settings.loop, hardware).fit(self.workspace.path)
            self.network.encoder.merge_adapters()
            if not stop:
                log.info("Keeping step %d of the %d that ran.", progress.best_step, progress.step)
            return progress

        return method.fit(self.network, tasks[0].train, settings.sampling, descend)
