"""Which texts have which clues."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from deadpan.audit.clues import cut_links, format_clues, token_clue, tokens_of, turn_clue

Flags = NDArray[np.bool_]

_FEWEST_TEXTS = 5
# A rarer token is in too few texts to give much away, and the counts by class must fit in memory.
_MOST_TOKENS = 5000
_MOST_TURN_COUNTS = 20


class ClueIndex:
    """Made without the labels, so that choosing these clues needs no correction of its own."""

    def __init__(self, texts: Sequence[str], turns: Sequence[int] = ()) -> None:
        """`turns` counts each text's turns of context."""
        cut = [cut_links(text) for text in texts]
        by_token: dict[str, list[int]] = defaultdict(list)
        for row, text in enumerate(cut):
            for token in tokens_of(text):
                by_token[token].append(row)
        common = [token for token, rows in by_token.items() if len(rows) >= _FEWEST_TEXTS]
        common = sorted(common, key=lambda token: (-len(by_token[token]), token))[:_MOST_TOKENS]
        formats = list(format_clues(texts))

        self.size = len(texts)
        self.clues = [*formats, *map(token_clue, common)]
        self.rows = [
            np.flatnonzero(matching(re.compile(clue.pattern), texts if clue.kind == "length" else cut))
            for clue in formats
        ]
        self.rows += [np.array(by_token[token]) for token in common]
        for fewest in sorted(set(turns))[1:_MOST_TURN_COUNTS]:
            self.clues.append(turn_clue(fewest))
            self.rows.append(np.flatnonzero(np.array(turns) >= fewest))

    def holding(self, columns: Iterable[int]) -> Flags:
        """For each text, whether it has any of these clues."""
        flags = np.zeros(self.size, dtype=bool)
        for column in columns:
            flags[self.rows[column]] = True
        return flags


def matching(pattern: re.Pattern[str], texts: Sequence[str]) -> Flags:
    return np.fromiter(map(bool, map(pattern.search, texts)), dtype=bool, count=len(texts))
