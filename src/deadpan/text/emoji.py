"""Emoji as English words, since most encoders' vocabularies read every emoji as the same unknown token."""

import re
from functools import cache

JOINER = "\u200d"
_PICTURE = r"[©®\u203c\u2049\u2122-\u2b55\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
_ANY = re.compile(rf"{_PICTURE[:-1]}\u20e3]")
_STYLE = re.compile(r"[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]")  # text or picture, and skin tone
# ekphrasis puts spaces between the parts of one emoji.
EMOJI_RUN = re.compile(
    rf"""(?P<emoji>
        [\U0001f1e6-\U0001f1ff]\ ?[\U0001f1e6-\U0001f1ff]   # a country's flag
      | \U0001f3f4[\U000e0020-\U000e007f]+                  # a region's flag
      | [#*0-9]\u20e3                                       # a keycap
      | {_PICTURE}(?:\ *{JOINER}\ *{_PICTURE})*
    )(?P<again>\ *(?P=emoji)(?!{JOINER}))*""",
    re.VERBOSE,
)


def spell_out(text: str) -> str:
    """A run of one emoji is named twice at most: the emphasis shows, and the text keeps its tokens."""
    if text.isascii() or not _ANY.search(text):
        return text
    return EMOJI_RUN.sub(_words, _STYLE.sub("", text))


def _words(run: re.Match[str]) -> str:
    names, emoji = _names(), run["emoji"].replace(" ", "")
    parts = [emoji] if emoji in names else emoji.split(JOINER)
    if not any(part in names for part in parts):
        return run[0]
    name = " ".join(names.get(part, part) for part in parts)
    return f" {name} {name} " if run["again"] else f" {name} "


@cache
def _names() -> dict[str, str]:
    from emoji import EMOJI_DATA  # here, because it parses its table on import

    return {
        emoji.replace("\ufe0f", ""): facts["en"].strip(":").replace("_", " ").lower()
        for emoji, facts in EMOJI_DATA.items()
    }
