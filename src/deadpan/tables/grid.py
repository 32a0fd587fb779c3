"""From a grid of cells to a table."""

from collections.abc import Callable, Iterator, Sequence

from deadpan.errors import DeadpanError
from deadpan.tables.header import find_header, top_rows
from deadpan.tables.layout import Layout
from deadpan.tables.table import Row, StyledCells, Survey, Table, cell_text, is_blank


def grid_table(
    name: str, grid: Callable[[], Iterator[Row]], layout: Layout, *, ragged: bool = False
) -> Table:
    """Reads `grid` through once, so that a broken row is found before any work is spent on the others.

    In a `ragged` grid, such as a sheet, a row ends at its last filled cell.
    """
    top = top_rows(grid())
    if not top:
        raise DeadpanError(f"{name} is empty. It needs a header row, then a row for each text.")
    header = find_header(top, layout)
    if layout.header_line and not header:
        raise DeadpanError(f"{name} has nothing in the row that was chosen as its header. Choose another.")
    first = header or top[0]
    names = [cell_text(cell) or "" for cell in header.cells] if header else []
    named = [index for index, column in enumerate(names) if column.strip()]
    fewest, most = named[-1] + 1 if header else len(first.cells), len(first.cells)
    start = header.line + 1 if header else 1

    def body() -> Iterator[Row]:
        for row in grid():
            if row.line >= start and not _is_spacer(row, most):
                if not (ragged or fewest <= len(row.cells) <= most):
                    raise DeadpanError(_wrong_field_count(name, row, first, is_header=header is not None))
                yield row

    survey = Survey(enumerate(row.cells) for row in body())
    kept = sorted({*named, *survey.used_columns})
    has_title = first is not top[0]

    def rows() -> Iterator[Row]:
        return (Row(line, picked(cells, kept)) for line, cells in body())

    return Table(
        name,
        tuple(str(cell or "") for cell in picked(names, kept)) if header else _made_up_names(kept),
        rows(),
        reread=rows,
        total=survey.total,
        types=tuple(map(survey.type_of, kept)),
        is_whole_file=not has_title,
        title_ends=first.line - 1 if has_title else None,
        has_header=header is not None,
        prose_columns=() if header else _prose_columns(top, kept),
    )


def picked(cells: Sequence[object], kept: Sequence[int]) -> list[object]:
    values = [cells[index] if index < len(cells) else None for index in kept]
    if isinstance(cells, StyledCells) and (styles := cells.styles):
        return StyledCells(values, {new: styles[old] for new, old in enumerate(kept) if old in styles})
    return values


def _made_up_names(kept: Sequence[int]) -> tuple[str, ...]:
    return ("text",) if len(kept) == 1 else tuple(f"column_{index + 1}" for index in kept)


def _prose_columns(top: Sequence[Row], kept: Sequence[int]) -> tuple[int, ...]:
    """Those in which most cells have several words."""

    def is_prose(cell: object) -> bool:
        return isinstance(cell, str) and sum(word.isalpha() for word in cell[:200].split()) > 1

    columns = zip(*(picked(row.cells, kept) for row in top), strict=True)
    return tuple(index for index, cells in enumerate(columns) if 2 * sum(map(is_prose, cells)) >= len(top))


def _is_spacer(row: Row, width: int) -> bool:
    # In a table of one column, `""` is how a writer tells a blank text from an empty line.
    is_blank_text = width == len(row.cells) == 1 and row.cells[0] is not None
    return all(map(is_blank, row.cells)) and not is_blank_text


def _wrong_field_count(name: str, row: Row, first: Row, *, is_header: bool) -> str:
    advice = (
        f"If line {first.line} is a title, name the text column with --text-column."
        if is_header
        else "If each line is one text, name the file .txt."
    )
    return (
        f"{name}, line {row.line}: found {len(row.cells)} fields, but {'the header on ' * is_header}line "
        f'{first.line} has {len(first.cells)}. Give each row a field for each column, and put "quotes" '
        f"around a text that holds the separator or a line break. {advice}"
    )
