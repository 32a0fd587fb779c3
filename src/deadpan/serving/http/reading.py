"""What the page is told of a file: its outline, and then what there is to score in each row."""

from collections.abc import Iterator
from itertools import chain, islice

from deadpan.errors import DeadpanError
from deadpan.model.detector import Detector, model_of
from deadpan.model.marking import text_to_score
from deadpan.model.saved import MAX_CHARACTERS
from deadpan.tables import Table, cell_text
from deadpan.tables.columns import find_text_column, likely_context_column
from deadpan.tables.context.reading import ContextOf, read_context
from deadpan.tables.context.threads import Threads
from deadpan.text.inputs import turns_of

ALONE = -1  # in place of a context column


def reading(detector: Detector, table: Table, column: int | None, context: int | None) -> Iterator[object]:
    for chosen in (column, context):
        if chosen is not None and chosen >= len(table.columns):
            raise DeadpanError(f"{table.name} has no column {chosen + 1}. Choose another.")
    column = _usual_column(table) if column is None else column
    context_of, about_context = None, dict[str, object]()
    if detector.reads_context and column is not None:
        context_of, about_context = _context(detector, table, column, context)

    top = list(islice(table.rows, 20))
    examples = [
        next(filter(None, (cell_text(row.cells[index]) for row in top)), "")[:60]
        for index in range(len(table.columns))
    ]
    outline = {"columns": table.columns, "examples": examples, "column": column, "rows": table.total}
    left_out = {
        "sheets": table.sheets,
        "sheet": table.sheet,
        "doubts": table.doubts,
        "title_ends": table.title_ends,
    }
    yield outline | about_context | {key: value for key, value in left_out.items() if value}
    if column is not None:
        for row in chain(top, table.rows):
            yield _to_score(detector, text_to_score(row.cells[column]), context_of(row) if context_of else ())


def _usual_column(table: Table) -> int | None:
    try:
        return find_text_column(table, None)
    except DeadpanError:  # Even a lone column is asked for, since its name may be the first text.
        return None


def _context(
    detector: Detector, table: Table, text: int, chosen: int | None
) -> tuple[ContextOf | None, dict[str, object]]:
    """A column that will not do is only remarked on, so that the page can offer the others."""

    def alone(why: str) -> tuple[None, dict[str, object]]:
        return None, {"context": ALONE, "context_note": why and f"{why} Each text is read alone."}

    trained = detector.context_column
    try:
        column = likely_context_column(table, trained) if chosen is None else chosen
        if column is None:
            return alone(f"The model's context column, {trained!r}, is not in this file." if trained else "")
        if column in (ALONE, text):
            return alone("")
        context_of = read_context(table, column, text)
    except DeadpanError as error:
        return alone(str(error))
    note = f"{context_of.summary}." if isinstance(context_of, Threads) else ""
    return context_of, {"context": column, "context_note": note}


def _to_score(detector: Detector, text: object, context: object) -> object:
    turns = turns_of(context)
    fits_a_request = text is None or (isinstance(text, str) and len(text) <= MAX_CHARACTERS)
    if not fits_a_request or turns is None or sum(map(len, turns)) > MAX_CHARACTERS:
        return {"error": detector.predict([text], contexts=[context])[0].error}
    # No more turns than tokens can be read.
    return {"text": text, "context": turns[-model_of(detector).manifest.max_length :]} if turns else text
