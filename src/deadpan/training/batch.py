"""The rows of one training step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from deadpan.text.tokens import Tokens


@dataclass(frozen=True)
class Part:
    """One task's rows. `whole` is their number in the whole step, of which these may be a piece."""

    task: int
    name: str
    texts: list[Tokens]
    labels: Tensor  # classes (texts,), or a teacher's probabilities (texts, classes)
    whole: int
    states: Tensor | None = None  # the teachers': (texts, size)


@dataclass(frozen=True)
class Batch:
    """Rows of one or more tasks, which go through the encoder together."""

    parts: Sequence[Part]

    @property
    def texts(self) -> list[Tokens]:
        return [text for part in self.parts for text in part.texts]

    @property
    def domains(self) -> Tensor:
        """(texts,): each row's task."""
        return torch.cat([part.labels.new_full((len(part.texts),), part.task).long() for part in self.parts])

    @property
    def whole(self) -> int:
        return sum(part.whole for part in self.parts)

    def piece(self, index: int, pieces: int) -> "Batch":
        """Losses are divided by `whole`, so the gradients of the pieces add up to those of the step."""

        def cut(part: Part) -> Part:
            # A run of rows. A stride could fall in step with the classes, which take turns.
            rows = torch.arange(len(part.texts)).tensor_split(pieces)[index].tolist()
            labels = part.labels.tensor_split(pieces)[index]
            states = None if part.states is None else part.states.tensor_split(pieces)[index]
            return replace(part, texts=[part.texts[row] for row in rows], labels=labels, states=states)

        return Batch([*map(cut, self.parts)])
