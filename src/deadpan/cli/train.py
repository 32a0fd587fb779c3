"""`deadpan train`, `deadpan pretrain` and `deadpan presets`."""

import json
from typing import Annotated

from typer import Argument, Option

from deadpan.cli import settings as shared
from deadpan.cli.options import Encoding, LabelColumn, PositiveLabel, TextColumn
from deadpan.errors import needs_extra

_METHODS = "single, sequential, mtl, mtl-lo, ant, ant-maml, loant; svm, lstm, dense-lstm, siarn, miarn, gru"


def train(
    out: shared.Out,
    data: shared.Target = None,
    source: shared.Sources = None,
    aux: shared.Auxiliaries = None,
    method: Annotated[
        str | None,
        Option(metavar="NAME", help=f"{_METHODS}. By default loant with a source, else mtl or single."),
    ] = None,
    encoder: shared.EncoderName = None,
    dev: shared.Dev = None,
    test: Annotated[
        str | None, Option(metavar="DATA", help="Kept out of training, and scored at the end.")
    ] = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    positive_label: PositiveLabel = None,
    encoding: Encoding = None,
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
    from deadpan.evaluation.report import evaluate
    from deadpan.model.saved import SavedModel
    from deadpan.training.api import train_config
    from deadpan.training.config import merged

    options = {
        "data": data,
        "source": source or None,
        "aux": aux or None,
        "method": method,
        "encoder": encoder,
        "dev": dev,
        "test": test,
        "text_column": text_column,
        "label_column": label_column,
        "positive_label": positive_label,
        "encoding": encoding,
        "epochs": epochs,
        "max_steps": max_steps,
        "batch_size": batch_size,
        "learning_rate": learning_rate,
        "freeze_layers": freeze_layers,
        "refit": refit or None,
        "seed": seed,
        "device": device,
    }
    resolved = train_config(merged(*shared.assigned(assignments), options), config=config, preset=preset)
    with needs_extra("train"):
        from deadpan.training.run import run
    if test_set := run(resolved, out, resume=resume, overwrite=overwrite):
        print(evaluate(SavedModel(out), test_set).render())


def pretrain(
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
    from deadpan.training.config import PretrainConfig, validated

    options = {
        "data": data or None,
        "encoder": encoder,
        "min_words": min_words,
        "text_column": text_column,
        "encoding": encoding,
        "epochs": epochs,
        "max_steps": max_steps,
        "batch_size": batch_size,
        "learning_rate": learning_rate,
        "seed": seed,
        "device": device,
    }
    resolved = validated(PretrainConfig, shared.gathered(config, assignments, options))
    with needs_extra("train"):
        from deadpan.training.pretrain import pretrain
    if losses := pretrain(resolved, out, resume=resume, overwrite=overwrite):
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
