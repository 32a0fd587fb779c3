"""Following parents' ids through a table. Its posts wait in a database on disk, so memory stays flat."""

import sqlite3
import weakref
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from deadpan.errors import DeadpanError
from deadpan.tables.context.ids import LostDigits, PostId, id_in
from deadpan.tables.table import Row, Table, cell_text, whole_characters

# More than a model reads. They keep the time linear in a thread of any depth.
MAX_TURNS, MAX_CHARACTERS = 16, 20_000
_ROUNDING = 1e-14  # the most that keeping 15 digits changes a number, as a share of it
_NO_PARENT = ("0", "-1")  # where no post has that id

_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE posts (id TEXT, bare TEXT, number REAL, parent TEXT, text BLOB, UNIQUE (bare, id));
    CREATE INDEX by_number ON posts (number) WHERE number IS NOT NULL;
"""
# An id that two different texts share points to neither.
_ADD = """
    INSERT INTO posts VALUES (?, ?, ?, ?, ?)
    ON CONFLICT (bare, id) DO UPDATE SET text = NULL WHERE text IS NOT excluded.text
"""
# A kind, such as Reddit's t1_, has to agree only where both sides have one.
_BY_SPELLING = "SELECT id, parent, text FROM posts WHERE bare = ? AND (? OR id IN (?, bare)) LIMIT 2"
_BY_NUMBER = "SELECT id, parent, text FROM posts WHERE number BETWEEN ? AND ? LIMIT 2"


class _Post(NamedTuple):
    id: str
    parent: str
    text: bytes | None

    @property
    def turn(self) -> str:
        return (self.text or b"").decode(errors="surrogatepass")


class Threads:
    """Called with a row, gives the texts above it, the oldest first. `found` of the `replies` have any."""

    def __init__(self, table: Table, *, id: int, parent: int, text: int) -> None:
        self._table, self._id, self._parent = table, id, parent
        self._has_rounded_ids = False
        self._posts = sqlite3.connect("", check_same_thread=False)  # a temporary file
        weakref.finalize(self, self._posts.close)
        try:
            self._posts.executescript(_SCHEMA)
            self._posts.executemany(_ADD, self._records(text))
        except sqlite3.OperationalError as error:
            raise DeadpanError(
                f"{table.name}: its posts could not be indexed ({error}). Set TMPDIR to a folder with room."
            ) from None
        self.replies = self.found = 0
        for row in table.reread():
            self.replies += self._id_at(row, parent) is not None
            self.found += next(self._ancestors(row), None) is not None

    @property
    def summary(self) -> str:
        return f"{self.found:,} of {self.replies:,} replies have their parent in the file"

    def __call__(self, row: Row) -> Sequence[str]:
        turns: list[str] = []
        for post in self._ancestors(row):
            turns.append(post.turn)
            if len(turns) == MAX_TURNS or sum(map(len, turns)) >= MAX_CHARACTERS:
                break
        return tuple(filter(str.strip, reversed(turns)))

    def absent_root(self, row: Row) -> str | None:
        """The id at the top of the row's thread, if the file has no text for it, as in a dump of comments."""
        above = list(islice(self._ancestors(row), MAX_TURNS))
        if len(above) == MAX_TURNS:
            return None
        root = id_in(above[-1].parent) if above else self._id_at(row, self._parent)
        if root and root.spelling not in _NO_PARENT:
            return root.bare
        return PostId(above[-1].id).bare if above and not above[-1].turn.strip() else None

    def _records(self, text: int) -> Iterator[tuple[object, ...]]:
        for row in self._table.reread():
            if own := self._id_at(row, self._id):
                self._has_rounded_ids |= own.is_rounded
                parent = whole_characters(cell_text(row.cells[self._parent]) or "")
                end = (cell_text(row.cells[text]) or "")[-MAX_CHARACTERS:]
                yield own.spelling, own.bare, own.number, parent, end.encode(errors="surrogatepass")

    def _ancestors(self, row: Row) -> Iterator[_Post]:
        own, parent = self._id_at(row, self._id), self._id_at(row, self._parent)
        seen = {own and own.spelling}
        while parent and (post := self._find(parent)) and post.text is not None and post.id not in seen:
            seen.add(post.id)
            yield post
            parent = id_in(post.parent)

    def _find(self, id: PostId) -> _Post | None:
        if id.number and (id.is_rounded or self._has_rounded_ids):
            rows = self._posts.execute(_BY_NUMBER, (id.number * (1 - _ROUNDING), id.number * (1 + _ROUNDING)))
        else:
            rows = self._posts.execute(_BY_SPELLING, (id.bare, id.bare == id.spelling, id.spelling))
        posts = rows.fetchall()
        return _Post(*posts[0]) if len(posts) == 1 else None

    def _id_at(self, row: Row, column: int) -> PostId | None:
        try:
            return id_in(row.cells[column])
        except LostDigits as id:
            raise DeadpanError(
                f"{self._table.name}, line {row.line}: the id {id} in {self._table.columns[column]!r} has "
                "lost digits in a spreadsheet. Use the original export, or import its ids as text."
            ) from None
