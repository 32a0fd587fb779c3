"""`deadpan evaluate`."""

from typing import Annotated

from typer import Argument, Option

import deadpan
from deadpan.cli.options import (
    ContextColumn,
    Device,
    Encoding,
    Json,
    LabelColumn,
    Model,
    NoContext,
    NoHeader,
    PositiveLabel,
    Sheet,
    TextColumn,
    Threshold,
    reading,
)


def evaluate(
    data: Annotated[str, Argument(metavar="DATA", help="A labelled file, or a corpus such as semeval18.")],
    model: Model = None,
    threshold: Threshold = None,
    as_json: Json = False,
    task: Annotated[
        str | None, Option("--task", metavar="NAME", help="Score this auxiliary task, not the target.")
    ] = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    context_column: ContextColumn = None,
    no_context: NoContext = False,
    positive_label: PositiveLabel = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    no_header: NoHeader = False,
    device: Device = "auto",
) -> None:
    """Measure a model on labelled texts."""
    how = reading(text_column, label_column, context_column, no_context, encoding, sheet, no_header)
    result = deadpan.evaluate(
        data,
        deadpan.Detector.load(model, device=device, threshold=threshold),
        task=task,
        positive_label=positive_label,
        **how,
    )
    print(result.to_json() if as_json else result)
