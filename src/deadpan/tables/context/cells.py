"""The turns that one cell holds."""

import ast
import re
from contextlib import suppress

from deadpan.tables.jsonl import parse_json
from deadpan.tables.table import cell_text
from deadpan.text.inputs import turns_of

_ESCAPE = r"""\\[\\'"nrtxuU]"""
_STRING = re.compile(rf"""'(?:[^'\\\n]|{_ESCAPE})*+'|"(?:[^"\\\n]|{_ESCAPE})*+\"""")
# As pandas writes a list, or a NumPy array. That has no commas, so Python would read its strings as one.
_PRINTED_LIST = re.compile(rf"\[\s*+(?:(?:{_STRING.pattern}|None|nan)(?:,\s*+|\s++|(?=\])))*+\]")


def turns_in(cell: object) -> tuple[str, ...] | None:
    """None for a cell that is neither a text nor a list of texts."""
    if isinstance(cell, list | dict):
        return turns_of(cell)
    text = cell_text(cell) or ""
    listed = _written_list(text.strip())
    return turns_of(text) if listed is None else listed


def _written_list(text: str) -> tuple[str, ...] | None:
    """None for a text that only looks like one, such as `[deleted]` or `[1]`."""
    if not (text.startswith("[") and text.endswith("]")):
        return None
    with suppress(ValueError):
        return turns_of(parse_json(text))
    with suppress(ValueError, SyntaxError):
        if _PRINTED_LIST.fullmatch(text):
            return turns_of(map(ast.literal_eval, _STRING.findall(text)))
    return None
