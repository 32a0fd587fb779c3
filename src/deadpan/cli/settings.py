"""The options that the commands which train share."""

import tomllib
from collections.abc import Callable, Sequence
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Argument, Option

from deadpan.cli import options
from deadpan.errors import DeadpanError

if TYPE_CHECKING:
    from deadpan.data.examples import Dataset

Command = Callable[..., None]

Out = Annotated[Path, Option("--out", metavar="DIR", help="The folder to write.")]
Resume = Annotated[bool, Option("--resume", help="Go on from the last checkpoint of a stopped run.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier result or stopped run.")]
Seed = Annotated[int | None, Option(metavar="S", help="Decides the dev split, the batches and new weights.")]
FreezeLayers = Annotated[
    int | None, Option(metavar="N", help="Train only the layers above the lowest N, which is much faster.")
]


class Tasks(NamedTuple):
    data: Annotated[
        str | None, Argument(metavar="[DATA]", help="The target: a labelled file or a corpus name.")
    ] = None
    source: Annotated[
        list[str] | None, Option(metavar="DATA", help="Sarcasm data from another domain. Repeatable.")
    ] = None
    aux: Annotated[
        list[str] | None, Option(metavar="DATA", help="Another task to learn, such as dialect. Repeatable.")
    ] = None
    dev: Annotated[
        str | None, Option(metavar="DATA", help="Chooses the checkpoint and threshold. By default split off.")
    ] = None


class Labels(NamedTuple):
    context_column: options.ContextColumn = None
    label_column: options.LabelColumn = None
    positive_label: options.PositiveLabel = None


class Steps(NamedTuple):
    batch_size: Annotated[int | None, Option(metavar="N", help="Rows of each task in a step.")] = None
    learning_rate: Annotated[
        float | None, Option(metavar="X", help="By default it suits the encoder's size.")
    ] = None
    seed: Seed = None


class _Always(NamedTuple):
    text_column: options.TextColumn = None
    encoding: options.Encoding = None
    sheet: options.Sheet = None
    no_header: options.NoHeader = False
    encoder: Annotated[
        str | None,
        Option(metavar="NAME", help="A Hugging Face name or folder. By default it suits the language."),
    ] = None
    epochs: Annotated[float | None, Option(metavar="N", help="Passes over the data.")] = None
    max_steps: Annotated[
        int | None, Option(metavar="N", help="The schedule's length, in place of epochs.")
    ] = None
    device: Annotated[str | None, Option(metavar="NAME", help="auto, cpu or cuda.")] = None
    config: Annotated[
        Path | None, Option(metavar="FILE", help="Settings in TOML. Options win over them.")
    ] = None
    assignments: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="NAME=VALUE",
            help="Any setting of docs/reference/settings.md, such as look_ahead=0.5.",
        ),
    ] = None


def taking(*groups: type) -> Callable[[Command], Command]:
    """Give a command the groups' fields as options. They reach it as its first argument, the settings."""
    fields = [field for group in (*groups, _Always) for field in signature(group).parameters.values()]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_settings(**values: Any) -> None:
            given = {field.name: values.pop(field.name) for field in fields}
            command(_settings(**given), **values)

        _, out, *own = signature(command).parameters.values()
        with_settings.__signature__ = Signature([out, *fields, *own])  # type: ignore[attr-defined]
        return with_settings

    return decorate


def _settings(
    config: Path | None, assignments: Sequence[str] | None, preset: str | None = None, **values: Any
) -> dict[str, Any]:
    from deadpan.training.config import gathered

    # A flag or a list that was not given must not outrank the config.
    given = {name: value for name, value in values.items() if value is not False and value != []}
    return gathered(*_assigned(assignments), given, config=config, preset=preset)


def _assigned(assignments: Sequence[str] | None) -> list[dict[str, Any]]:
    """A list, table or quoted value is TOML. Any other stays text until its setting's type converts it."""
    layers = []
    for assignment in assignments or []:
        name, equals, value = map(str.strip, assignment.partition("="))
        if not equals:
            raise DeadpanError(f"--set {assignment} has no value. Write it as NAME=VALUE.")
        setting: Any = value
        if value.startswith(("[", "{", '"')):
            try:
                setting = tomllib.loads(f"value = {value}")["value"]
            except tomllib.TOMLDecodeError as error:
                raise DeadpanError(f'--set {assignment} is not TOML. Write a list as ["a", "b"].') from error
        # A task's name may hold a dot.
        for part in reversed(name.split(".", 1 if name.startswith("weights.") else -1)):
            setting = {part: setting}
        layers.append(setting)
    return layers


def report_on(test_set: "Dataset | None", model: Path) -> None:
    from deadpan.evaluation.report import evaluate
    from deadpan.model.saved import SavedModel

    if test_set:
        print(evaluate(SavedModel(model), test_set).render())
