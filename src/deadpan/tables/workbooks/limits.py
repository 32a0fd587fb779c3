"""How much a workbook may hold. A small file can stand for a vast sheet."""

from collections.abc import Iterable, Iterator
from zipfile import ZipFile

from deadpan.errors import DeadpanError
from deadpan.tables.decoding import MAX_CHARACTERS
from deadpan.tables.table import MAX_CELLS, Row

MAX_UNPACKED_BYTES = 500_000_000
MAX_ROWS = 1_048_576  # as in Excel


def check_unpacked_size(name: str, archive: ZipFile) -> None:
    if (size := sum(member.file_size for member in archive.infolist())) > MAX_UNPACKED_BYTES:
        raise DeadpanError(
            f"{name} unpacks to {size:,} bytes, past the limit of {MAX_UNPACKED_BYTES:,}. "
            "Save the sheet as CSV."
        )


def within_limits(name: str, grid: Iterable[Row]) -> Iterator[Row]:
    # Blank cells and repeated texts take no room in the file, so its size bounds neither.
    cells = characters = 0
    for row in grid:
        if row.line > MAX_ROWS:
            raise DeadpanError(f"{name} goes past Excel's limit of {MAX_ROWS:,} rows. Save it as CSV.")
        lengths = [len(cell) for cell in row.cells if isinstance(cell, str)]
        if max(lengths, default=0) > MAX_CHARACTERS:
            raise DeadpanError(
                f"{name}, line {row.line}: a cell is longer than the limit of {MAX_CHARACTERS:,} characters. "
                "Shorten or split it."
            )
        cells += len(row.cells)
        characters += sum(lengths)
        if cells > MAX_CELLS or characters > MAX_UNPACKED_BYTES:
            raise DeadpanError(
                f"{name}, line {row.line}: the sheet goes past the limit of {MAX_CELLS:,} cells, blank ones "
                f"included, or {MAX_UNPACKED_BYTES:,} characters. Save it as CSV."
            )
        yield row
