"""The tags by which authors say that they are being sarcastic."""

import re

from deadpan.text.hashtags import GAP, HASHTAG, close_gaps, is_marker
from deadpan.text.spelling import respell

# Not #not, #irony or #مسخرة, which often mark a plain denial, a coincidence or a farce.
_CLEAR_HASHTAGS = (
    *("sarcasm", "sarcastic", "sarcastictweet", "sarcasmtweet", "sarcasticfont"),
    *("سخرية", "السخرية", "ساخر", "تهكم"),
)
# Never hard against a word, as in "km/s". A lone "</s>" is more often a language model's end of text.
TONE_TAG = re.compile(
    r"""(?:(?<![\w/\\<:~])\^?[/\\](?:s|sarc|sarcasm|sarcastic)(?![\w/\\=>'-]|\.\w)
         | [<\[]/?sarc(?:asm)?[>\]])""",
    re.IGNORECASE | re.VERBOSE,
)
_NEARBY = 40  # characters
_UNIT_OR_COMMAND = re.compile(
    r"(?:\d ?(?:[kmgt]i?b(?:it)?|k?m|ft)|\b(?:dir|del|rd|rmdir|xcopy|shutdown)(?: /\w)*) \Z", re.IGNORECASE
)
# Around a tag that is spoken of: "you forgot the /s", "#sarcasm is my first language".
_LEADS_TO_A_NOUN = re.compile(
    r"""\b(?:an?|the|my|your|his|their|no|not|of|without|understands?|(?:hash)?tag|means?|adds?|needs?|forgot
          |uses?|using|(?:n't|not)\ get|بدون|بلا|ليست?|مش|من|عن)\ ["']?\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_FOLLOWS_A_NOUN = re.compile(
    r"""["']?\ (?:is|isn't|was|means?|stands|tags?|detection|هي|هو)\b
      | (?<!/s)\ (?:and|or|in|on|at|من|في)\b""",
    re.IGNORECASE | re.VERBOSE,
)


def drop_tone_tags(text: str) -> str:
    """`/s` and its like leave no more trace than a marker hashtag."""
    if "/" not in text and "\\" not in text and "sarc" not in text.lower():
        return text
    return close_gaps(TONE_TAG.sub(lambda tag: tag[0] if _is_look_alike(tag) else GAP, text))


def find_tag(text: str) -> str | None:
    """The first tag that leaves no doubt, in a text of plain characters whose links are masked."""
    tags = [tag for tag in TONE_TAG.finditer(text) if not _is_look_alike(tag)]
    tags += [tag for tag in HASHTAG.finditer(text) if is_marker(respell(tag[1]), _CLEAR_HASHTAGS)]
    meant = (tag[0] for tag in sorted(tags, key=re.Match.start) if not _is_spoken_of(tag))
    return next(meant, None)


def _is_look_alike(tag: re.Match[str]) -> bool:
    return bool(_UNIT_OR_COMMAND.search(_before(tag)))


def _is_spoken_of(tag: re.Match[str]) -> bool:
    before = _before(tag).replace("’", "'")
    return bool(_LEADS_TO_A_NOUN.search(before) or _FOLLOWS_A_NOUN.match(tag.string, tag.end()))


def _before(tag: re.Match[str]) -> str:
    return tag.string[max(0, tag.start() - _NEARBY) : tag.start()]
