"""What the network asks of an encoder, and the ordinary way to batch texts of different lengths."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from deadpan.model.manifest import TOKENIZER_FILE
from deadpan.text.tokens import Ids, Tokenizer, Tokens


def length_buckets(lengths: Sequence[int], device: torch.device, gpu_padding: int = 4096) -> list[list[int]]:
    """Row numbers, longest first. A bucket ends once its padding costs about as much as another call."""
    allowance = 64 if device.type == "cpu" else gpu_padding
    buckets: list[list[int]] = []
    padding = 0
    for row in sorted(range(len(lengths)), key=lambda row: -lengths[row]):
        if not buckets or (padding := padding + lengths[buckets[-1][0]] - lengths[row]) > allowance:
            buckets.append([])
            padding = 0
        buckets[-1].append(row)
    return buckets


def to_device(arrays: Sequence[np.ndarray], device: torch.device) -> list[Tensor]:
    """As integers, in one copy that does not wait for a GPU to finish its work."""
    flat = np.concatenate([array.ravel() for array in arrays], dtype=np.int64)
    parts = torch.from_numpy(flat).to(device, non_blocking=True).split([array.size for array in arrays])
    return [part.view(array.shape) for part, array in zip(parts, arrays, strict=True)]


def pad(texts: Sequence[Ids], pad_id: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Tokens and a mask that is true on real tokens, both (texts, longest)."""
    lengths = np.array([len(text) for text in texts])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(mask.shape, pad_id)
    ids[mask] = np.concatenate(texts)
    tokens, real = to_device([ids, mask], device)
    return tokens, real.bool()


class Encoder(nn.Module):
    """Batches are drawn at random and bucketed here, so that no batch is all short texts or all long ones."""

    # Of the pre-trained weights that it started from, if any.
    revision: str | None = None
    fingerprint: str | None = None
    reads_segments = False  # if so, `read` takes them as a third argument, in the shape of `ids`

    def __init__(self, tokenizer: Tokenizer, size: int, pad_id: int = 0) -> None:
        super().__init__()
        self.tokenizer, self.size, self.pad_id = tokenizer, size, pad_id

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def read(self, ids: Tensor, mask: Tensor) -> Tensor:
        """(texts, length) twice → (texts, size). Padding comes last."""
        raise NotImplementedError

    def forward(self, texts: Sequence[Tokens]) -> Tensor:
        buckets = length_buckets([len(text.ids) for text in texts], self.device)
        z = [self._read_bucket([texts[row] for row in rows]) for rows in buckets]
        return torch.cat(z)[to_device([np.argsort(np.concatenate(buckets))], self.device)[0]]

    def _read_bucket(self, texts: Sequence[Tokens]) -> Tensor:
        inputs = [*pad([text.ids for text in texts], self.pad_id, self.device)]
        if self.reads_segments:
            inputs.append(pad([text.segments for text in texts], 0, self.device)[0])
        return self.read(*inputs)

    @contextmanager
    def reading_only(self, texts: Iterable[Tokens]) -> Iterator[None]:
        """A promise that no other text comes inside the block. An encoder may use it to save work."""
        yield

    def merge_adapters(self) -> None:
        """Once training is over, leave only ordinary weights."""

    def stored(self) -> nn.Module:
        """The module whose weights make up `model.safetensors`."""
        return self

    def describe(self, folder: Path) -> None:
        """Write what goes with the weights."""
        (folder / TOKENIZER_FILE).write_text(self.tokenizer.definition, encoding="utf-8", newline="\n")
