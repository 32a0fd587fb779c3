"""Links and mentions. That a post has one matters; where it points does not."""

import re
from functools import partial

# The forms that the Twitter RoBERTa encoders were trained on.
LINK, MENTION = "http", "@user"

ANY_LINK = re.compile(
    r"""(?:https?://t\.co|\bpic\.twitter\.com)/     # a short link has a known alphabet, so its end is clear
            (?:(?!https?:|pic\.)[a-z0-9])++(?![/=]|\?\w)
      | (?:https?://|\bwww\.(?=\w)|\bpic\.twitter\.com/)(?:[^\s<>"|]*[\w/=])?""",
    re.IGNORECASE | re.VERBOSE,
)
# Arabic is often typed hard against a Latin handle, and is no part of it.
_NAME_LETTER = r"[^\W\u0600-\u06ff]"
NAME = rf"(?:{_NAME_LETTER}+|\w+)"
MENTION_RUN = re.compile(rf"@(?<!{_NAME_LETTER}@){NAME}(?: ?@{NAME})*")  # not an e-mail address's @
_LINK_MASK = re.compile(rf"\b{LINK}\b")
_MASKS = re.compile(rf"{MENTION}\b|{_LINK_MASK.pattern}")


def mask_references(text: str) -> str:
    if "/" in text or "www." in text.lower():
        text = ANY_LINK.sub(partial(_as_word, LINK), text)
    return MENTION_RUN.sub(partial(_as_word, MENTION), text) if "@" in text else text


def _as_word(mask: str, found: re.Match[str]) -> str:
    text, (start, end) = found.string, found.span()
    return " " * text[start - 1 : start].isalnum() + mask + " " * text[end : end + 1].isalnum()


def drop_link_masks(text: str) -> str:
    return _LINK_MASK.sub("", text) if LINK in text else text


def drop_masks(text: str) -> str:
    return _MASKS.sub("", text)
