"""`deadpan distill`."""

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


def distill(
    context: Context,
    out: shared.Out,
    data: Annotated[list[str] | None, Argument(help="Labelled files or corpora.")] = None,
    teachers: Annotated[
        list[str] | None, Option("--teacher", metavar="DIR", help="A model folder. Repeatable.")
    ] = None,
    unlabelled: Annotated[
        list[str] | None, Option(metavar="DATA", help="More texts for the teachers to score. Repeatable.")
    ] = None,
    encoder: shared.EncoderName = None,
    layers: Annotated[
        int | None, Option(metavar="N", help="Keep only the encoder's lowest N layers.")
    ] = None,
    vocabulary: Annotated[int | None, Option(metavar="N", help="Keep at most N of its tokens.")] = None,
    compact: Annotated[
        bool, Option("--compact", help="Save only int8 weights, at a fifth of the size.")
    ] = False,
    text_column: TextColumn = None,
    context_column: ContextColumn = None,
    label_column: LabelColumn = None,
    positive_label: PositiveLabel = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    no_header: NoHeader = False,
    epochs: shared.Epochs = None,
    max_steps: shared.MaxSteps = None,
    seed: shared.Seed = None,
    device: shared.TrainingDevice = None,
    config: shared.ConfigFile = None,
    assignments: shared.Assignments = None,
    resume: shared.Resume = False,
    overwrite: shared.Overwrite = False,
) -> None:
    """Teach a small, fast detector what one or more larger ones know."""
    with needs_extra("train"):
        from deadpan.training.distillation.run import distill
    shared.report_on(distill(shared.given(context), out, resume=resume, overwrite=overwrite), out)
