"""`deadpan adapt`."""

from typing import Annotated

from typer import Argument

import deadpan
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


def adapt(
    data: Annotated[str, Argument(metavar="DATA", help="Your texts, of which 50 to 2,000 have labels.")],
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
    """Teach a model your own texts from a few labels, in seconds and without torch."""
    how = reading(text_column, label_column, context_column, no_context, encoding, sheet, no_header)
    result = deadpan.adapt(data, out, model, macro=macro, positive_label=positive_label, **how)
    print(result)
