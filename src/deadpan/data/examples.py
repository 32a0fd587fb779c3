"""Labelled texts, as they were read."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Example:
    """A `group`, such as an author or a text and its rephrase, never straddles two splits."""

    text: str
    label: str
    group: str | None = None


@dataclass(frozen=True)
class Dataset:
    """`name` is for messages."""

    name: str
    examples: list[Example]

    @property
    def texts(self) -> list[str]:
        return [example.text for example in self.examples]
