"""Text files and standard input: one text a line, unless they turn out to be a table."""

import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice, repeat, tee

from deadpan.tables.columns import LABEL_KEYS, TEXT_KEYS, name_key
from deadpan.tables.decoding import Lines, decode
from deadpan.tables.delimited import SEPARATOR_LINE, SEPARATORS, glance, read_delimited
from deadpan.tables.header import filled_cells, named_header
from deadpan.tables.json_document import read_json
from deadpan.tables.jsonl import is_json_object, read_jsonl
from deadpan.tables.layout import Layout
from deadpan.tables.returns import by_line
from deadpan.tables.table import Row, Table

STDIN = "standard input"
_LINES_AHEAD = 5  # room for a title above a header, without holding up a slow pipe

# The first line of a JSON document: a lone bracket, the start of a list of objects, or a list of strings.
_OPENS_JSON = re.compile(r'\s*(?:[\[{]\s*$|\[\s*\{\s*(?:"|$)|\[".*"\]\s*$)')


def read_plain(lines: Lines, layout: Layout) -> Table:
    top = glance(lines, "\t")
    header = named_header(top, layout.expected)
    has_header = header is not None and len(header.cells) > 1
    # Tabs on every line make a table too, even if its header has no name that is known here.
    has_columns = len(top) > 1 and all(filled_cells(row) > 1 for row in top)
    if has_header or has_columns:
        return read_delimited(lines, layout, "\t")
    return table_of_texts(lines.name, _texts(lines), total=sum(1 for _ in _texts(lines)))


@contextmanager
def open_stdin(layout: Layout) -> Iterator[Table]:
    file = decode(sys.stdin.buffer, layout.encoding)
    try:
        top, lines = _peek(iter(Lines(STDIN, file, rewind=False)))
        if (read := _table_reader(top, layout)) is None:
            yield table_of_texts(STDIN, _texts(lines))
            return
        # A table is read twice, which a pipe does not allow.
        with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as copy:
            copy.writelines(lines)
            yield read(Lines(STDIN, copy), layout)
    finally:
        file.detach()  # Or else it would close standard input.


def table_of_texts(name: str, texts: Iterable[str], total: int | None = None) -> Table:
    return Table(name, ("text",), (Row(number, [text]) for number, text in enumerate(texts, 1)), total)


def _texts(lines: Iterable[str]) -> Iterator[str]:
    """A blank line keeps its place, so that row n is line n, unless no text follows it."""
    blanks = 0
    for line in map("".join, by_line(lines, lambda piece: piece[-1:])):
        if line.strip():
            yield from repeat("", blanks)
            yield line.rstrip("\r\n")
            blanks = 0
        else:
            blanks += 1


def _peek(lines: Iterator[str]) -> tuple[list[str], Iterator[str]]:
    """The first few lines that are not blank, and all of the lines."""
    ahead, lines = tee(lines)
    return list(islice(filter(str.strip, ahead), _LINES_AHEAD)), lines


def _table_reader(top: Sequence[str], layout: Layout) -> Callable[[Lines, Layout], Table] | None:
    first, *rest = top or [""]
    if is_json_object(first):
        return lambda lines, _: read_jsonl(lines)
    if _OPENS_JSON.match(first):
        return read_json
    if layout.no_header:  # Only a column that is asked for then tells a table from plain lines.
        is_table = bool(layout.expected)
    else:
        is_table = _is_header(first, layout.expected) or any(
            _is_header(line, layout.expected, fewest=2) for line in rest
        )
    return partial(read_delimited, usual_separator=",") if is_table else None


def _is_header(line: str, expected: Sequence[str], *, fewest: int = 1) -> bool:
    given = {name_key(name) for name in expected}
    for separator in SEPARATORS:
        keys = {name_key(str(cell)) for row in glance([line], separator) for cell in row.cells}
        # "Oh, text, how lovely" is a sentence, but "ID, TWEET, LABEL" is not.
        is_prose = f"{separator} " in line and not keys & (LABEL_KEYS | {"id"})
        if len(keys) >= fewest and (keys & given or (keys & TEXT_KEYS and not is_prose)):
            return True
    return SEPARATOR_LINE.fullmatch(line) is not None
