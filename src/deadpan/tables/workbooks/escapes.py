"""XLSX can spell any UTF-16 code unit as `_x000D_`, and must spell those that XML cannot carry."""

import re

from deadpan.tables.table import whole_characters

_CONTROL = "\x00-\x08\x0b-\x1f\ufffe\uffff"
# An underscore is spelt too, where it would otherwise open an escape.
_NEEDS_ESCAPE = re.compile(f"[{_CONTROL}]|_(?=x[0-9A-Fa-f]{{4}}[_{_CONTROL}])")
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")


def escape(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", whole_characters(text))


def unescape(text: str) -> str:
    if "_x" not in text:
        return text
    return whole_characters(_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text))
