"""Labelled texts, as they were read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from deadpan.text.inputs import Input


@dataclass(frozen=True, slots=True)
class Example:
    """A `group`, such as an author or a text and its rephrase, never straddles two splits."""

    text: str
    label: str
    group: str | None = None
    context: tuple[str, ...] = ()
    absent_root: str | None = None  # the id of the conversation's first post, if the file lacks its text

    @property
    def is_reply(self) -> bool:
        return bool(self.context or self.absent_root)

    @property
    def input(self) -> Input:
        return Input(self.text, self.context)


@dataclass(frozen=True)
class Dataset:
    """`name` is for messages. `left_out` counts, by reason, the rows that gave no example."""

    name: str
    examples: list[Example]
    left_out: Mapping[str, int] = field(default_factory=dict)

    @property
    def texts(self) -> list[str]:
        return [example.text for example in self.examples]

    @property
    def inputs(self) -> list[Input]:
        return [example.input for example in self.examples]
