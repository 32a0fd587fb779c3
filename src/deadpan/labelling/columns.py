"""Telling a person's labels from a detector's, and finding what `sample` added to a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from deadpan.data.options import ReadOptions
from deadpan.errors import DeadpanError
from deadpan.tables import Table, read_stream
from deadpan.tables.columns import LABEL_KEYS, find_label_column, name_key

# The header of the column that marks the chosen rows says how they were drawn, so sorting loses nothing.
SAMPLE, SAMPLE_BY = "to_label", "to_label_by_"
_MARKS = ("label", "score", "error")


def find_marks(table: Table) -> list[range]:
    """The columns that each run of `predict` added, the oldest first."""
    names = table.columns
    return [
        range(start, start + len(_MARKS))
        for start, name in enumerate(names)
        if not (prefix := name.removesuffix("label")).replace("predicted_", "")
        and names[start : start + len(_MARKS)] == tuple(prefix + mark for mark in _MARKS)
    ]


def find_sample(table: Table) -> int | None:
    """The column in which `sample` marked its rows."""
    found = (
        index for index, name in enumerate(table.columns) if name == SAMPLE or name.startswith(SAMPLE_BY)
    )
    return next(found, None)


def find_labels_column(table: Table, given: str | None) -> int | None:
    """The column that a person filled in, if there is one. A detector's verdicts are never taken for it."""
    if given is not None:
        return find_label_column(table, given)
    marked = {index for marks in find_marks(table) for index in marks}
    names = tuple("" if index in marked else name for index, name in enumerate(table.columns))
    if find_sample(table) is not None and "label" in names:
        return names.index("label")
    if LABEL_KEYS.isdisjoint(map(name_key, names)):
        return None
    return find_label_column(replace(table, columns=names), None)


@contextmanager
def reopened(path: Path, options: ReadOptions) -> Iterator[Table]:
    """For a further pass over a file, without the messages that `open_table` gives."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise DeadpanError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    with file, read_stream(str(path), file, options.layout) as table:
        yield replace(table, close=file.close)
