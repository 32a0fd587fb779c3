"""One encoder under a head for each task, and a discriminator that guesses the data set."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from deadpan.data.tasks import Task
from deadpan.text.tokens import Tokens
from deadpan.training.encoders.base import Encoder
from deadpan.training.hardware import Hardware
from deadpan.training.settings import HeadSettings


class Classifier(nn.Module):
    """`Linear(ReLU(Linear(dropout(x))))`."""

    def __init__(self, inputs: int, size: int, classes: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.hidden = nn.Linear(inputs, size)
        self.output = nn.Linear(size, classes)

    def forward(self, features: Tensor) -> Tensor:
        return self.output(self.hidden(self.dropout(features)).relu())


class SharedPrivateHead(nn.Module):
    """LOANT's head. It reads the features `v` that are private to its data set beside the shared `u`."""

    def __init__(self, size: int, classes: int, dropout: float) -> None:
        super().__init__()
        self.private = nn.Linear(size, size)
        self.classifier = Classifier(2 * size, size, classes, dropout)
        self.shortcut: nn.Linear | None = None

    def forward(self, z: Tensor, u: Tensor) -> Tensor:
        logits = self.classifier(torch.cat([self.private(z).tanh(), u], dim=-1))
        return logits if self.shortcut is None else logits + self.shortcut(z)


class LinearHead(nn.Module):
    """The Arabic paper's head, and that of every auxiliary task."""

    def __init__(self, size: int, classes: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(size, classes)

    def forward(self, z: Tensor) -> Tensor:
        return self.output(self.dropout(z))


class Network(nn.Module):
    """Heads are numbered as the tasks are: the target, then sources, then auxiliary tasks."""

    def __init__(
        self, encoder: Encoder, tasks: Sequence[Task], settings: HeadSettings, hardware: Hardware
    ) -> None:
        super().__init__()
        self.encoder = encoder
        self.hardware = hardware
        size, dropout, shared_private = encoder.size, settings.dropout, settings.head == "shared-private"
        self.shared = nn.Linear(size, size) if shared_private else None
        self.heads = nn.ModuleList()
        for task in tasks:
            head = SharedPrivateHead if shared_private and task.role != "auxiliary" else LinearHead
            self.heads.append(head(size, len(task.labels.names), dropout))
        domains = sum(task.role != "auxiliary" for task in tasks)
        self.discriminator = Classifier(size, size, domains, dropout)

    def tie_heads(self, tasks: Sequence[Task]) -> None:
        """One classifier serves source and target, wherever their labels mean the same."""
        labels = tasks[0].labels
        for index, task in enumerate(tasks):
            alike = task.labels == labels or (task.labels.has_positive and labels.has_positive)
            if task.role == "source" and alike:
                self.heads[index] = self.heads[0]

    def add_shortcut(self, task: int) -> None:
        """A linear path from `z` to the logits, which is the form of what `adapt` learns."""
        head = self.heads[task]
        assert isinstance(head, SharedPrivateHead)
        head.shortcut = nn.Linear(self.encoder.size, head.classifier.output.out_features)

    def encode(self, texts: Sequence[Tokens]) -> Tensor:
        """`z`: (texts, size). Only the encoder runs in low precision, so look-ahead steps are exact."""
        with self.hardware.autocast():
            z: Tensor = self.encoder(texts)
        return z.to(self.discriminator.output.weight.dtype)

    def shared_features(self, z: Tensor) -> Tensor:
        """`u`: (texts, size). Linear heads share all of `z`."""
        return z if self.shared is None else torch.tanh(self.shared(z))

    def logits(self, task: int, z: Tensor) -> Tensor:
        head = self.heads[task]
        return head(z, self.shared_features(z)) if isinstance(head, SharedPrivateHead) else head(z)

    @torch.no_grad()
    def features(self, texts: Sequence[Tokens], *, exact: bool = False) -> Tensor:
        """`z`, without dropout. `exact` leaves out the low precision of training."""
        self.eval()
        encode = self.encoder if exact else self.encode
        size = 64 if self.hardware.device.type == "cpu" else 512
        return torch.cat([encode(texts[start : start + size]) for start in range(0, len(texts), size)])

    @torch.no_grad()
    def score(self, texts: Sequence[Tokens], task: int = 0, *, exact: bool = False) -> Tensor:
        return self.logits(task, self.features(texts, exact=exact)).cpu()
