"""The rows of one training step."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor

from deadpan.text.tokens import Tokens


@dataclass(frozen=True)
class Batch:
    """Rows of one or more tasks, which go through the encoder together."""

    texts: list[Tokens]
    classes: Tensor  # (texts,), or a teacher's probabilities: (texts, classes)
    tasks: Tensor  # (texts,) each row's task, which is also its domain
    names: Mapping[int, str]  # of the tasks in this step
    sizes: Mapping[int, int]  # each task's rows in the whole step, of which this batch may be a piece

    def piece(self, index: int, pieces: int) -> "Batch":
        """Losses are divided by `sizes`, so the gradients of the pieces add up to those of the whole."""
        # Runs of each task's rows. A stride could fall in step with the classes, which take turns.
        rows = torch.cat(
            [(self.tasks == task).nonzero()[:, 0].tensor_split(pieces)[index] for task in self.sizes]
        )
        texts = [self.texts[row] for row in rows.tolist()]
        return Batch(texts, self.classes[rows], self.tasks[rows], self.names, self.sizes)
