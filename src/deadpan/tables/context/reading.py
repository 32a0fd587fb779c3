"""Telling what a column of context holds, and reading it."""

import logging
import re
from collections.abc import Callable, Sequence
from itertools import islice

from deadpan.errors import DeadpanError
from deadpan.tables.columns import find_id_columns
from deadpan.tables.context.cells import turns_in
from deadpan.tables.context.ids import is_no_id
from deadpan.tables.context.threads import Threads
from deadpan.tables.table import Row, Table

log = logging.getLogger(__name__)

# A row's turns, the oldest first, or else its cell as it is, for the caller to refuse.
ContextOf = Callable[[Row], object]

_CELLS_JUDGED = 200
_NAMES_AN_ID = re.compile(r"(?i:(?<![a-z])id(?:_?str)?)\s*\Z|[a-z]I[dD]\Z")
_LOOKS_LIKE_AN_ID = re.compile(r"t[1-6]_\w+|(?=\D*\d)[!-~]+")


def read_context(table: Table, column: int, text: int) -> ContextOf:
    """Call this before taking any of the table's rows."""
    name = table.columns[column]
    if column == text:
        raise DeadpanError(
            f"{table.name}: the texts and their contexts would both come from {name!r}. "
            "Name two columns with --text-column and --context-column."
        )
    contexts = _first_contexts(table, column)
    turns = [turn.strip() for context in contexts for turn in context]
    are_words = all(len(turn.split()) == 1 for turn in turns)
    look_like_ids = 2 * sum(bool(_LOOKS_LIKE_AN_ID.fullmatch(turn)) for turn in turns) > len(turns)
    are_ids = look_like_ids or (are_words and _NAMES_AN_ID.search(name))

    # Ids can be plain words too, and then only finding them tells them from very short texts.
    if turns and (are_ids or are_words):
        threads = _best_threads(table, column, text) if max(map(len, contexts)) == 1 else None
        if threads and (are_ids or threads.found):
            level = logging.INFO if threads.found else logging.WARNING
            log.log(level, "%s: %r holds ids, and %s.", table.name, name, threads.summary)
            return threads
        if are_ids:
            raise DeadpanError(
                f"{table.name}: {name!r} holds ids, such as {turns[0][:40]!r}. Looking them up takes one "
                "parent's id in each cell, and each row's own in a column named 'id'. Mend that, or give "
                "--context-column a column of texts."
            )
    return lambda row: row.cells[column] if (found := turns_in(row.cells[column])) is None else found


def _first_contexts(table: Table, column: int) -> list[Sequence[str]]:
    cells = (turns_in(row.cells[column]) for row in table.reread())
    filled = (turns for turns in cells if turns is None or not all(map(is_no_id, turns)))
    first = list(islice(filled, _CELLS_JUDGED))
    if first and not any(first):
        raise DeadpanError(
            f"{table.name}: {table.columns[column]!r} holds neither texts, lists of texts nor ids. "
            "Make it one of those, or name another column with --context-column."
        )
    return list(filter(None, first))


def _best_threads(table: Table, parent: int, text: int) -> Threads | None:
    """Of several ids, such as a row's number and its tweet's, the parents point to one."""
    candidates = (
        Threads(table, id=id, parent=parent, text=text) for id in find_id_columns(table) if id != parent
    )
    return max(candidates, key=lambda threads: threads.found, default=None)
