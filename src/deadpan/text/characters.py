"""One spelling for each character: entities, presentation forms, diacritics and what cannot be seen."""

import html.entities
import re
import unicodedata

# Stricter than `html.unescape`, which reads "this&notthat" as "this¬that". Feeds often escape twice.
ENTITY = re.compile(r"&(?:amp;|#38;)*(\w{2,8}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
_ARABIC_MARKS = r"\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed"
_TATWEEL, _VARIATION_SELECTORS = r"\u0640", r"\ufe00-\ufe0f"
_ORNAMENT = re.compile(f"[{_ARABIC_MARKS}{_TATWEEL}{_VARIATION_SELECTORS}]")
_PILE = re.compile(r"([^\w -~]{30})[^\w -~]+")


def unescape(text: str) -> str:
    return ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    return html.unescape(f"&{name};") if name[0] == "#" else html.entities.html5.get(f"{name};", f"&{name};")


def _compatible(character: str) -> str:
    """NFKC, but for where it would turn `2½` into twenty-one halves, or split a word at a lone accent."""
    if character == "\N{ACUTE ACCENT}":  # typed for an apostrophe
        return "'"
    plain = unicodedata.normalize("NFKC", character)
    is_lone_accent = plain[0] == " " and not _ORNAMENT.search(plain)
    return character if is_lone_accent or "\N{FRACTION SLASH}" in plain else plain.lstrip()


class _PlainForms(dict[int, str]):
    """A table for `str.translate` that fills as characters are met, so that importing costs nothing."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isspace():
            plain = " "
        elif unicodedata.category(character) in ("Cc", "Cf", "Cs"):  # control, bidi or zero-width, surrogate
            plain = ""
        else:
            plain = _compatible(character)
        self[code] = plain
        return plain


_PLAIN_FORMS = _PlainForms()


def simplify(text: str) -> str:
    """NFKC, less invisible characters and Arabic ornament."""
    if text.isprintable() and (text.isascii() or _is_plain(text)):
        return text
    text = text.translate(_PLAIN_FORMS)
    # Composing sorts each pile of combining marks in quadratic time, so piles are cut first.
    text = unicodedata.normalize("NFC", _PILE.sub(r"\1", text))
    return _ORNAMENT.sub("", text)  # last, since a hamza that composes with its letter is no ornament


def _is_plain(text: str) -> bool:
    return not _ORNAMENT.search(text) and unicodedata.is_normalized("NFKC", text)
