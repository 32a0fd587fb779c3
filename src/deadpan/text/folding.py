"""Taking from raw text what ekphrasis takes, so that a model cannot tell two corpora apart by format."""

import re

from deadpan.text.ekphrasis import STAND_INS
from deadpan.text.references import MENTION

_EMOTICONS = {
    "happy": ":) :-) :)) :-)) :))) :] =) =] (:",
    "laugh": ":D :-D =D xD XD",
    "sad": ":( :-( :(( :((( :'( :[ =(",
    "wink": ";) ;-) ;)) ;D",
    "tong": ":P :p :-P :-p ;P ;p",
    "annoyed": ":/ :-/ :\\ :| :S =/",
    "kiss": ":* :-*",
    "surprise": ":O :o :-O :-o",
}
_FACES = {face: STAND_INS[tag] for tag, faces in _EMOTICONS.items() for face in faces.split()}
_FACE = "|".join(map(re.escape, sorted(_FACES, key=len, reverse=True)))
_AMOUNT = r"\d+(?:[.,]\d+)*"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t?ember|ober)?"

# Whatever matches no branch is punctuation that ekphrasis drops. A group named after a tag becomes its stand-in.
_TOKEN = re.compile(
    rf"""(?P<face>(?:{_FACE})(?!\w))
      | (?P<date>{_MONTH}\ \d\d?(?:st|nd|rd|th)?(?:,?\ \d{{4}})?\b(?!:\d) | \d\d?/\d\d?/\d{{2,4}}\b)
      | (?P<time>\d\d?:\d\d(?::\d\d)?(?:\ ?[apAP][mM]\b)? | \d\d?[apAP][mM])
      | (?P<money>[$£€]{_AMOUNT}(?:[kKmM]\b)? | {_AMOUNT}[$£€])
      | (?P<percent>{_AMOUNT}%)
      | (?P<number>{_AMOUNT}(?:[-/]{_AMOUNT})*)
      | (?P<email>[^\W_]+@\w+(?:\.\w+)+)
      | (?P<word>[^\W_]+(?:\*+[^\W_]+)*(?:'(?i:s|t|d|m|re|ve|ll)\b)?)
      | (?P<stops>[.!?](?:\ ?[.!?])*)
      | {MENTION} | \#(?=\ ) | , | [^\0-\x7f‘“”–—]""",
    re.VERBOSE,
)
_STRETCH = re.compile(r"([^\W\d])\1\1+")
_CONTRACTION = re.compile(r"\b(?:can't|won't|let's|y'all)\b|n't\b|'(?:m|re|ve|ll)\b", re.I)
_IN_FULL = {
    "can't": "can not",
    "won't": "will not",
    "let's": "let us",
    "y'all": "you all",
    "n't": " not",
    "'m": " am",
    "'re": " are",
    "'ve": " have",
    "'ll": " will",
}


def fold(text: str) -> str:
    """Tokens with a space between each two, punctuation included."""
    return " ".join(map(_fold_token, _TOKEN.finditer(expand_contractions(text))))


def expand_contractions(text: str) -> str:
    text = text.replace("’", "'").replace("&", " and ")
    return _CONTRACTION.sub(_in_full, text) if "'" in text else text


def _in_full(contraction: re.Match[str]) -> str:
    return _IN_FULL.get(contraction[0].lower(), contraction[0])


def unstretch(text: str) -> str:
    return _STRETCH.sub(r"\1", text)


def _fold_token(token: re.Match[str]) -> str:
    match token.lastgroup:
        case "word":
            return _fold_word(token[0].replace("*", ""))
        case "stops":
            return _fold_stops(token[0])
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


def _fold_stops(stops: str) -> str:
    if len(stops) == 1:
        return stops
    marks = "".join(mark for mark in "?!" if mark in stops) or "."
    return marks if marks == "?!" else 3 * marks
