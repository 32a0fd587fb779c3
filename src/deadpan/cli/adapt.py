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
    check_one_context,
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
    check_one_context(context_column, None, no_context)
    result = deadpan.adapt(
        data,
        out,
        model,
        macro=macro,
        positive_label=positive_label,
        text_column=text_column,
        label_column=label_column,
        context_column=context_column,
        context=not no_context,
        encoding=encoding,
        sheet=sheet,
        no_header=no_header,
    )
    print(result)
