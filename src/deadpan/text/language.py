"""Which script a data set is written in, to choose an encoder for it."""

import re
from collections.abc import Sequence

from deadpan.text.characters import unescape
from deadpan.text.ekphrasis import restore
from deadpan.text.references import drop_masks, mask_references
from deadpan.text.sampling import sample

_LETTER = re.compile(r"[^\W\d_]")
_ARABIC = re.compile(r"[\u0600-\u06ff\u0750-\u077f\u08a0-\u08ff\ufb50-\ufdff\ufe70-\ufefc]")


def arabic_share(texts: Sequence[str]) -> float:
    """The share of raw texts whose letters are mostly Arabic, leaving links and mentions aside."""
    texts = sample(texts)
    return sum(map(_is_arabic, texts)) / len(texts) if texts else 0.0


def _is_arabic(text: str) -> bool:
    letters = "".join(_LETTER.findall(drop_masks(mask_references(restore(unescape(text))))))
    return 2 * len(_ARABIC.findall(letters)) > len(letters)
