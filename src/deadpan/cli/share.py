"""`deadpan share`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import deadpan
from deadpan.atomic import whole_file
from deadpan.cli.options import (
    By,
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
    reading,
)
from deadpan.errors import DeadpanError


def share(
    file: Annotated[str, Argument(metavar="FILE", help="Posts, of which a random sample has labels.")],
    by: By = None,
    model: Model = None,
    as_json: Json = False,
    html: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write a page with a chart and the most sarcastic posts."),
    ] = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    positive_label: PositiveLabel = None,
    context_column: ContextColumn = None,
    no_context: NoContext = False,
    encoding: Encoding = None,
    sheet: Sheet = None,
    no_header: NoHeader = False,
    device: Device = "auto",
) -> None:
    """Estimate how much of a file is sarcastic, with an interval that holds however wrong the detector is."""
    from deadpan.labelling.page import share_page

    if html and (html.suffix.lower() not in (".html", ".htm") or not html.parent.is_dir()):
        raise DeadpanError(f"--html is {html}. Give a name that ends in .html, in a folder that exists.")
    how = reading(text_column, label_column, context_column, no_context, encoding, sheet, no_header)
    shares = deadpan.share(
        file, deadpan.Detector.load(model, device=device), by=by, positive_label=positive_label, **how
    )
    print(shares.to_json() if as_json else shares)
    if html:
        with whole_file(html) as draft:
            draft.write_text(share_page(shares), encoding="utf-8")
