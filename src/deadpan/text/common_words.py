"""A first guess at a text's language, from its script and its commonest words."""

import re
from collections.abc import Sequence
from typing import Literal

Language = Literal["English", "Arabic", "other"]

_ARABIC = re.compile(r"[\u0600-\u06ff\u0750-\u077f\u08a0-\u08ff\ufb50-\ufdff\ufe70-\ufefc]")
_LATIN = re.compile(r"[a-z\u00c0-\u024f\u1e00-\u1eff\uff41-\uff5a\U0001d400-\U0001d6a3]")
_ACCENT = re.compile(r"[\u00c0-\u024f\u1e00-\u1eff]")


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


ENGLISH = _words(
    """the to and of is it you my for that this be with at have just not are but what when was your all like
    get how they out we up if about its from day can love now one time people it's had has been will would
    there their she his who our by or very really good great thanks down off back more than
    some them then only never again"""
)
# Of French, Spanish, Portuguese, Italian, German, Dutch, Swedish, Polish, Turkish, Indonesian, Tagalog
# and Swahili.
_OTHER_LATIN = _words(
    """le les des est et une je pas que qui dans pour avec sur ce il vous nous du au mais encore un en de la
    el los las es y una por para con lo se su muy pero como del otro otra hoy mi qué
    não uma com mais muito os em eu isso você che di non per della sono questo anche più ancora è
    der und ist nicht ich das ein eine mit auf zu sie wieder schon auch den dem für sehr wie
    het een van niet ik dat voor zijn weer ook och att det är inte jag på som nie się jest że jak na
    bir ve bu için çok değil ama yine yang dan tidak ini itu saya aku lagi dengan
    ke ada sudah udah juga untuk banget ang ng mga sa ko ako ya wa kwa ni sana za"""
)
# Persian and Urdu. Their letters alone decide nothing, since Arabic dialects borrow them.
_OTHER_ARABIC_SCRIPT = _words(
    """است که را این از به با برای هم یک خیلی شد بود باز چه نیست ہے ہیں میں کی کے کا نہیں اور سے کو یہ پھر"""
)
NOT_ARABIC_LETTER = re.compile("[پچژگکیےںہھٹڈڑ]")


def guess_language(words: Sequence[str]) -> Language | None:
    """Of lower-case words. Only clear evidence makes "other", so a few in Latin letters pass for English."""
    if not (letters := "".join(words)):
        return None
    arabic, latin = len(_ARABIC.findall(letters)), len(_LATIN.findall(letters))
    if 2 * (arabic + latin) < len(letters):
        return "other"
    distinct = set(words)
    if arabic > latin:
        borrowed = len(NOT_ARABIC_LETTER.findall(letters))
        return "other" if borrowed >= 2 and distinct & _OTHER_ARABIC_SCRIPT else "Arabic"
    # English borrows words with accents, such as "café", so each common word of its own outweighs two.
    foreign = sum(word in _OTHER_LATIN or bool(_ACCENT.search(word)) for word in distinct)
    return "other" if foreign > max(1, 2 * len(distinct & ENGLISH)) else "English"
