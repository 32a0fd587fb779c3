"""`deadpan sample`."""

import logging
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deadpan.cli.options import (
    By,
    ContextColumn,
    Encoding,
    Model,
    NoContext,
    NoHeader,
    Sheet,
    TextColumn,
    reading,
)
from deadpan.data.options import ReadOptions
from deadpan.errors import DeadpanError
from deadpan.tables import is_workbook, open_table, output_format_of, write_table

log = logging.getLogger(__name__)


def sample(
    file: Annotated[Path, Argument(metavar="FILE", help="A file of posts.")],
    size: Annotated[int, Option("-n", metavar="N", min=1, help="How many rows to label, in all.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The file to label. Use .xlsx for a spreadsheet.")
    ],
    by: By = None,
    model: Model = None,
    seed: Annotated[int, Option(metavar="S", help="The same seed chooses the same rows.")] = 0,
    text_column: TextColumn = None,
    label_column: Annotated[str, Option(metavar="NAME", help="The name of the new, empty column.")] = "label",
    context_column: ContextColumn = None,
    no_context: NoContext = False,
    encoding: Encoding = None,
    sheet: Sheet = None,
    no_header: NoHeader = False,
    output_encoding: Annotated[
        str, Option(metavar="NAME", help="Use utf-8-sig for a CSV that Excel will open.")
    ] = "utf-8",
) -> None:
    """Choose rows at random for you to label, for `share` and `adapt`."""
    from deadpan.labelling.columns import reopened
    from deadpan.labelling.forecast import forecast
    from deadpan.labelling.sample import draw_sample, sample_first
    from deadpan.model.saved import SavedModel

    output_format_of(output)
    if str(file) == "-":
        raise DeadpanError("`sample` reads its input more than once. Save standard input to a file first.")
    if output.exists():
        raise DeadpanError(f"{output} exists, and may hold your labels. Remove it, or give -o a new name.")
    how = reading(text_column, None, context_column, no_context, encoding, sheet, no_header)
    options = ReadOptions(**how)
    saved, again = SavedModel(model), partial(reopened, file, options)
    with open_table(file, options.layout) as table:
        drawn = draw_sample(table, again, size, options.for_model(saved.manifest), by=by, seed=seed)
    outlook = forecast(saved, drawn)
    with again() as table:
        write_table(sample_first(table, drawn, label_column=label_column), output, encoding=output_encoding)

    print(outlook.render())
    log.info(
        f"In {output}, fill in {label_column!r} for the first {len(drawn.rows):,} rows: 1 for sarcastic, "
        "0 for literal. Keep the other rows. Then run `deadpan share` on it."
    )
    if not is_workbook(output):
        log.info("For a spreadsheet, write .xlsx: it keeps Arabic, long ids and texts such as =1+1 intact.")
