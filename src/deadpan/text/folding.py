"""Taking from raw text what ekphrasis takes, so that a model cannot tell two corpora apart by format."""

import re
from functools import lru_cache

from deadpan.text.ekphrasis import STAND_INS
from deadpan.text.references import MENTION

_EMOTICONS = {
    "happy": ":) :-) :)) :-)) :))) :] =) =] (:",
    "laugh": ":D :-D =D xD XD",
    "sad": ":( :-( :(( :((( :'( :[ =( ):",
    "wink": ";) ;-) ;)) ;D",
    "tong": ":P :p :-P :-p",
    "annoyed": ":/ :-/ :\\ :| :S =/",
    "kiss": ":* :-*",
    "surprise": ":O :o :-O :-o",
    "devil": ">:) >:-)",
    "heart": "<3 <33 <333",
}
_FACES = {face: STAND_INS[tag] for tag, faces in _EMOTICONS.items() for face in faces.split()}
FACE = "|".join(map(re.escape, sorted(_FACES, key=len, reverse=True)))
_AMOUNT = r"\d+(?:[.,]\d+)*"

# A group named after a tag becomes that tag's stand-in. What matches no branch is dropped.
_TOKEN = re.compile(
    rf"""(?P<face>(?:{FACE})(?!\w))
      | (?P<time>\d\d?:\d\d(?::\d\d)?(?i:[ap]m\b)? | \d{{1,4}}(?i:[ap]m))
      | (?P<money>[$£€]{_AMOUNT}(?i:[km]\b)? | {_AMOUNT}[$£€])
      | (?P<percent>{_AMOUNT}%)
      | (?P<number>{_AMOUNT})
      | (?P<email>[^\W_]+@\w+(?:\.\w+)+)
      | (?P<word>(?:{MENTION}|[^\W_]+(?:\*+[^\W_]+)*)(?:'(?i:[sd])\b)?)
      | [.,!?\#] | [^\0-\x7f‘“”–—]""",
    re.VERBOSE,
)
_NUMBER, _TIME = STAND_INS["number"], STAND_INS["time"]
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t?ember|ober)?"
_FIGURE = rf"{_NUMBER}(?!\S)"
_DATE_OR_FIGURES = re.compile(
    rf"(?<!\S)(?:{_MONTH} {_FIGURE}(?: (?:st|nd|rd|th)\b)?(?: , {_FIGURE})?|{_FIGURE})(?: {_FIGURE})*"
)
_HALF_OF_DAY = re.compile(rf"{_TIME} [ap]m(?!\S)")
_STOPS = re.compile(r"[.!?](?: [.!?])+")
_STRETCH = re.compile(r"([^\W\d])\1\1+")

_IN_FULL = {
    "can't": "can not",
    "won't": "will not",
    "ain't": "aint",
    "let's": "let us",
    "y'all": "you all",
    "n't": " not",
    "'m": " am",
    "'re": " are",
    "'ve": " have",
    "'ll": " will",
}
_CONTRACTION = re.compile(rf"(?a:{'|'.join(_IN_FULL)})\b", re.I)
_LONGEST_CACHED = 40


def fold(text: str) -> str:
    """Tokens with a space between each two, punctuation included."""
    chunks = (
        _fold_cached(chunk) if len(chunk) <= _LONGEST_CACHED else _fold(chunk) for chunk in text.split()
    )
    text = " ".join(filter(None, chunks))
    if _NUMBER in text:
        text = _HALF_OF_DAY.sub(_TIME, _DATE_OR_FIGURES.sub(_NUMBER, text))
    return _STOPS.sub(_fold_stops, text)


def expand_contractions(text: str) -> str:
    text = text.replace("’", "'").replace("&", " and ")
    return _CONTRACTION.sub(_in_full, text) if "'" in text else text


def unstretch(text: str) -> str:
    return _STRETCH.sub(r"\1", text)


def _in_full(contraction: re.Match[str]) -> str:
    words = _IN_FULL[contraction[0].lower()]
    return words.upper() if contraction[0].isupper() else words


def _fold(chunk: str) -> str:
    return " ".join(map(_fold_token, _TOKEN.finditer(expand_contractions(chunk))))


_fold_cached = lru_cache(maxsize=2**16)(_fold)


def _fold_token(token: re.Match[str]) -> str:
    match token.lastgroup:
        case "word":
            return _fold_word(token[0].replace("*", ""))
        case "face":
            return _FACES[token[0]]
        case None:
            return token[0]
        case tag:
            return STAND_INS[tag]


def _fold_word(word: str) -> str:
    stem, apostrophe, clitic = word.partition("'")
    if _STRETCH.search(stem):  # ekphrasis says that a word was stretched, but not where
        stem = unstretch(stem)
        stem += 2 * stem[-1]
    shouted = len(stem) > 2 and stem.isupper() and stem.isalpha()
    return (stem if shouted else stem.lower()) + apostrophe + clitic.lower()


def _fold_stops(stops: re.Match[str]) -> str:
    marks = "".join(mark for mark in "?!" if mark in stops[0]) or "."
    return marks if marks == "?!" else 3 * marks
