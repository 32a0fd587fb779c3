"""What a model reads."""

from collections.abc import Callable, Iterable, Mapping, Set
from typing import NamedTuple


class Input(NamedTuple):
    """A text, and the turns of conversation that came before it, the oldest first."""

    text: str
    context: tuple[str, ...] = ()

    def alone(self) -> "Input":
        return Input(self.text)

    def with_last_turn(self) -> "Input":
        """What two files agree on, though one keeps more of a conversation."""
        return Input(self.text, self.context[-1:])

    def thread(self) -> list["Input"]:
        """Each turn of the conversation, with those before it."""
        return [*(Input(turn, self.context[:at]) for at, turn in enumerate(self.context)), self]

    def cleaned(self, normalise: Callable[[str], str]) -> "Input":
        """A turn of which nothing is left, such as `[deleted]`, is no turn."""
        return Input(normalise(self.text), tuple(filter(None, map(normalise, self.context))))


def turns_of(context: object) -> tuple[str, ...] | None:
    """From nothing, a string or a sequence of strings. None for anything else."""
    is_sequence = isinstance(context, Iterable) and not isinstance(context, str | bytes | Mapping | Set)
    turns = [turn for turn in (context if is_sequence else [context]) if not is_missing(turn)]  # type: ignore[attr-defined]
    return tuple(filter(str.strip, turns)) if all(isinstance(turn, str) for turn in turns) else None


def is_missing(value: object) -> bool:
    """None, and what NumPy and pandas put in its place."""
    return value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT"))
