"""From what a user gave to a run's complete settings, once the data and the encoder are known."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from deadpan.data.settings import DataSettings
from deadpan.errors import DeadpanError
from deadpan.training.config import Given, checked, flat
from deadpan.training.methods import METHODS, find_method
from deadpan.training.methods.base import Method
from deadpan.training.settings import (
    EncoderSettings,
    ExportSettings,
    HardwareSettings,
    HeadSettings,
    LoopSettings,
    Sampling,
    Selection,
    Stages,
)
from deadpan.training.start import Start

SHARED_GROUPS = (
    EncoderSettings,
    HeadSettings,
    Sampling,
    LoopSettings,
    Selection,
    HardwareSettings,
    ExportSettings,
)


class Facts(NamedTuple):
    """All that defaults depend on."""

    arabic_share: float
    width: int
    max_length: int


@dataclass(frozen=True)
class Settings:
    data: DataSettings
    method: Method
    stages: Stages
    encoder: EncoderSettings
    heads: HeadSettings
    sampling: Sampling
    loop: LoopSettings
    selection: Selection
    hardware: HardwareSettings
    export: ExportSettings

    def flat(self) -> dict[str, Any]:
        return {"method": self.method.name} | flat(*vars(self).values())


@dataclass(frozen=True)
class Request:
    """What the user gave, less what the method cannot use, so that one command line serves every method."""

    given: Given
    method: Method
    data: DataSettings
    left_out: tuple[str, ...] = ()
    start: Start | None = None

    def encoder(self, arabic_share: float, max_length: int | None = None) -> EncoderSettings:
        usual = self.method.usual_encoder(arabic_share)
        return self.given.group(EncoderSettings, encoder=usual, max_length=max_length)

    def resolve(self, facts: Facts) -> Settings:
        given, usual = self.given, self.method.defaults
        # Adapters start at zero, and few weights have to make the whole change.
        rate = self.method.usual_rate(facts.width) * (10 if given.get("adapters") else 1)
        return Settings(
            self.data,
            self.method,
            given.group(Stages),
            self.encoder(facts.arabic_share, facts.max_length),
            given.group(HeadSettings, **usual),
            given.group(Sampling, **usual),
            loop_settings(given, rate),
            given.group(Selection),
            given.group(HardwareSettings),
            given.group(ExportSettings),
        )


def training_settings(settings: dict[str, Any]) -> Given:
    """Checks the names and values. `method` says whose group applies, and is in none."""
    others = {name: value for name, value in settings.items() if name != "method"}
    given = checked(others, [DataSettings, Stages, *SHARED_GROUPS, *map(find_method, METHODS)])
    if "method" in settings:
        find_method(settings["method"])
    return Given({**settings, **given.values})


def training_request(given: Given) -> Request:
    if not given.get("data"):
        raise DeadpanError("There is no data to train on. Give a labelled file or a corpus name.")
    name = given.get(
        "method", "sequential" if given.get("source") else "mtl" if given.get("aux") else "single"
    )
    kind = find_method(name)
    if kind.needs and not any(map(given.get, kind.needs)):
        wanted = "a source" if kind.needs == ("source",) else "a second task"
        flags = " or ".join(f"--{each}" for each in kind.needs)
        raise DeadpanError(f"The method {name} needs {wanted}. Add {flags}, or use --method single.")
    unused = unused_by(name)
    used = replace(given, values={key: value for key, value in given.values.items() if key not in unused})
    left_out = tuple(key for key, value in given.values.items() if key in unused and value)
    start = Start(detector) if (detector := used.get("start_from")) else None
    used = start.under(used) if start else used
    return Request(used, used.group(kind, name=name), used.group(DataSettings), left_out, start)


def unused_by(method: str) -> set[str]:
    kind = find_method(method)
    of_methods = {name for other in METHODS for name in find_method(other).model_fields}
    return {*kind.ignores, *of_methods - kind.model_fields.keys()}


def loop_settings(given: Given, usual_rate: float, head_rate: float | None = None) -> LoopSettings:
    factor = given.get("rate_factor", LoopSettings.model_fields["rate_factor"].default)
    rate = given.get("learning_rate", factor * usual_rate)
    # At the encoder's rate the discriminator cannot keep up with it, and adversarial training goes astray.
    head_rate = head_rate or max(rate, min(10 * rate, 1e-3))
    return given.group(LoopSettings, learning_rate=rate, head_learning_rate=head_rate)
