"""The settings that are chosen from the data and the encoder when a user gives none."""

import logging
from collections.abc import Mapping
from typing import Any, TypeVar, get_args

from deadpan.data.tasks import TrainingData
from deadpan.errors import DeadpanError
from deadpan.training.config import Baseline, LoopConfig, TrainConfig
from deadpan.training.methods import METHODS

log = logging.getLogger(__name__)

ENGLISH_ENCODER = "FacebookAI/roberta-base"
MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"
_BASELINES = get_args(Baseline)

Config = TypeVar("Config", bound=LoopConfig)


def filled(config: Config, **defaults: Any) -> Config:
    return config.model_copy(update={k: value for k, value in defaults.items() if getattr(config, k) is None})


def is_bilingual(arabic_share: float) -> bool:
    """An English vocabulary spells Arabic byte by byte, so even a little of it decides."""
    return arabic_share >= 0.05


def encoder_for(arabic_share: float) -> str:
    return MULTILINGUAL_ENCODER if is_bilingual(arabic_share) else ENGLISH_ENCODER


def learning_rate_for(size: int) -> float:
    """3e-5 at BERT-base's width of 768, and 1e-4 at MiniLM's 384."""
    return float(f"{min(3e-5 * (768 / size) ** 1.75, 1e-3):.1e}")


def with_method(config: TrainConfig) -> TrainConfig:
    """Choose the method, and leave out what it cannot use, so that one command line serves every method."""
    if config.data is None:
        raise DeadpanError("There is no data to train on. Give a labelled file or a corpus name.")
    config = filled(config, method="loant" if config.source else "mtl" if config.aux else "single")
    if config.method in METHODS and METHODS[config.method].needs_source and not config.source:
        raise DeadpanError(
            f"The method {config.method} needs a source. Add --source, or use --method single."
        )
    if config.method == "mtl" and not (config.source or config.aux):
        raise DeadpanError(
            "The method mtl needs a second task. Add --source or --aux, or use --method single."
        )
    unused = {name: TrainConfig.model_fields[name].default for name in unused_by(str(config.method))}
    for name, default in unused.items():
        if getattr(config, name) != default:
            log.warning("The method %s does not use %s, which is left out.", config.method, name)
    return config.model_copy(update=unused)


def unused_by(method: str) -> list[str]:
    other_tasks = ["source", "aux", "weights", "batch_sizes"]
    transformer = ["encoder", "revision", "pretrain", "freeze_layers", "cache", "checkpointing"]
    recurrent = ["word_vectors", "embedding_size", "hidden_size"]
    if method in _BASELINES:
        return [*other_tasks, *transformer, "look_ahead", *([*recurrent, "head"] if method == "svm" else [])]
    unused = [*recurrent, "vocabulary_size", *(other_tasks if method == "single" else [])]
    return unused if "look_ahead" in METHODS[method].tuned else [*unused, "look_ahead"]


def with_tuning(config: TrainConfig, stopped: Mapping[str, Any]) -> TrainConfig:
    """The method's own defaults. A `stopped` run keeps those of the release that started it."""
    tuned = dict(METHODS[config.method].tuned) if config.method in METHODS else {}
    if config.learning_rate or not config.freeze_layers:
        tuned.pop("rate_factor", None)  # the trials froze half the layers, which then bear a higher rate
    unset = tuned.keys() - config.model_fields_set
    return config.model_copy(update={name: stopped.get(name, tuned[name]) for name in unset})


def with_data(config: TrainConfig, data: TrainingData) -> TrainConfig:
    names = [task.name for task in data.tasks]
    for setting in ("weights", "batch_sizes"):
        if unknown := sorted(getattr(config, setting).keys() - set(names)):
            raise DeadpanError(
                f"{setting} names the task {unknown[0]!r}. This run's tasks are: {', '.join(names)}."
            )
    if config.method in _BASELINES:
        embedding, hidden = (300, 500) if config.method == "gru" else (100, 100)
        config = filled(config, embedding_size=embedding, hidden_size=hidden, epochs=10.0)
        config = filled(config, learning_rate=config.rate_factor * 1e-3)
        return filled(config, head="linear", dropout=0.5, look_ahead=0.0)
    encoder = encoder_for(data.arabic_share)
    return filled(config, encoder=encoder, head="shared-private", dropout=0.1, look_ahead=0.0)


def with_encoder(config: Config, size: int, max_length: int) -> Config:
    config = filled(config, learning_rate=config.rate_factor * learning_rate_for(size), max_length=max_length)
    assert config.learning_rate
    # At the encoder's rate the discriminator cannot keep up with it, and adversarial training goes astray.
    return filled(config, head_learning_rate=max(config.learning_rate, min(10 * config.learning_rate, 1e-3)))
