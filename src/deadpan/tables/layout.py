"""What the user has said of a file."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Layout:
    """`expected` holds column names that the user gave, to find the header by.

    Unless the layout is `required`, it was given for another file, and holds only where it fits this one.
    """

    encoding: str | None = None
    expected: Sequence[str] = ()
    sheet: str | None = None
    no_header: bool = False
    header_line: int | None = None
    required: bool = True


UNSTATED = Layout()
