"""Cutting a long text into passages, so that one sarcastic sentence is not drowned by the others."""

import re
import textwrap
from itertools import pairwise

MOST_CHARACTERS = 20_000  # about 3,500 words; the limit bounds the work for one text
_LONGEST_SENTENCE = 300
_SHORT = 40  # "Great." means little without what follows or precedes it
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?؟…])\s+|(?<=[.!?؟…][\"')])\s+")


def passages_of(text: str) -> tuple[list[str], bool]:
    """Each sentence and each pair of neighbours, and whether any sentence was split or left unread."""
    sentences = _BETWEEN_SENTENCES.split(text[:MOST_CHARACTERS])
    is_cut = len(text) > MOST_CHARACTERS or max(map(len, sentences)) > _LONGEST_SENTENCE
    pieces = [piece for sentence in sentences for piece in _pieces(sentence)]
    alone = [piece for piece in pieces if len(piece) > _SHORT]
    return list(dict.fromkeys([*alone, *map(" ".join, pairwise(pieces))])), is_cut


def _pieces(sentence: str) -> list[str]:
    """Many people write with no full stops."""
    return [sentence] if len(sentence) <= _LONGEST_SENTENCE else textwrap.wrap(sentence, 100)
