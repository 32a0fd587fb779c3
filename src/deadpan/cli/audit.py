"""`deadpan audit`."""

from typing import Annotated

from typer import Argument, Option

import deadpan
from deadpan.cli.options import ContextColumn, Encoding, Json, LabelColumn, NoHeader, Sheet, TextColumn


def audit(
    data: Annotated[
        list[str],
        Argument(metavar="DATA...", help="Labelled files, or corpora. A corpus gives all of its splits."),
    ],
    as_json: Json = False,
    as_published: Annotated[
        bool, Option("--as-published", help="Read corpora untouched, with the faults that Deadpan mends.")
    ] = False,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    context_column: ContextColumn = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    no_header: NoHeader = False,
) -> None:
    """Find leaks, duplicates and conflicting labels in labelled texts."""
    report = deadpan.audit(
        *data,
        as_published=as_published,
        text_column=text_column,
        label_column=label_column,
        context_column=context_column,
        encoding=encoding,
        sheet=sheet,
        no_header=no_header,
    )
    print(report.to_json() if as_json else report)
