"""Arabic in Latin letters, which language-identification models have no class for."""

import re

_WORD = re.compile(r"[a-z0-9]+")
# Digits stand for the letters that Latin lacks: 3 for ع, 7 for ح, and so on.
_WITH_A_DIGIT = re.compile(r"[2357]?[a-z]+(?:[235679]+[a-z]+)+[2379]?|[2357][a-z]{2,}[2379]?|[a-z]{3,}7")
_ENGLISH_WITH_A_DIGIT = re.compile(
    r"""\d(?:nd|rd|th|[ap]m|h(?:ou)?rs?|min\w*|secs?|days?|w(?:ee)?ks?|y(?:ea)?rs?|months?|[kmgt]b|k[gm]|lbs?|ft|ish)
      | 2(?:ni\w+|m[or]\w*|gether) | \w\d\w\d?""",
    re.VERBOSE,
)
_COMMON = frozenset(
    """ana enta enti inta inti ehna ya el yalla wallah wallahi walla habibi habibti inshallah mesh mish msh
    shu sho kifak kifik keef leh lesh fein wain eh awi awy keda kda mafi mafish ktir kteer shukran mabrouk
    khalas bas shi hek wala ahla tamam khouya bzaf wach ezay ezayak akhi salam hala yani""".split()  # noqa: SIM905
)


def count_arabizi(text: str) -> int:
    """The distinct signs of it in a lower-case text. A digit in a word counts twice."""
    words = set(_WORD.findall(text))
    with_digits = [word for word in words if _WITH_A_DIGIT.fullmatch(word)]
    return len(words & _COMMON) + 2 * sum(not _ENGLISH_WITH_A_DIGIT.fullmatch(word) for word in with_digits)
