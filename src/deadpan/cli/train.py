"""`deadpan train`, `deadpan pretrain` and `deadpan presets`."""

import json
from typing import Annotated, Any, NamedTuple

from typer import Argument, Option

from deadpan.cli import settings as shared
from deadpan.cli.settings import Out, Overwrite, Resume
from deadpan.errors import needs_extra
from deadpan.training.methods import METHODS

_METHODS = ", ".join(METHODS) + ". By default sequential with a source, else mtl or single."


class _Train(NamedTuple):
    test: Annotated[
        str | None, Option(metavar="DATA", help="Kept out of training, and scored at the end.")
    ] = None
    start_from: Annotated[
        str | None,
        Option(metavar="DIR", help="Build on a detector: built-in, a model folder or hf://owner/name."),
    ] = None
    method: Annotated[str | None, Option(metavar="NAME", help=_METHODS)] = None
    preset: Annotated[
        str | None, Option(metavar="NAME", help="A paper's settings; see `deadpan presets`.")
    ] = None
    freeze_layers: shared.FreezeLayers = None
    refit: Annotated[bool, Option("--refit", help="Train again on train + dev, as long as dev chose.")] = (
        False
    )


@shared.taking(shared.Tasks, _Train, shared.Steps, shared.Labels)
def train(settings: dict[str, Any], out: Out, resume: Resume = False, overwrite: Overwrite = False) -> None:
    """Train a detector on labelled texts, and save it."""
    with needs_extra("train"):
        from deadpan.training.run import run
    shared.report_on(run(settings, out, resume=resume, overwrite=overwrite), out)


class _Pretrain(NamedTuple):
    data: Annotated[list[str] | None, Argument(help="Files or corpora of texts. They need no labels.")] = None
    min_words: Annotated[int | None, Option(metavar="N", help="Leave out shorter texts. By default 21.")] = (
        None
    )


@shared.taking(_Pretrain, shared.Steps)
def pretrain(
    settings: dict[str, Any], out: Out, resume: Resume = False, overwrite: Overwrite = False
) -> None:
    """Adapt an encoder to unlabelled texts by further masked-LM training."""
    with needs_extra("train"):
        from deadpan.training.pretrain import pretrain
    if losses := pretrain(settings, out, resume=resume, overwrite=overwrite):
        print(json.dumps({"held_out_loss": losses}))


def presets(
    name: Annotated[str | None, Argument(help="Print this preset, to copy and edit.")] = None,
) -> None:
    """List the papers' settings, and Deadpan's best recipes, for `train --preset`."""
    from deadpan.training.config import preset_names, preset_path

    if name:
        print(preset_path(name).read_text(encoding="utf-8"), end="")
        return
    for each in preset_names():
        summary = preset_path(each).read_text(encoding="utf-8").splitlines()[0].removeprefix("# ")
        print(f"{each:<24}{summary}")
