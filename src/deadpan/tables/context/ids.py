"""A post's id, as exports spell it and as spreadsheets and pandas respell it."""

import math
import re
from typing import NamedTuple

from deadpan.tables.table import cell_text

# No float has room for every whole number from here up, and Excel keeps 15 digits.
_LONG = 1e15
_NO_ID = frozenset({"", "nan", "na", "n/a", "<na>", "none", "null"})
_FLOAT = re.compile(r"\d+\.0+|\d(?:\.\d+)?[eE]\+\d\d")
_AS_DISPLAYED = re.compile(r"\d(?:[.,]\d{1,9})?E\+[1-9]\d")
_REDDIT_KIND = re.compile(r"\At[1-6]_")


class LostDigits(ValueError):
    """Excel saves a long number to a CSV as it shows it: 1.23457E+18."""


class PostId(NamedTuple):
    """`number` is set for a long numeric id, which `is_rounded` if it has been through a float."""

    spelling: str
    number: float | None = None
    is_rounded: bool = False

    @property
    def bare(self) -> str:
        """Reddit puts `t1_` before a comment's id and `t3_` before a post's, in some columns only."""
        return _REDDIT_KIND.sub("", self.spelling)


def id_in(cell: object) -> PostId | None:
    text = (cell_text(cell) or "").strip()
    if is_no_id(text):
        return None
    if _AS_DISPLAYED.fullmatch(text):
        raise LostDigits(text)
    is_float = _FLOAT.fullmatch(text) is not None
    if not (is_float or text.isdecimal()) or math.isinf(number := float(text)):
        return PostId(ascii(text)[1:-1])
    spelling = f"{number:.0f}" if is_float else text
    return PostId(spelling) if number < _LONG else PostId(spelling, number, is_float)


def is_no_id(text: str) -> bool:
    return text.casefold() in _NO_ID
