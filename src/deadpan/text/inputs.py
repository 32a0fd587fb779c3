"""What a model reads."""

from typing import NamedTuple


class Input(NamedTuple):
    """A text, and the turns of conversation that came before it, the oldest first."""

    text: str
    context: tuple[str, ...] = ()
