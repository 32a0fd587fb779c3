"""`start_from`: what a run takes over from a saved detector."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from deadpan.data.labels import LabelSet, label_key
from deadpan.data.tasks import Task, TrainingData
from deadpan.errors import DeadpanError
from deadpan.model.calibration import Calibration
from deadpan.model.hub import model_folder
from deadpan.model.manifest import Manifest
from deadpan.model.saved import BUILT_IN
from deadpan.training.config import Given
from deadpan.training.encoders.hub import Pretrained
from deadpan.training.fitting import OnDev
from deadpan.training.network import Network
from deadpan.training.reopening import SavedWeights, load_head

log = logging.getLogger(__name__)

BUILT_IN_NAME = "built-in"


class Start:
    def __init__(self, name: str) -> None:
        folder = BUILT_IN if name == BUILT_IN_NAME else model_folder(name)
        self.name, self.manifest = name, Manifest.read(folder)
        self._target, self._weights = self.manifest.heads[0], SavedWeights(folder, self.manifest)

    def under(self, given: Given) -> Given:
        """With the detector's own settings as the defaults. Those that its weights rest on cannot change."""
        fixed = {
            "encoder": self.name,
            "revision": None,
            "pretrain": None,
            "pooling": self.manifest.pooling,
            "head": self._weights.head_settings.head,
        }
        for name, value in fixed.items():
            if given.values.get(name, value) != value:
                raise DeadpanError(
                    f"{name} is {given.values[name]!r}, but start_from takes the encoder, pooling and head "
                    f"of {self.name} as they are. Leave one of the two out."
                )
        usual = self.manifest.model_dump(mode="json", include={"max_length", "normaliser", "passages_over"})
        return replace(given, inherited=fixed | usual)

    def extend(self, data: TrainingData, *, keep_context: bool) -> TrainingData:
        """The new detector still knows the old one's languages, and still reads conversations."""
        keep_context &= self.manifest.reads_context
        return replace(
            data,
            languages=tuple(dict.fromkeys([*self.manifest.languages, *data.languages])),
            keeps_context=keep_context,
            context_column=data.context_column or (self.manifest.context_column if keep_context else None),
        )

    def pretrained(self, max_length: int | None) -> Pretrained:
        pretrained = self._weights.pretrained(max_length or self.manifest.max_length)
        self._weights.check(pretrained)
        return pretrained

    def give_heads(self, network: Network, tasks: Sequence[Task]) -> None:
        """The target and each source start from the detector's head, if their labels mean the same."""
        weights = self._corrected_head()
        for index, task in enumerate(tasks):
            if task.role != "auxiliary" and self._fits(task.labels):
                load_head(network, index, weights)
            elif task.role == "target":
                log.warning("%s has other classes, so only its encoder is kept, under a new head.", self.name)

    def for_replies(self, on_dev: OnDev, target: Task) -> OnDev:
        """Dev has only lone texts, so replies keep the relation to those that the detector had found."""
        old = self._target.without_context
        if old is None or target.dev.has_context or not self._fits(target.labels):
            return on_dev
        factor = self._target.correction.scale if self._target.correction else 1.0
        shift = factor * np.array(old.bias) + (1 - old.scale) * self._offset()
        lone, scale = on_dev.calibration, on_dev.calibration.scale / old.scale
        bias = (lone.bias - scale * shift).tolist()
        return on_dev._replace(
            calibration=Calibration(scale=scale, bias=bias, threshold=lone.threshold),
            without_context=Calibration(scale=old.scale, bias=shift.tolist()),
        )

    def _fits(self, labels: LabelSet) -> bool:
        if self._target.calibration.threshold is not None:
            return labels.has_positive
        return [*map(label_key, labels.names)] == [*map(label_key, self._target.labels)]

    def _corrected_head(self) -> dict[str, Tensor]:
        """What `adapt` learnt becomes part of the head, and so trains on with it."""
        weights, correction = self._weights.head, self._target.correction
        if correction is None:
            return weights
        if correction.tokens:
            log.info("A head has no place for the weights that `adapt` gave single tokens, so they are left.")
        last_layers = ("heads.0.output.", "heads.0.classifier.output.", "heads.0.shortcut.")
        weights = {
            name: each * correction.scale if name.startswith(last_layers) else each
            for name, each in weights.items()
        }
        reads_z = "heads.0.output" if "heads.0.output.weight" in weights else "heads.0.shortcut"
        added: dict[str, Any] = {"weight": np.outer([0, 1], correction.weights), "bias": self._offset()}
        for part, array in added.items():
            name = f"{reads_z}.{part}"
            weights[name] = torch.tensor(array, dtype=torch.float32) + weights.get(name, 0)
        return weights

    def _offset(self) -> np.ndarray:
        """A correction leaves its bias to the calibration, and its logits are far off without that."""
        calibration = self._target.calibration
        return np.asarray(np.divide(calibration.bias, calibration.scale) * bool(self._target.correction))
