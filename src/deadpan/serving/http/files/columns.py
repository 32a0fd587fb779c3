"""A table's columns as the page lists them: what to call each, and what it holds."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from os.path import commonprefix

from deadpan.tables import Row, cell_text

_LONGEST_TITLE, _OPENING = 40, 12
_NEARLY_ALL = 0.9
_LONGEST_VALUE = 2000

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_TIME = r"(?:[T, ]+\d\d?:[\d:.]+ ?(?:[ap]m)? ?(?:z|utc|gmt)? ?(?:[+-][\d:]+)?)"
_DAY = rf"\d{{1,4}}([/.-])\d\d?\1\d{{1,4}}|\d\d?[ -]{_MONTH}[ ,-]+\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}}"
# In order: a date is made of numbers too.
_NOT_TEXTS = {
    "dates": re.compile(
        rf"(?:\w{{3}},? )?(?:(?:{_DAY}){_TIME}?|{_MONTH} \d\d{_TIME} \d{{4}})", re.IGNORECASE
    ),
    "numbers": re.compile(r"[\s$€£+(#-]*+\d[\d\s.,:()/٫٬-]*+(?:[eE][+-]?\d+|[%$€£])?"),
    "links": re.compile(r"https?://\S+"),
}


def values_in(rows: Sequence[Row], column: int) -> list[str]:
    texts = (cell_text(row.cells[column]) or "" for row in rows)
    return [value for text in texts if (value := text[:_LONGEST_VALUE].strip())]


def kind_of(values: Sequence[str]) -> str:
    """`dates`, `numbers`, `links` or `texts`."""
    for kind, pattern in _NOT_TEXTS.items():
        if values and sum(bool(pattern.fullmatch(value)) for value in values) >= _NEARLY_ALL * len(values):
            return kind
    return "texts"


def titles(columns: Sequence[str]) -> list[str]:
    """Short, and no two alike. A survey's long questions often differ only near their ends."""
    names = [" ".join(name.split()) for name in columns]
    shared = dict.fromkeys(names, 0)
    for pair in pairwise(sorted(shared)):
        for name in pair:
            shared[name] = max(shared[name], len(commonprefix(pair)))  # noqa: RUF071 (not paths)
    short = [_shortened(name, shared[name]) for name in names]
    uses = Counter(short)
    return [
        f"Column {number} (unnamed)" if not title else f"{number}. {title}" if uses[title] > 1 else title
        for number, title in enumerate(short, 1)
    ]


def _shortened(name: str, shared: int) -> str:
    """Keeps the word in which the name first differs from its nearest rival."""
    word = max(name.rfind(" ", 0, shared) + 1, shared - _OPENING)
    if len(name) > _LONGEST_TITLE and word > 2 * _OPENING:
        name = f"{name[:_OPENING].rstrip()}… {name[word:]}"
    return name if len(name) <= _LONGEST_TITLE else name[:_LONGEST_TITLE].rstrip() + "…"
