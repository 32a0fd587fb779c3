"""What `predict` is given, as plain lists: a text, a column of any library, or a whole frame."""

from collections.abc import Iterable, Mapping
from typing import Any

from deadpan.data.contexts import contexts_of
from deadpan.data.options import USUAL, Trained
from deadpan.errors import DeadpanError
from deadpan.tables import Table
from deadpan.tables.columns import find_text_column, listed
from deadpan.tables.frames import as_frame, is_frame


def column(values: Any, what: str) -> list[object]:
    if isinstance(values, bytes | Mapping) or is_frame(values) or not isinstance(values, Iterable):
        raise DeadpanError(f"Found a {type(values).__name__}. Give a text, or one column or list of {what}.")
    if hasattr(values, "to_pylist"):  # Arrow's own items are wrapped
        return list(values.to_pylist())
    return [values] if isinstance(values, str) else list(values)


def pandas_index(texts: Any) -> object:
    return texts.index if hasattr(type(texts), "iloc") else None


def frame_inputs(frame: object, model: Trained) -> tuple[list[object], list[object]]:
    """Its texts and their contexts, found as a file's are."""
    table, text = with_text_column(frame)
    context_of, rows = contexts_of(table, text, USUAL.for_model(model)), list(table.rows)
    return [row.cells[text] for row in rows], [*map(context_of, rows)]


def with_text_column(frame: object) -> tuple[Table, int]:
    table = as_frame(frame, "the texts").table("The frame")
    try:
        return table, 0 if len(table.columns) == 1 else find_text_column(table, None)
    except DeadpanError:
        raise DeadpanError(
            f"No one column of the frame is clearly the texts: it has {listed(table.columns)}. "
            "Give that column alone."
        ) from None
