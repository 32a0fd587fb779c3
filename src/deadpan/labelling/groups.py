"""`--by`: which group a row is in, by a column's values or by its dates."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Self

from deadpan.errors import DeadpanError
from deadpan.tables import Row, Table, cell_text
from deadpan.tables.columns import find_column, listed
from deadpan.tables.table import whole_characters

BLANK = "(blank)"
MOST_GROUPS = 2000
_MOST_KEYS = 20_000  # days, before they are merged into weeks or months

_PERIODS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m"}
_YEAR_FIRST = re.compile(r"(\d{4})[/.-](\d\d?)[/.-](\d\d?)(?=$|T|,? +\d)")
_YEAR_LAST = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4}|\d\d)(?=$|,? +\d)")
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
_TWITTER = re.compile(rf"\w{{3}} ({'|'.join(_MONTHS)}) (\d\d) [\d:]{{8}} [+-]\d{{4}} (\d{{4}})")


@dataclass(frozen=True)
class Grouping:
    """Rows are counted under `key`, and `names` then merges the keys: only all of them tell what 3/4 is."""

    table: str
    by: str | None = None
    column: int | None = None
    period: str | None = None

    @classmethod
    def of(cls, table: Table, by: str | None) -> Self:
        """`by` is a column, or `COLUMN:day`, `COLUMN:week` or `COLUMN:month`. None makes one group."""
        if by is None:
            return cls(table.name)
        if (column := find_column(table, by)) is not None:
            return cls(table.name, by, column)
        name, _, period = by.rpartition(":")
        if period in _PERIODS and (column := find_column(table, name)) is not None:
            return cls(table.name, by, column, period)
        raise DeadpanError(
            f"{table.name} has no column {by!r}. Its columns are {listed(table.columns)}. "
            "Give --by one of them, with :day, :week or :month after it if it holds dates."
        )

    def key(self, row: Row) -> str:
        """The cell, less any time of day."""
        if self.column is None:
            return ""
        cell = whole_characters(cell_text(row.cells[self.column]) or "").strip()
        if found := _TWITTER.fullmatch(cell):
            return f"{found[3]}-{_MONTHS.index(found[1]) + 1:02}-{found[2]}"
        if found := _YEAR_FIRST.match(cell) or _YEAR_LAST.match(cell):
            return found[0]
        if cell and self.period:
            raise DeadpanError(
                f"{self.table}, line {row.line}: {cell[:40]!r} is not a date, which --by {self.by} needs. "
                "Write dates as 2024-03-31."
            )
        return cell or BLANK

    def check_count(self, keys: int) -> None:
        """Called as keys are found, so that a column of ids stops the run before it fills the memory."""
        if keys > (_MOST_KEYS if self.period else MOST_GROUPS):
            raise DeadpanError(
                f"{self.table}: --by {self.by} makes over {MOST_GROUPS:,} groups. "
                "Choose a column with fewer values, or group dates with :week or :month."
            )

    def names(self, keys: Collection[str]) -> dict[str, str]:
        """Each key's group."""
        if self.period is None:
            return {key: key for key in keys}
        dated = [key for key in keys if key != BLANK]
        readings = []
        for day_first in (True, False):
            with suppress(ValueError):
                readings.append({key: f"{_day(key, day_first):{_PERIODS[self.period]}}" for key in dated})
        if not readings or readings[0] != readings[-1]:
            problem = "could have the day or the month first" if readings else "do not all fit one calendar"
            raise DeadpanError(
                f"{self.table}: the dates for --by {self.by} {problem} ({listed(dated[:4])}). "
                "Write them as 2024-03-31."
            )
        return readings[0] | {BLANK: BLANK}


def _day(key: str, day_first: bool) -> date:
    first, second, third = map(int, re.split("[/.-]", key))
    if _YEAR_FIRST.match(key):
        return date(first, second, third)
    day, month = (first, second) if day_first else (second, first)
    return date(third + 2000 * (third < 100), month, day)
