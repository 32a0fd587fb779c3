"""What a user gives: flat settings from presets, TOML and options, checked but not yet complete."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError, create_model

from deadpan.data.settings import Group
from deadpan.errors import DeadpanError
from deadpan.text.normaliser import Normaliser

CONFIG_VERSION = 1
PRESETS = Path(__file__).with_name("presets")

Location = str | os.PathLike[str]
Kind = TypeVar("Kind", bound=Group)


@dataclass(frozen=True)
class Given:
    """`stopped` are the settings of the run that this one resumes, which outrank today's defaults.

    `inherited` are those of the detector that it starts from, which outrank only the defaults.
    """

    values: Mapping[str, Any]
    stopped: Mapping[str, Any] = field(default_factory=dict)
    inherited: Mapping[str, Any] = field(default_factory=dict)

    def get(self, name: str, default: Any = None) -> Any:
        return merged(self.inherited, self.stopped, self.values).get(name, default)

    def group(self, kind: type[Kind], **defaults: Any) -> Kind:
        return kind.model_validate(defaults | merged(self.inherited, self.stopped, self.values))


def checked(settings: Mapping[str, Any], groups: Sequence[type[BaseModel]], prefix: str = "") -> Given:
    """Refuses a name that is in none of the groups, and a value that its group would not take."""
    schema = _schema(*groups)
    if unknown := sorted(settings.keys() - schema.model_fields.keys()):
        near = get_close_matches(unknown[0], schema.model_fields, n=1)
        advice = f"Did you mean {prefix}{near[0]}?" if near else "docs/reference/settings.md lists them."
        raise DeadpanError(f"There is no setting {prefix}{unknown[0]}. {advice}")
    try:
        values = schema.model_validate(settings).model_dump(mode="json", exclude_unset=True)
    except ValidationError as error:
        problem = error.errors()[0]
        name = prefix + ".".join(map(str, problem["loc"]))
        raise DeadpanError(f"The setting {name} is {problem['input']!r}. {problem['msg']}.") from None
    if "normaliser" in values:
        checked(values["normaliser"], [Normaliser], f"{prefix}normaliser.")
    return Given(values)


@cache
def _schema(*groups: type[BaseModel]) -> type[Group]:
    fields: dict[str, Any] = {
        name: (each.rebuild_annotation(), None)
        for group in groups
        for name, each in group.model_fields.items()
        if not each.exclude
    }
    return create_model("Given", __base__=Group, **fields)


def flat(*groups: Group) -> dict[str, Any]:
    return {name: value for group in groups for name, value in group.model_dump(mode="json").items()}


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def preset_path(name: str) -> Path:
    if name.lower() not in preset_names():
        raise DeadpanError(f"There is no preset {name!r}. Choose from: {', '.join(preset_names())}.")
    return PRESETS / f"{name.lower()}.toml"


def read_toml(path: Location) -> dict[str, Any]:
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


def gathered(
    *layers: Mapping[str, Any], config: Location | None, preset: str | None = None
) -> dict[str, Any]:
    """The layers win over `config`, and that over `preset`."""
    files = [preset and preset_path(preset), config]
    return merged(*(read_toml(file) for file in files if file), *layers)
