"""Every training setting, and reading them from TOML. docs/settings.md explains each one."""

import os
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from deadpan.errors import DeadpanError
from deadpan.text.normaliser import Normaliser

CONFIG_VERSION = 1
PRESETS = Path(__file__).with_name("presets")

TransferMethod = Literal["single", "sequential", "mtl", "mtl-lo", "ant", "ant-maml", "loant"]
Baseline = Literal["svm", "lstm", "dense-lstm", "siarn", "miarn", "gru"]
MethodName = Literal[TransferMethod, Baseline]


def _path_as_text(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _one_or_many(value: object) -> object:
    return (value,) if isinstance(value, str | os.PathLike) else value


Name = Annotated[str, BeforeValidator(_path_as_text)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_one_or_many)]
Share = Annotated[float, Field(ge=0, lt=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]


class LoopConfig(BaseModel):
    """What training and pre-training share. `None` is filled in from the data or the encoder."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    text_column: str | None = None
    encoding: str | None = None
    normaliser: dict[str, Any] = {}

    encoder: Name | None = None
    revision: str | None = None
    max_length: Annotated[int, Field(ge=4)] | None = None

    epochs: PositiveFloat | None = None
    max_steps: PositiveInt | None = None
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat | None = None
    rate_factor: PositiveFloat = 1.0
    head_learning_rate: PositiveFloat | None = None
    weight_decay: NonNegativeFloat = 0.01
    warmup: Share = 0.1
    schedule: Literal["cosine", "linear", "constant"] = "cosine"
    clip: NonNegativeFloat = 1.0
    averaging: Share = 0.0
    check_every: PositiveInt | None = None
    seed: Seed = 0

    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    accumulate: PositiveInt = 1
    checkpointing: bool = False

    @property
    def smallest_batch(self) -> int:
        return self.batch_size


class PretrainConfig(LoopConfig):
    data: Names = ()
    min_words: PositiveInt = 21  # the paper keeps tweets of more than 20 words
    mask_share: Annotated[float, Field(gt=0, lt=1)] = 0.15
    head_steps: NonNegativeInt = 200


class DetectorConfig(LoopConfig):
    """What training and distillation share."""

    exclude: Names = ()
    dev_share: Annotated[float, Field(gt=0, lt=1)] = 0.1
    label_column: str | None = None
    positive_label: str | None = None

    patience: NonNegativeInt = 5
    select_by: Literal["auc", "f1", "macro_f1", "accuracy"] = "auc"
    threshold_metric: Literal["f1", "macro_f1"] = "f1"
    quantise: bool = True
    compact: bool = False

    freeze_layers: NonNegativeInt = 0
    cache: Name | None = None


class TrainConfig(DetectorConfig):
    data: Name | None = None
    source: Names = ()
    aux: Names = ()
    dev: Name | None = None
    test: Name | None = None
    test_share: Share = 0.0
    split_seed: Seed | None = None
    drop_near_copies: bool = False

    method: MethodName | None = None
    head: Literal["shared-private", "linear"] | None = None
    tie_heads: bool = False
    dropout: Share | None = None
    look_ahead: NonNegativeFloat | None = None
    reversal: NonNegativeFloat = 1.0
    weights: dict[str, NonNegativeFloat] = {}
    batch_sizes: dict[str, PositiveInt] = {}
    source_weight: NonNegativeFloat = 1.0
    source_share: Annotated[float, Field(gt=0, lt=1)] = 0.5
    finish_share: Share = 0.0

    epoch_over: Literal["target", "source"] = "target"
    balance: bool = True
    sampling: Literal["proportional", "temperature", "annealed"] = "proportional"
    temperature: PositiveFloat = 2.0
    target_share: Share = 0.5

    refit: bool = False

    word_vectors: Name | None = None
    vocabulary_size: PositiveInt = 22_000
    embedding_size: PositiveInt | None = None
    hidden_size: PositiveInt | None = None

    pretrain: dict[str, Any] | None = None

    @property
    def splitting_seed(self) -> int:
        return self.seed if self.split_seed is None else self.split_seed

    @property
    def smallest_batch(self) -> int:
        return min([self.batch_size, *self.batch_sizes.values()])

    def batch_size_of(self, task: str) -> int:
        return self.batch_sizes.get(task, self.batch_size)


class DistillConfig(DetectorConfig):
    teachers: Names = ()
    data: Names = ()
    unlabelled: Names = ()
    dev: Names = ()
    most_unlabelled: PositiveInt = 100_000
    label_weight: Annotated[float, Field(ge=0, le=1)] = 0.2
    layers: PositiveInt | None = None
    vocabulary: PositiveInt | None = None


Config = TypeVar("Config", bound=BaseModel)


def validated(kind: type[Config], settings: Mapping[str, Any], *, prefix: str = "") -> Config:
    try:
        config = kind.model_validate(settings)
    except ValidationError as error:
        problem = error.errors()[0]
        name = prefix + ".".join(map(str, problem["loc"]))
        if problem["type"] != "extra_forbidden":
            raise DeadpanError(f"The setting {name} is {problem['input']!r}. {problem['msg']}.") from None
        near = get_close_matches(str(problem["loc"][0]), kind.model_fields, n=1)
        advice = f"Did you mean {prefix}{near[0]}?" if near else "docs/settings.md lists them."
        raise DeadpanError(f"There is no setting {name}. {advice}") from None
    if isinstance(config, LoopConfig):
        validated(Normaliser, config.normaliser, prefix=f"{prefix}normaliser.")
    return config


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def preset_path(name: str) -> Path:
    if name.lower() not in preset_names():
        raise DeadpanError(f"There is no preset {name!r}. Choose from: {', '.join(preset_names())}.")
    return PRESETS / f"{name.lower()}.toml"


def read_toml(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        settings = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise DeadpanError(f"{path} cannot be read as UTF-8 TOML: {error}.") from error
    if (version := settings.pop("format_version", CONFIG_VERSION)) != CONFIG_VERSION:
        raise DeadpanError(
            f"{path} has config format {version!r}, and this Deadpan reads {CONFIG_VERSION}. Upgrade Deadpan."
        )
    return settings


def merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later layers win, tables merge key by key, and `None` stands for "not given"."""
    settings: dict[str, Any] = {}
    for layer in layers:
        # An earlier `max_steps` would outrank these epochs, and each method's look-ahead has its own units.
        if layer.get("epochs") is not None:
            settings.pop("max_steps", None)
        if layer.get("method") and settings.get("method") not in (None, layer["method"]):
            settings.pop("look_ahead", None)
        for name, value in layer.items():
            if isinstance(value, Mapping) and isinstance(settings.get(name), Mapping):
                settings[name] = merged(settings[name], value)
            elif value is not None:
                settings[name] = value
    return settings
