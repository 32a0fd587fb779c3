"""Texts laid end to end as one (tokens, size) matrix, so that no linear layer works on padding."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from deadpan.text.tokens import Tokens
from deadpan.training.encoders.base import length_buckets

# Each new matrix shape compiles and keeps a bf16 kernel. Filler tokens, which nothing reads, limit them.
_TOKEN_MULTIPLE = 32


class Packing:
    """Attention alone needs a text a row, and gets it in length buckets."""

    def __init__(self, texts: Sequence[Tokens], device: torch.device) -> None:
        def tensor(array: np.ndarray) -> Tensor:
            return torch.from_numpy(array).to(device)

        def rounded_up(per_token: np.ndarray) -> Tensor:
            return tensor(np.resize(per_token, -(-len(per_token) // _TOKEN_MULTIPLE) * _TOKEN_MULTIPLE))

        self.lengths = [len(text.ids) for text in texts]
        lengths = np.array(self.lengths)
        starts = np.cumsum(lengths) - lengths
        self.ids = rounded_up(np.concatenate([text.ids for text in texts]))
        self.segments = rounded_up(np.concatenate([text.segments for text in texts]))
        self.positions = rounded_up(np.arange(lengths.sum()) - np.repeat(starts, lengths))
        self.starts = tensor(starts)

        buckets = length_buckets(self.lengths, device)
        masks = [np.arange(lengths[rows[0]]) < lengths[rows, None] for rows in buckets]
        # A padding slot repeats its text's first token, and the mask hides it.
        slots = [
            starts[rows, None] + mask * np.arange(mask.shape[1])
            for rows, mask in zip(buckets, masks, strict=True)
        ]
        token_of_slot = np.concatenate([each.ravel() for each in slots])
        real = np.flatnonzero(np.concatenate([mask.ravel() for mask in masks]))
        order = np.concatenate(buckets)

        self.masks = [tensor(mask) for mask in masks]  # (texts, width) for each bucket
        self._token_of_slot = tensor(token_of_slot)
        self._slot_of_token = rounded_up(real[token_of_slot[real].argsort()])
        self._text_of_row, self._row_of_text = tensor(order), tensor(order.argsort())

    def to_buckets(self, packed: Tensor, *, firsts: bool = False) -> list[Tensor]:
        """(tokens, size) → (texts, width, size) for each bucket. With `firsts`, each text is one token."""
        shapes = [(len(mask), 1 if firsts else mask.shape[1]) for mask in self.masks]
        slots = packed.index_select(0, self._text_of_row if firsts else self._token_of_slot)
        parts = slots.split([texts * width for texts, width in shapes])
        return [part.unflatten(0, shape) for part, shape in zip(parts, shapes, strict=True)]

    def from_buckets(self, buckets: Sequence[Tensor], *, firsts: bool = False) -> Tensor:
        slots = torch.cat([bucket.flatten(0, 1) for bucket in buckets])
        return slots.index_select(0, self._row_of_text if firsts else self._slot_of_token)
