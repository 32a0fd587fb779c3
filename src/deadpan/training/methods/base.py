"""What a method is. Left as it stands, it trains a pre-trained encoder on the sum of its tasks' losses."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import AutoModel

from deadpan.data.settings import Group
from deadpan.data.tasks import Split, TrainingData
from deadpan.errors import DeadpanError
from deadpan.training.batch import Batch
from deadpan.training.checkpoint import Progress
from deadpan.training.encoders.anatomy import has_fast_path
from deadpan.training.encoders.base import Encoder
from deadpan.training.encoders.hub import Pretrained, load_pretrained
from deadpan.training.encoders.packed import PackedEncoder
from deadpan.training.encoders.transformer import TransformerEncoder
from deadpan.training.loop import Losses
from deadpan.training.network import Network
from deadpan.training.settings import EncoderSettings, Sampling

Ranges = Mapping[str, tuple[float, float]]


class Phase(NamedTuple):
    """A part of the run with a schedule of its own. Its `tasks`, by number, share each step."""

    tasks: list[int]
    share: float = 1.0


class Method(Group):
    """Its fields are its own settings. It keeps no counters, so a resumed run goes on exactly."""

    name: str = Field(default="", exclude=True)

    needs: ClassVar[tuple[str, ...]] = ()  # settings, of which one must be given
    ignores: ClassVar[tuple[str, ...]] = ()  # shared settings that it has no use for
    defaults: ClassVar[Mapping[str, Any]] = {}  # for the heads and the schedule
    tunes: ClassVar[Ranges] = {"rate_factor": (0.5, 8)}  # what a study tries, on a log scale
    ties_heads: ClassVar[bool] = False
    encoders: ClassVar[tuple[str | None, ...]] = ("FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base")

    def phases(self, sources: list[int]) -> list[Phase]:
        return [Phase([0, *sources])]

    def losses(self, network: Network, batch: Batch, progress: float) -> Iterator[Losses]:
        """`progress` goes from 0 to 1. The loop back-propagates each `Losses` before it asks for the next."""
        yield Losses(task_terms(network, batch, network.encode(batch.texts)))

    def fit(
        self, network: Network, train: Split, sampling: Sampling, descend: Callable[[], Progress]
    ) -> Progress:
        """`descend` runs the training loop."""
        return descend()

    @classmethod
    def usual_encoder(cls, arabic_share: float) -> str | None:
        """An English vocabulary spells Arabic byte by byte, so even a little of it decides."""
        return cls.encoders[arabic_share >= 0.05]

    @staticmethod
    def usual_rate(width: int) -> float:
        """3e-5 at BERT-base's width of 768, and 1e-4 at MiniLM's 384."""
        return float(f"{min(3e-5 * (768 / width) ** 1.75, 1e-3):.1e}")

    def pretrained(self, settings: EncoderSettings, data: TrainingData) -> Pretrained:
        return load_pretrained(AutoModel, str(settings.encoder), settings.revision, settings.max_length)

    def build_encoder(self, settings: EncoderSettings, data: TrainingData, workspace: Path) -> Encoder:
        return encoder_of(self.pretrained(settings, data), settings, workspace)


def encoder_of(pretrained: Pretrained, settings: EncoderSettings, workspace: Path) -> Encoder:
    if untrained := sorted(name for name in pretrained.new_weights if not name.startswith("pooler.")):
        raise DeadpanError(f"{settings.encoder} has no weights for {untrained[0]}. Give a whole encoder.")
    kind = PackedEncoder if has_fast_path(pretrained.model.config) else TransformerEncoder
    encoder = kind(pretrained, pooling=settings.pooling)
    if settings.freeze_layers:
        encoder.freeze(settings.freeze_layers, Path(settings.cache or workspace / "cache"))
    if settings.adapters:
        encoder.adapt(settings.adapters)
    if settings.checkpointing:
        encoder.recompute_activations()
    return encoder


def summed_task_losses(network: Network, batch: Batch, z: Tensor) -> list[Tensor]:
    """Each task's cross-entropy, summed over its rows."""
    return [
        cross_entropy(network.logits(part.task, rows), part.labels, reduction="sum")
        for part, rows in zip(batch.parts, z.split([len(part.texts) for part in batch.parts]), strict=True)
    ]


def task_terms(network: Network, batch: Batch, z: Tensor) -> dict[str, Tensor]:
    """`L_t` and each `L_s`, as means. A task with no rows gives zero."""
    summed = summed_task_losses(network, batch, z)
    return {part.name: loss / max(part.whole, 1) for part, loss in zip(batch.parts, summed, strict=True)}


@torch.no_grad()
def step_gauge(batch: Batch, z: Tensor, step: Tensor) -> dict[str, Tensor]:
    """The mean of `‖z' - z‖ / ‖z‖`. Near zero, the look-ahead does nothing."""
    return {"look_ahead": (step.norm(dim=1) / z.norm(dim=1)).sum() / batch.whole}
