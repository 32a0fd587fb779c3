"""A lone CR ended a line on old Macs. Among lines that end in LF, it is a stray inside a text."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TypeVar

Piece = TypeVar("Piece")

_MOST_STRAYS = 20  # in a file's first line; more, and they are its line endings


def by_line(pieces: Iterable[Piece], ending: Callable[[Piece], str]) -> Iterator[list[Piece]]:
    """Regroups a file that was split at every line break. `ending` gives a piece's last character."""
    pieces = iter(pieces)
    line: list[Piece] = []
    has_feeds = False
    for piece in pieces:
        line.append(piece)
        if ending(piece) == "\n":
            yield line
            line, has_feeds = [], True
        elif not has_feeds and len(line) > _MOST_STRAYS:
            break
    if has_feeds and line:
        yield line
    else:
        yield from ([piece] for piece in chain(line, pieces))
