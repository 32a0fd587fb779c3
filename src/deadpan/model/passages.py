"""One answer for a text that was read both whole and in passages."""

from collections.abc import Sequence

import numpy as np

from deadpan.arrays import Floats
from deadpan.text.tokens import Tokens


def readings(texts: Sequence[Tokens]) -> tuple[list[Tokens], list[list[int]]]:
    """The texts and then their distinct passages, with the places of each text's own among those."""
    distinct = {tuple(passage.ids): passage for text in texts for passage in text.passages}
    places = {ids: len(texts) + at for at, ids in enumerate(distinct)}
    return [*texts, *distinct.values()], [[places[tuple(x.ids)] for x in text.passages] for text in texts]


def combined(logits: Floats, places: Sequence[list[int]]) -> Floats:
    """(readings, 2) → (texts, 2).

    A text is sarcastic as a whole or in some one passage, so its odds are a mean of theirs: half for the
    whole and half shared by the passages. Unlike the highest odds, a mean does not grow with length.
    """
    found = logits[: len(places)].copy()
    for row, passages in enumerate(places):
        if count := len(passages):
            own = logits[[row, *passages]]
            log_odds = own[:, 1] - own[:, 0] + np.log([0.5, *[0.5 / count] * count])
            found[row] = 0, np.logaddexp.reduce(log_odds)
    return found
