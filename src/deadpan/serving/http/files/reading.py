"""What the page is told of a file: its outline, and then what there is to score in each row."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from deadpan.errors import DeadpanError
from deadpan.model.detector import Detector, model_of
from deadpan.model.marking import text_to_score
from deadpan.model.saved import MAX_CHARACTERS
from deadpan.serving.http.files.advice import for_the_page
from deadpan.serving.http.files.columns import kind_of, titles, values_in
from deadpan.serving.http.files.sampling import grouping_names
from deadpan.tables import Row, Table, cell_text
from deadpan.tables.columns import find_text_column, likely_context_column
from deadpan.tables.context.reading import ContextOf, read_context
from deadpan.tables.context.threads import Threads
from deadpan.text.inputs import turns_of

ALONE = -1  # in place of a context column
_CELLS_JUDGED, _FEWEST_ROWS_JUDGED = 20_000, 20
_EXAMPLE_LENGTH, _EXCERPT_LENGTH = 60, 1000


def reading(
    detector: Detector, table: Table, column: int | None, context: int | None, *, numbered: bool
) -> tuple[dict[str, object], Iterator[object]]:
    """The outline, and the rows. If `numbered`, each row is an object that has its `number`."""
    check_columns(table, column, context)
    column = _usual_column(table) if column is None else column
    context_of, about_context = None, dict[str, object]()
    if detector.reads_context and column is not None:
        context_of, about_context = _context(detector, table, column, context)
    top = list(islice(table.rows, max(_CELLS_JUDGED // max(len(table.columns), 20), _FEWEST_ROWS_JUDGED)))

    def rows() -> Iterator[object]:
        if column is None:
            return
        for row in chain(top, table.rows):
            found = _to_score(
                detector, text_to_score(row.cells[column]), context_of(row) if context_of else ()
            )
            if numbered:
                yield {"number": row.line} | found
            else:
                yield found["text"] if found.keys() == {"text"} else found

    return _outline(table, top) | {"column": column} | about_context, rows()


def check_columns(table: Table, *chosen: int | None) -> None:
    for column in chosen:
        if column is not None and column >= len(table.columns):
            raise DeadpanError(f"{table.name} has no column {column + 1}. Choose another.")


def _outline(table: Table, top: Sequence[Row]) -> dict[str, object]:
    values = [values_in(top, index) for index in range(len(table.columns))]
    kinds = list(map(kind_of, values))
    outline = {
        "columns": table.columns,
        "titles": titles(table.columns),
        "examples": [next(iter(each), "")[:_EXAMPLE_LENGTH] for each in values],
        "kinds": kinds,
        # A column in which no value comes twice makes no groups, unless by month.
        "groupings": [
            name if kind == "dates" or len(set(each)) < len(each) else None
            for name, kind, each in zip(grouping_names(table), kinds, values, strict=True)
        ],
        "rows": table.total,
    }
    left_out = {
        "sheets": table.sheets,
        "sheet": table.sheet,
        "doubts": list(map(for_the_page, table.doubts)),
        "title_ends": table.title_ends,
    }
    return outline | {key: value for key, value in left_out.items() if value}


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
        return alone(for_the_page(str(error)))
    note = f"{context_of.summary}." if isinstance(context_of, Threads) else ""
    return context_of, {"context": column, "context_note": note}


def _to_score(detector: Detector, text: object, context: object) -> dict[str, object]:
    turns = turns_of(context)
    fits_a_request = text is None or (isinstance(text, str) and len(text) <= MAX_CHARACTERS)
    if not fits_a_request or turns is None or sum(map(len, turns)) > MAX_CHARACTERS:
        error = detector.predict([text], contexts=[context])[0].error
        return {"error": error, "excerpt": (cell_text(text) or "")[:_EXCERPT_LENGTH]}
    # No more turns than tokens can be read.
    turns = turns[-model_of(detector).manifest.max_length :]
    return {"text": text, "context": turns} if turns else {"text": text}
