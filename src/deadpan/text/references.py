"""Links and mentions. That a post has one matters; where it points does not."""

import re

# The forms that the Twitter RoBERTa encoders were trained on.
LINK, MENTION = "http", "@user"

_LINK = re.compile(r"""(?:https?://|\bwww\.(?=\w)|\bpic\.twitter\.com/)(?:[^\s<>"|]*[\w/=])?""", re.I)
_MENTIONS = re.compile(r"@(?<!\w@)\w+(?: ?@\w+)*")  # after a letter, the @ is an e-mail address's
_MASKS = re.compile(rf"{MENTION}\b|\b{LINK}\b")


def mask_references(text: str) -> str:
    if "/" in text or "www." in text.lower():
        text = _LINK.sub(_link, text)
    return _MENTIONS.sub(MENTION, text) if "@" in text else text


def _link(link: re.Match[str]) -> str:
    glued = link.start() > 0 and link.string[link.start() - 1].isalnum()
    return f" {LINK}" if glued else LINK


def drop_masks(text: str) -> str:
    return _MASKS.sub("", text)
