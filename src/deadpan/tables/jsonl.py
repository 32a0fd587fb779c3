"""JSON Lines: one object a line, whose keys are the columns."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping

from deadpan.errors import DeadpanError
from deadpan.tables.decoding import Lines
from deadpan.tables.table import MAX_COLUMNS, ExtendedTable, Row, Survey, Table, cell_text

MAX_NESTING = 100


def read_jsonl(lines: Lines) -> Table:
    table = records_table(lines.name, lambda: _records(lines))
    if not table.total:
        raise DeadpanError(
            f'{lines.name} is empty. It needs one object a line, such as {{"text": "Great."}}.'
        )
    return table


def records_table(name: str, records: Callable[[], Iterable[tuple[int, Mapping[str, object]]]]) -> Table:
    """Reads the numbered `records` through once, for their keys."""
    columns: dict[str, None] = {}

    def items() -> Iterator[Iterable[tuple[str, object]]]:
        for number, record in records():
            columns.update(dict.fromkeys(record))
            if len(columns) > MAX_COLUMNS:
                raise DeadpanError(
                    f"{name}, line {number}: past the limit of {MAX_COLUMNS:,} different keys. "
                    "Keep only the keys that you need."
                )
            yield record.items()

    def rows() -> Iterator[Row]:
        for number, record in records():
            yield Row(number, [record.get(key) for key in columns])

    survey = Survey(items())
    return Table(
        name,
        tuple(columns),
        rows(),
        reread=rows,
        total=survey.total,
        types=tuple(map(survey.type_of, columns)),
    )


def jsonl_text(table: ExtendedTable) -> Iterator[str]:
    return map("".join, json_records(table))


def json_records(table: ExtendedTable) -> Iterator[list[str]]:
    """A line for each row, a chunk at a time."""
    keys = table.unique_columns()
    for chunk in table.joined_chunks():
        yield [json_line(dict(zip(keys, row.cells, strict=True))) for row in chunk]


def json_line(record: object) -> str:
    line = json.dumps(_without_nan(record), ensure_ascii=False, default=cell_text)
    # Half an emoji cannot be encoded, so it goes out as the escape that it came in as.
    return line.encode(errors="backslashreplace").decode() + "\n"


def is_json_object(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False


def _records(lines: Lines) -> Iterator[tuple[int, dict[str, object]]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                if not isinstance(record := parse_json(line), dict):
                    raise ValueError("not an object")
            except ValueError as error:
                reason = error.msg if isinstance(error, json.JSONDecodeError) else error
                raise DeadpanError(
                    f"{lines.name}, line {number}: cannot read {line.strip()[:40]!r} ({reason}). "
                    'Each line must be one whole JSON object, such as {"text": "Great."}. '
                    "If the file is one JSON document, name it .json."
                ) from None
            yield number, record


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(repeated, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {repeated[:40]!r} is repeated; rename or remove one")
    return record


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def parse_json(text: str) -> object:
    """Raises a ValueError for a repeated key or deep nesting too."""
    too_deep = f"nested past the limit of {MAX_NESTING} levels"
    try:
        value = _DECODER.decode(text)
    except RecursionError:
        raise ValueError(too_deep) from None
    if text.count("{") + text.count("[") > MAX_NESTING and _deeper_than(value, MAX_NESTING):
        raise ValueError(too_deep)
    return value


def _deeper_than(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper_than(child, levels - 1) for child in children)


def _without_nan(value: object) -> object:
    """Python would write NaN and Infinity, which other JSON readers refuse."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
