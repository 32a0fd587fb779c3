"""The options that the commands which train share."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from deadpan.errors import DeadpanError

if TYPE_CHECKING:
    from deadpan.data.examples import Dataset

Out = Annotated[Path, Option("--out", metavar="DIR", help="The folder to write.")]
Target = Annotated[
    str | None, Argument(metavar="[DATA]", help="The target: a labelled file or a corpus name.")
]
Sources = Annotated[
    list[str] | None, Option("--source", metavar="DATA", help="Sarcasm data from another domain. Repeatable.")
]
Auxiliaries = Annotated[
    list[str] | None,
    Option("--aux", metavar="DATA", help="Another task to learn, such as dialect. Repeatable."),
]
Dev = Annotated[
    str | None,
    Option("--dev", metavar="DATA", help="Chooses the checkpoint and threshold. By default split off."),
]
FreezeLayers = Annotated[
    int | None,
    Option(
        "--freeze-layers", metavar="N", help="Train only the layers above the lowest N, which is much faster."
    ),
]
EncoderName = Annotated[
    str | None,
    Option(
        "--encoder", metavar="NAME", help="A Hugging Face name or folder. By default it suits the language."
    ),
]
Epochs = Annotated[float | None, Option("--epochs", metavar="N", help="Passes over the data.")]
MaxSteps = Annotated[
    int | None, Option("--max-steps", metavar="N", help="The schedule's length, in place of epochs.")
]
BatchSize = Annotated[int | None, Option("--batch-size", metavar="N", help="Rows of each task in a step.")]
LearningRate = Annotated[
    float | None, Option("--learning-rate", metavar="X", help="By default it suits the encoder's size.")
]
Seed = Annotated[
    int | None, Option("--seed", metavar="S", help="Decides the dev split, the batches and new weights.")
]
TrainingDevice = Annotated[str | None, Option("--device", metavar="NAME", help="auto, cpu or cuda.")]
ConfigFile = Annotated[
    Path | None, Option("--config", metavar="FILE", help="Settings in TOML. Options win over them.")
]
Assignments = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="NAME=VALUE",
        help="Any setting of docs/reference/settings.md, such as look_ahead=0.5.",
    ),
]
Resume = Annotated[bool, Option("--resume", help="Go on from the last checkpoint of a stopped run.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier result or stopped run.")]


def given(context: Context, *others: str) -> dict[str, Any]:
    """A command's settings. Its parameters are named after them, but for these and the `others`."""
    from deadpan.training.config import gathered

    found = context.params
    options = {
        name: value
        for name, value in found.items()
        if name not in ("out", "config", "preset", "assignments", "resume", "overwrite", *others)
        and value is not False
        and value not in ((), [])
    }
    return gathered(
        *_assigned(found["assignments"]), options, config=found["config"], preset=found.get("preset")
    )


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
