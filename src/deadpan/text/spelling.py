"""One spelling for what keyboards and autocorrection give in several."""

import re

_SPELLINGS = {
    "'": "‘’‚‛ʼ′",
    '"': "“”„‟«»",
    "-": "‐‒–—―−",
    ",": "،٬",
    ".": "٫۔",
    ";": "؛",
    "?": "؟",
    "%": "٪",
    # Writers drop hamza and dots freely, and a Persian keyboard has one letter for yeh and alef maksura.
    "ا": "أإآٱ",
    "و": "ؤ",
    "ي": "ىئیې",
    "ك": "کڪ",
    "ه": "ةۀہۃھە",
    **{str(digit): chr(0x660 + digit) + chr(0x6F0 + digit) for digit in range(10)},
}
_TABLE = str.maketrans({variant: usual for usual, variants in _SPELLINGS.items() for variant in variants})
_DASHES = re.compile("--+")
_BACKTICK = re.compile(r"(?<=\w)`(?=\w)")


def respell(text: str) -> str:
    if not text.isascii():
        text = text.translate(_TABLE)
    if "`" in text:
        text = _BACKTICK.sub("'", text)
    return _DASHES.sub("-", text)
