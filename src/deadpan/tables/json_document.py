"""JSON: one document, with a list of records somewhere in it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from deadpan.errors import DeadpanError
from deadpan.tables.columns import TEXT_KEYS, NoTexts, listed, name_key
from deadpan.tables.decoding import Lines
from deadpan.tables.jsonl import json_records, parse_json, read_jsonl, records_table
from deadpan.tables.layout import Layout
from deadpan.tables.table import ExtendedTable, Table

MAX_DOCUMENT_CHARACTERS = 200_000_000

Records = Sequence[Mapping[str, object]]


def read_json(lines: Lines, layout: Layout) -> Table:
    name, text = lines.name, lines.whole(MAX_DOCUMENT_CHARACTERS)
    try:
        document = parse_json(text if text.strip() else "[]")
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and text[error.pos] == "{":  # Many tools give JSON Lines this extension.
            return read_jsonl(lines)
        raise DeadpanError(
            f"{name}, line {error.lineno}, column {error.colno}: not JSON ({error.msg}). Export it again."
        ) from None
    except ValueError as error:
        raise DeadpanError(f"{name} cannot be read: {error}.") from None

    wanted = TEXT_KEYS | {name_key(column) for column in layout.expected}
    lists = dict(_lists(name, document, wanted))
    if not lists and isinstance(document, dict) and wanted & set(map(name_key, document)):
        lists = {"$": [document]}
    path = _choose(name, lists, layout)
    others = [other for other in lists if other != path]
    return replace(
        records_table(name, lambda: enumerate(lists[path], 1)),
        is_whole_file=isinstance(document, list),
        doubts=(f"The list {path!r} is read, and not {listed(others)}.",) if others else (),
    )


def json_text(table: ExtendedTable) -> Iterator[str]:
    yield "["
    separator = "\n"
    for records in json_records(table):
        if records:
            yield separator + ",\n".join(record.rstrip("\n") for record in records)
            separator = ",\n"
    yield "\n]\n"


def _lists(
    name: str, value: object, wanted: frozenset[str], path: str = "$"
) -> Iterator[tuple[str, Records]]:
    """Whatever could be the table, by its path. Lists inside a record are its cells, and are not searched."""
    if isinstance(value, list):
        if records := _records(name, value, path):
            yield path, records
    elif isinstance(value, dict):
        if wanted & set(map(name_key, value)) and (records := _from_columns(value)):
            yield path, records
            return
        for key, child in value.items():
            if isinstance(child, dict) or (isinstance(child, list) and _holds_records(key, child, wanted)):
                yield from _lists(name, child, wanted, f"{path}.{key}")


def _holds_records(key: str, items: list[object], wanted: frozenset[str]) -> bool:
    return name_key(key) in wanted or any(isinstance(item, dict) for item in items)


def _records(name: str, items: list[Any], path: str) -> Records:
    """Objects as they are, and strings as texts."""
    if not any(isinstance(item, dict) for item in items):
        return [{"text": item} for item in items] if any(isinstance(item, str) for item in items) else []
    for number, item in enumerate(items, 1):
        if not isinstance(item, dict | None):
            raise DeadpanError(f"{name}: item {number} of the list {path} is not an object. Make it one.")
    return [item or {} for item in items]


def _from_columns(value: dict[str, object]) -> Records:
    """A table by columns, each a list or, as pandas writes them, an object with the same keys."""
    columns = [dict(enumerate(each)) if isinstance(each, list) else each for each in value.values()]
    indexed = [column for column in columns if isinstance(column, dict)]
    if len(indexed) < len(columns) or any(column.keys() != indexed[0].keys() for column in indexed):
        return []
    if all(isinstance(cell, dict | list) for column in indexed for cell in column.values()):
        return []  # lists of records, such as {"comments": [...], "users": [...]}
    return [dict(zip(value, (column[row] for column in indexed), strict=True)) for row in indexed[0]]


def _choose(name: str, lists: Mapping[str, Records], layout: Layout) -> str:
    if not lists:
        raise NoTexts(f'{name} holds no list of records. It needs one, such as [{{"text": "Great."}}].')
    keys = {path: set(map(name_key, set().union(*records))) for path, records in lists.items()}
    given = [path for path in lists if keys[path] & set(map(name_key, layout.expected))]
    likely = given or [path for path in lists if keys[path] & TEXT_KEYS]
    chosen, *rivals = likely or lists
    if rivals:
        raise (DeadpanError if likely else NoTexts)(
            f"{name}: the texts could be in any of the lists {listed([chosen, *rivals])}. Keep one, or give "
            "--text-column a key that only one of them has."
        )
    return chosen
