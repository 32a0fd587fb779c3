"""Where the words of a raw text lie, divided as the normaliser divides them."""

import re
import unicodedata

# The normaliser's own patterns, so that the two cannot disagree about where a link or an emoji ends.
from deadpan.text.characters import ENTITY, simplify, unescape
from deadpan.text.emoji import EMOJI_RUN, JOINER, spell_out
from deadpan.text.folding import FACE
from deadpan.text.hashtags import HASHTAG
from deadpan.text.references import ANY_LINK, MENTION_RUN
from deadpan.text.rewriting import Span
from deadpan.text.tags import TONE_TAG

_CHARACTER = re.compile(f"{ENTITY.pattern}|.", re.DOTALL)
_EKPHRASIS_TAG = re.compile(r"</?[a-z]+>")
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w-]+(?:\.\w+)+")
_EMOTICON = re.compile(rf"(?!\B\w)(?:{FACE})(?!\w)|[-^>]_+[-^<]")
_WORD = re.compile(rf"\w+(?:(?:[-'’*{JOINER}]|(?<=\d)[.,:/](?=\d))\w+)*%?")
_PUNCTUATION = re.compile(rf"[.!?؟]+|([^\s{JOINER}])\1*")
# Each takes its words from what those before it have left.
_KINDS = (EMOJI_RUN, _EKPHRASIS_TAG, ANY_LINK, MENTION_RUN, _ADDRESS, HASHTAG, _EMOTICON, _WORD, _PUNCTUATION)
_KINDS_WITH_TONE_TAGS = (*_KINDS[:3], TONE_TAG, *_KINDS[3:])  # after links, which may end in /s


def find_words(text: str, *, tone_tags: bool = False) -> list[Span]:
    """In order, and never overlapping. Links, hashtags, emoji and punctuation are words too.

    A run of mentions or of one emoji is one word: the normaliser shortens it, so no single part is missed.
    """
    plain, origins = _plain_with_origins(text)
    spans = []

    def take(word: re.Match[str]) -> str:
        # It ends where the next plain character starts, so it keeps its last diacritic or skin tone.
        spans.append(Span(origins[word.start()], origins[word.end()]))
        return "\n" * len(word[0])  # not spaces, which a run may cross

    for kind in _KINDS_WITH_TONE_TAGS if tone_tags else _KINDS:
        plain = kind.sub(take, plain)
    # A ligature such as U+FDFA spells several words, of which only the last has any length here.
    return sorted(span for span in spans if span.start < span.end)


def _plain_with_origins(text: str) -> tuple[str, list[int]]:
    """The text in plain characters, and the offset in `text` of each of them and of the end."""
    forms = [
        (character.start(), "".join(map(_plain, unescape(character[0]))))
        for character in _CHARACTER.finditer(text)
    ]
    origins = [start for start, form in forms for _ in form]
    return "".join(form for _, form in forms), [*origins, len(text)]


def _plain(character: str) -> str:
    """Nothing for what is invisible, or only adorns the character before it."""
    name = spell_out(character)
    if not name or unicodedata.category(character) in ("Mn", "Mc"):
        return ""
    return character if name != character or character == JOINER else simplify(character)
