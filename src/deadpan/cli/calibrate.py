"""`deadpan calibrate`."""

from typing import Annotated

from typer import Argument, Option

from deadpan.cli.options import Encoding, LabelColumn, Model, NoHeader, PositiveLabel, Sheet, TextColumn
from deadpan.cli.settings import Out


def calibrate(
    data: Annotated[str, Argument(metavar="DATA", help="A random sample of your texts, labelled.")],
    out: Out,
    model: Model = None,
    macro: Annotated[bool, Option("--macro", help="Choose the threshold by macro F1, not by F1.")] = False,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    positive_label: PositiveLabel = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    no_header: NoHeader = False,
) -> None:
    """Fit a model's scores and threshold to your own texts, without training it."""
    from deadpan.data.datasets import ReadOptions, load_dataset
    from deadpan.evaluation.calibrate import ThresholdMetric
    from deadpan.evaluation.recalibrate import recalibrate
    from deadpan.model.saved import SavedModel

    options = ReadOptions(text_column, label_column, encoding, sheet=sheet, no_header=no_header)
    dataset = load_dataset(data, options)
    metric: ThresholdMetric = "macro_f1" if macro else "f1"
    recalibrate(SavedModel(model), dataset, out, positive_label=positive_label, metric=metric)
