"""A run's settings, in a group for each part. docs/reference/settings.md explains each one."""

from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from deadpan.data.settings import Group, Name, PositiveShare, Seeded, Share
from deadpan.evaluation.calibrate import ThresholdMetric


class Stages(Group):
    """What comes before and after the method's own training."""

    start_from: Name | None = None
    pretrain: dict[str, Any] | None = None
    refit: bool = False


class PretrainedSettings(Group):
    encoder: Name | None  # a baseline has none
    revision: str | None = None
    max_length: Annotated[int, Field(ge=4)] | None = None
    checkpointing: bool = False


class EncoderSettings(PretrainedSettings):
    pooling: Literal["first", "mean"] = "first"
    freeze_layers: NonNegativeInt = 0
    adapters: NonNegativeInt = 0  # their rank
    cache: Name | None = None


class HeadSettings(Group):
    head: Literal["shared-private", "linear"] = "shared-private"
    tie_heads: bool = False
    dropout: Share = 0.1
    weights: dict[str, NonNegativeFloat] = {}
    source_weight: NonNegativeFloat = 1.0


class Schedule(Seeded):
    epochs: PositiveFloat | None = None
    max_steps: PositiveInt | None = None
    batch_size: PositiveInt = 32
    warmup: Share = 0.1
    schedule: Literal["cosine", "linear", "constant"] = "cosine"


class Sampling(Schedule):
    """The schedule of several tasks."""

    batch_sizes: dict[str, PositiveInt] = {}
    epoch_over: Literal["target", "source"] = "target"
    balance: bool = True
    sampling: Literal["proportional", "temperature", "annealed"] = "proportional"
    temperature: PositiveFloat = 2.0
    target_share: Share = 0.5
    finish_share: Share = 0.0
    context_dropout: Share = 0.2

    def batch_size_of(self, task: str) -> int:
        return self.batch_sizes.get(task, self.batch_size)


class LoopSettings(Seeded):
    learning_rate: PositiveFloat
    head_learning_rate: PositiveFloat
    rate_factor: PositiveFloat = 1.0
    weight_decay: NonNegativeFloat = 0.01
    clip: NonNegativeFloat = 1.0
    averaging: Share = 0.0
    check_every: PositiveInt | None = None


class Selection(Group):
    """What dev decides."""

    patience: NonNegativeInt = 5
    select_by: Literal["auc", "f1", "macro_f1", "accuracy"] = "auc"
    threshold_metric: ThresholdMetric = "f1"
    base_rate: PositiveShare | None = None
    false_alarms: PositiveShare | None = None


class HardwareSettings(Group):
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    accumulate: PositiveInt = 1


class ExportSettings(Group):
    quantise: bool = True
    compact: bool = False
    passages_over: PositiveInt | None = None
