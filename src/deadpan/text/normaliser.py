"""One normaliser for English and Arabic, and the key by which posts count as the same."""

import re
from functools import cache
from typing import Literal

from pydantic import BaseModel, ConfigDict

from deadpan.text.characters import simplify, unescape
from deadpan.text.ekphrasis import restore
from deadpan.text.emoji import spell_out
from deadpan.text.exports import unwrap
from deadpan.text.folding import expand_contractions, fold, unstretch
from deadpan.text.hashtags import MARKERS, split_hashtags
from deadpan.text.placeholders import why_not_a_post
from deadpan.text.references import drop_link_masks, drop_masks, mask_references
from deadpan.text.spelling import respell
from deadpan.text.tags import drop_tone_tags, find_tag

_MOST_PASSES = 8
_ECHO = re.compile(r"(..)\1")  # in every elongation, and quicker to look for
_ELONGATION = re.compile(r"(\D\D??)\1{3,}")
_SPACE_BEFORE_STOP = re.compile(r" (?=[.,!?،؟]{1,3}(?![\w.,!?،؟]))")  # but not in "a .5 lead"
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class Normaliser(BaseModel):
    """Removes what is noise, and keeps what carries sarcasm: capitals, punctuation, quotes and emoticons.

    `marker_hashtags` are removed without trace, in any case and however stretched.
    `fold` also removes what ekphrasis does, for a model that sees both raw and ekphrasis-prepared text.
    `drop_links` hides that a post had a link, which says more of its corpus than of its tone.
    `honour_tags` lets an author's `/s` decide the label when marking. The model never sees it either way.
    `rules` is the edition of the rules. What was stored under an earlier one keeps it, and so its scores.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    marker_hashtags: tuple[str, ...] = MARKERS
    fold: bool = False
    drop_links: bool = False
    honour_tags: bool = False
    rules: Literal[1, 2] = 2

    def __call__(self, text: str) -> str:
        """Empty for a text that is not a post."""
        return self._clean(text)[0]

    def why_empty(self, text: str) -> str:
        """Why nothing is left of a text, given that nothing is."""
        return self._clean(text)[1] or f"the text is empty{' after cleaning' if text.strip() else ''}"

    def tag_in(self, text: str) -> str | None:
        """The author's tag that decides a raw text's label, if tags are honoured."""
        if not self.honour_tags or self.rules == 1:
            return None
        return find_tag(mask_references(_single_spaced(simplify(unwrap(text)))))

    def _clean(self, text: str) -> tuple[str, str | None]:
        """The normalised text, or else none and the reason why it is not a post."""
        # One rule can uncover work for another, as in "&l\u200bt;user>". The limit keeps the time linear.
        for _ in range(_MOST_PASSES):
            before, text = text, self._plain(text)
            if self.rules == 2 and (reason := why_not_a_post(text)):  # before folding takes its brackets
                return "", reason
            text = self._reduced(text)
            if text == before:
                break
        return text, None

    def _plain(self, text: str) -> str:
        text = unwrap(text) if self.rules == 2 else unescape(text)
        text = simplify(spell_out(text))  # emoji first: their joiners are invisible characters
        if self.rules == 2:
            text = respell(text)
        return mask_references(restore(_single_spaced(text)))

    def _reduced(self, text: str) -> str:
        markers = self.marker_hashtags
        if self.drop_links:
            text = drop_link_masks(text)
        if self.rules == 2:
            text, markers = drop_tone_tags(text), _respelled(markers)
        text = split_hashtags(text, markers, lower=self.fold)
        if _ECHO.search(text):
            text = _ELONGATION.sub(r"\1\1\1", text)
        if self.fold:
            text = fold(text)
        return _SPACE_BEFORE_STOP.sub("", _single_spaced(text))


@cache
def _respelled(markers: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(respell, markers))


def _single_spaced(text: str) -> str:
    return (" ".join(text.split()) if "  " in text else text).strip()


def duplicate_key(normalised: str) -> str:
    """Equal for copies of a post that differ in case, spacing, punctuation, elongation, links or mentions.

    Numbers count, so normalise with `fold` to match raw posts with ekphrasis-prepared ones, which have none.
    """
    content = drop_masks(normalised)
    letters = _NOT_ALPHANUMERIC.sub("", unstretch(expand_contractions(content).casefold()))
    return letters or content.replace(" ", "") or normalised
