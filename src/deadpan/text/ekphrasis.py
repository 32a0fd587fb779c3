"""Reading text that ekphrasis has prepared, as in the LOANT authors' corpora."""

import re
from collections.abc import Sequence

from deadpan.text.references import LINK, MENTION
from deadpan.text.sampling import sample

# What a tag replaced is lost, so a short and ordinary example stands in for it.
STAND_INS = {
    "user": MENTION,
    "url": LINK,
    "email": "email",
    "number": "5",
    "date": "5",
    "phone": "5",
    "time": "5:00",
    "money": "$5",
    "percent": "5%",
    "happy": ":)",
    "laugh": ":D",
    "sad": ":(",
    "wink": ";)",
    "tong": ":P",
    "annoyed": ":/",
    "kiss": ":*",
    "surprise": ":O",
    "shocking": ":O",
    "devil": ">:)",
    "heart": "<3",
    "emphasis": "",
    "censored": "",
}
_STRUCTURAL_TAGS = ("hashtag", "allcaps", "repeated", "elongated")
TAGS = (*STAND_INS, *_STRUCTURAL_TAGS)

_STAND_IN = re.compile(f"<({'|'.join(STAND_INS)})>")
_STRETCHED = re.compile(r"(\S) <(?:repeated|elongated)>")
_CAPITALS = re.compile(r"<allcaps> ([^<>]*) </allcaps>")
_HASHTAG = re.compile(r"<hashtag> ([^<>]*) </hashtag>")
_STRUCTURE = re.compile(f"</?(?:{'|'.join(_STRUCTURAL_TAGS)})>")
_CLITIC = re.compile(r" (?<=\w )(['’]) (s|t|d|m|re|ve|ll)\b", re.I)


def is_ekphrasis(texts: Sequence[str]) -> bool:
    """Whether a raw data set looks prepared. Tags alone are no sign: many sets mask users and links."""
    texts = sample(texts)
    tagged = sum(bool(_STAND_IN.search(text) or _STRUCTURE.search(text)) for text in texts)
    capitalised = sum(text != text.lower() for text in texts)
    return capitalised <= 0.05 * len(texts) < tagged


def restore(text: str) -> str:
    """Put back, as nearly as the tags allow, what the author typed."""
    if ">" in text:
        text = _STRETCHED.sub(r"\1\1\1", text)
        text = _CAPITALS.sub(lambda span: span[1].upper(), text)
        text = _STAND_IN.sub(lambda tag: STAND_INS[tag[1]], text)
        text = _HASHTAG.sub(lambda span: "#" + "_".join(span[1].split()), text)
        text = _STRUCTURE.sub("", text)
    return _CLITIC.sub(r"\1\2", text) if " ' " in text or " ’ " in text else text
