"""`deadpan train`, `deadpan pretrain` and `deadpan presets`."""

import json
from typing import Annotated

from typer import Argument, Context, Option

from deadpan.cli import settings as shared
from deadpan.cli.options import (
    ContextColumn,
    Encoding,
    LabelColumn,
    NoHeader,
    PositiveLabel,
    Sheet,
    TextColumn,
)
from deadpan.errors import needs_extra
from deadpan.training.methods import METHODS


def train(
    context: Context,
    out: shared.Out,
    data: shared.Target = None,
    source: shared.Sources = None,
    aux: shared.Auxiliaries = None,
    method: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help=", ".join(METHODS) + ". By default sequential with a source, else mtl or single.",
        ),
    ] = None,
    encoder: shared.EncoderName = None,
    dev: shared.Dev = None,
    test: Annotated[
        str | None, Option(metavar="DATA", help="Kept out of training, and scored at the end.")
    ] = None,
    text_column: TextColumn = None,
    context_column: ContextColumn = None,
    label_column: LabelColumn = None,
    positive_label: PositiveLabel = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    no_header: NoHeader = False,
    epochs: shared.Epochs = None,
    max_steps: shared.MaxSteps = None,
    batch_size: shared.BatchSize = None,
    learning_rate: shared.LearningRate = None,
    freeze_layers: shared.FreezeLayers = None,
    refit: Annotated[
        bool, Option("--refit", help="Train again on train + dev, as long as dev chose.")
    ] = False,
    seed: shared.Seed = None,
    device: shared.TrainingDevice = None,
    preset: Annotated[
        str | None, Option(metavar="NAME", help="A paper's settings; see `deadpan presets`.")
    ] = None,
    config: shared.ConfigFile = None,
    assignments: shared.Assignments = None,
    resume: shared.Resume = False,
    overwrite: shared.Overwrite = False,
) -> None:
    """Train a detector on labelled texts, and save it."""
    with needs_extra("train"):
        from deadpan.training.resolve import training_settings
        from deadpan.training.run import run
    shared.report_on(
        run(training_settings(shared.given(context)), out, resume=resume, overwrite=overwrite), out
    )


def pretrain(
    context: Context,
    out: shared.Out,
    data: Annotated[
        list[str] | None, Argument(help="Files or corpora of texts. They need no labels.")
    ] = None,
    encoder: shared.EncoderName = None,
    min_words: Annotated[
        int | None, Option(metavar="N", help="Leave out shorter texts. By default 21.")
    ] = None,
    text_column: TextColumn = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    no_header: NoHeader = False,
    epochs: shared.Epochs = None,
    max_steps: shared.MaxSteps = None,
    batch_size: shared.BatchSize = None,
    learning_rate: shared.LearningRate = None,
    seed: shared.Seed = None,
    device: shared.TrainingDevice = None,
    config: shared.ConfigFile = None,
    assignments: shared.Assignments = None,
    resume: shared.Resume = False,
    overwrite: shared.Overwrite = False,
) -> None:
    """Adapt an encoder to unlabelled texts by further masked-LM training."""
    with needs_extra("train"):
        from deadpan.training.pretrain import pretrain
    if losses := pretrain(shared.given(context), out, resume=resume, overwrite=overwrite):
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
