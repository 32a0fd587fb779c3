"""Hashtags become words, and those that give the label away vanish."""

import re
from functools import cache

# Corpora were collected by searching for these, so a model that sees them learns nothing else.
MARKERS = (
    *("sarcasm", "sarcastic", "sarcastically", "sarcastictweet", "sarcasmtweet", "sarcasticfont"),
    *("irony", "ironic", "ironically", "not", "yeahright"),
    *("سخرية", "السخرية", "ساخر", "تهكم", "مسخرة", "المسخرة", "استهزاء"),
)

HASHTAG = re.compile(r"#(?<!##)#*(\w+)")
_BETWEEN_WORDS = re.compile(r"_|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\d)(?=\D)|(?<=\D)(?=\d)")
_REPEATS = re.compile(r"(.)\1+")
_VARIANTS = str.maketrans("أإآةہى", "اااههي", "#_ ")  # letters that Arabic writers swap freely

# A marker first becomes NUL, which cleaning has taken out of the text. It then leaves with what it needed.
GAP = "\0"
_GAPS = re.compile(r" ?\0(?: ?[,،/]? ?\0)*")
_TRACE = re.compile(
    r"""\ ?[(\[]\0\ ?[)\]]                             # brackets of its own
      | (?:^|\ )["'*“«]\0["'*”»]                       # quotes of its own
      | ^\0\ ?[-–—:|](?!\S)                            # what joined it to the text after it
      | (?:[,،]|\ [-–—:|]|(?<=\w\w):)\0(?=[\ .!?؟]*$)  # or to the text before it
      | (?:^|(?<=[.,!?،؟]))\0(?:\ ?[.,!?،؟])*          # punctuation of its own
      | (?<=[(\[“«])\0\ ?                              # the space after it, where it opened a phrase
      | \0""",
    re.VERBOSE,
)


def split_hashtags(text: str, markers: tuple[str, ...], *, lower: bool) -> str:
    """`#MondayBlues` → `# Monday Blues`. The space keeps `#NotAgain` from turning into the marker `#Not`."""
    if "#" not in text:
        return text

    def words(hashtag: re.Match[str]) -> str:
        if is_marker(hashtag[1], markers):
            return GAP
        split = _BETWEEN_WORDS.sub(" ", hashtag[1])
        return f" # {split.lower() if lower else split}"

    return close_gaps(HASHTAG.sub(words, text))


def is_marker(hashtag: str, markers: tuple[str, ...]) -> bool:
    return _spelling(hashtag) in _spellings(markers)


def close_gaps(text: str) -> str:
    return _TRACE.sub("", _GAPS.sub(GAP, text)) if GAP in text else text


def _spelling(hashtag: str) -> str:
    """The same for `not`, `NOT` and `Nooot`."""
    return _REPEATS.sub(lambda run: run[1], hashtag.casefold().translate(_VARIANTS))


@cache
def _spellings(markers: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(_spelling, markers))
