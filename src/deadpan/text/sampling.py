"""A bounded look at a data set, for questions about the whole of it."""

from collections.abc import Sequence

_TEXTS = 2000
OPENING = 1000  # characters


def sample(texts: Sequence[str]) -> list[str]:
    """The openings of evenly spaced texts, since files are often sorted by label or by language."""
    size = min(len(texts), _TEXTS)
    return [texts[index * len(texts) // size][:OPENING] for index in range(size)]
