"""`deadpan calibrate`."""

import logging
from typing import Annotated

from typer import Argument

from deadpan.cli.options import (
    ContextColumn,
    Encoding,
    LabelColumn,
    Macro,
    Model,
    NoContext,
    NoHeader,
    PositiveLabel,
    Sheet,
    TextColumn,
    reading,
)
from deadpan.cli.settings import Out

log = logging.getLogger(__name__)


def calibrate(
    data: Annotated[str, Argument(metavar="DATA", help="A random sample of your texts, labelled.")],
    out: Out,
    model: Model = None,
    macro: Macro = False,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    positive_label: PositiveLabel = None,
    context_column: ContextColumn = None,
    no_context: NoContext = False,
    encoding: Encoding = None,
    sheet: Sheet = None,
    no_header: NoHeader = False,
) -> None:
    """Fit a model's scores and threshold to your own texts, for finding posts. To count them, use `share`."""
    from deadpan.data.options import ReadOptions
    from deadpan.labelling.answers import load_labelled
    from deadpan.labelling.recalibrate import recalibrate
    from deadpan.model.saved import SavedModel

    how = reading(text_column, label_column, context_column, no_context, encoding, sheet, no_header)
    options = ReadOptions(**how)
    saved = SavedModel(model)
    dataset = load_labelled(data, options.for_model(saved.manifest))
    result = recalibrate(saved, dataset, positive_label=positive_label, metric="macro_f1" if macro else "f1")
    saved.save_copy(out, result.manifest)
    print(f"The model's AUC on these rows is {result.auc:.2f}, which calibrating does not change.")
    print(result.render())
    log.info("Saved the detector in %s.", out)
