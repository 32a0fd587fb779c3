"""Characters that an export spelled out as escapes, or decoded with the wrong encoding."""

import re

from deadpan.text.characters import ENTITY, unescape
from deadpan.text.rewriting import rule

_HEX = "[0-9a-fA-F]"
_SLASHES = r"(?<!\\)\\++"  # each further export doubles them

# A lead byte of UTF-8 with a continuation byte, as Western and Arabic Windows show them; or a C1 control.
_GARBLE = r"[\x80-\x9f]|[\xc2-\xff][^\0-\x7f]|[طظ][^\0-\x7f\u0621-\u0652]|[آأ][\xa0-\xbf]|\u064b[ں\x9d]"
_IN_WORD = r"[^ \t\r\n]"  # not \S, since U+0085 and U+00A0 stand for bytes here
_CUT_QUOTE = re.compile(r"â€(?:\ufffd|(?![^\0-\x7f]))")  # Windows-1252 lacks the last byte of a closing quote
_LONGEST_WORD = 500  # characters. ftfy is slow over a page without a space.
_EXPECTED = re.compile(
    r"[\xa0-\u017f\u0300-\u036f\u060c-\u06ff\u2000-\u2bff\ue000-\U0010ffff]|[^\0-\x7f].*[^\0-\x7f]"
)


def _decode_again(word: re.Match[str]) -> str:
    import ftfy  # here, because few texts need it. It also registers the sloppy codecs.

    garbled = _CUT_QUOTE.sub("â€\x9d", word[0])
    # ftfy does not know Arabic Windows, and passes over short words, so the clear cases come first.
    for encoding in ("sloppy-windows-1252", "latin-1", "cp1256"):
        try:
            decoded = garbled.encode(encoding).decode()
        except UnicodeError:
            continue
        if _EXPECTED.search(decoded):  # "CAFÉ…" decodes too, to a phonetic sign
            return decoded
    return ftfy.fix_encoding(garbled) if len(garbled) <= _LONGEST_WORD else garbled


def _from_bytes(escapes: re.Match[str]) -> str:
    data = bytes.fromhex(re.sub(r"\\+x", "", escapes[0]))
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


def _from_code(escape: re.Match[str]) -> str:
    codes = [int(code, 16) for code in escape.groups() if code]
    halves = "".join(chr(code) for code in codes if code <= 0x10FFFF)
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _from_letter(escape: re.Match[str]) -> str:
    return {"n": "\n", "r": "\n", "t": "\t"}.get(escape["letter"], escape["letter"])


ENCODING_RULES = (
    rule(  # Python's printed bytes
        r"""\A\s*+b(?P<quote>['"]) (?P<kept>(?:\\.|(?!(?P=quote))[^\\])*+) (?P=quote)\s*\Z""",
        sign=r"\A\s*b['\"]",
    ),
    rule(rf"(?:{_SLASHES}x{_HEX}{{2}})+", _from_bytes, sign=r"\\x"),
    rule(
        rf"""{_SLASHES}u([dD][89abAB]{_HEX}{{2}}) \\+u([dD][c-fC-F]{_HEX}{{2}})
           | {_SLASHES}(?:u({_HEX}{{4}}) | U(00{_HEX}{{6}}))
           | <U\+({_HEX}{{4,8}})>  # as R prints it
           | _x(000[9AD])_  # as Excel stores it
        """,
        _from_code,
        sign=r"\\[uU]|<U\+|_x000",
    ),
    rule(
        rf"""(?P<kept>(?<![\w:;])[A-Za-z]:\\(?![nr](?![a-z]))\S+)  # a Windows path, as in C:\new
           | {_SLASHES}(?P<letter>[nrt"'/*\[\]\#>~] | _(?!\())     # but not a shrug's arm
        """,
        _from_letter,
        sign=r"\\",
    ),
    rule(r"(?P<kept>\\)\\+", sign=r"\\\\"),
    rule(ENTITY.pattern.replace("#", r"\#"), lambda entity: unescape(entity[0]), sign="&"),
    rule(rf"(?<!{_IN_WORD})(?={_IN_WORD}*?(?:{_GARBLE})){_IN_WORD}+", _decode_again, sign=_GARBLE),
)
