"""Texts laid end to end as one (tokens, size) matrix, so that no linear layer works on padding."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from deadpan.text.tokens import Tokens
from deadpan.training.encoders.base import length_buckets, to_device

# Each new matrix shape compiles and keeps a bf16 kernel. Filler tokens, which nothing reads, limit them.
_TOKEN_MULTIPLE = 32
_GPU_WIDTH_MULTIPLE = 16  # at other widths, each call of attention would first pad its mask
_GPU_PADDING = 16_384  # only attention pays for it, so a batch is nearly always one bucket


class Packing:
    """Attention alone needs a text a row, and gets it in length buckets."""

    def __init__(self, texts: Sequence[Tokens], device: torch.device) -> None:
        def filled(per_token: np.ndarray) -> np.ndarray:
            return np.resize(per_token, _round_up(len(per_token), _TOKEN_MULTIPLE))

        self.lengths = [len(text.ids) for text in texts]
        lengths = np.array(self.lengths)
        starts = np.cumsum(lengths) - lengths
        buckets = length_buckets(self.lengths, device, gpu_padding=_GPU_PADDING)
        multiple = 1 if device.type == "cpu" else _GPU_WIDTH_MULTIPLE
        masks = [np.arange(_round_up(lengths[rows[0]], multiple)) < lengths[rows, None] for rows in buckets]
        # A padding slot repeats its text's first token, and the mask hides it.
        slots = [
            starts[rows, None] + mask * np.arange(mask.shape[1])
            for rows, mask in zip(buckets, masks, strict=True)
        ]
        token_of_slot = np.concatenate([each.ravel() for each in slots])
        real = np.flatnonzero(np.concatenate([mask.ravel() for mask in masks]))
        order = np.concatenate(buckets)

        per_token = [
            np.concatenate([text.ids for text in texts]),
            np.concatenate([text.segments for text in texts]),
            np.arange(lengths.sum()) - np.repeat(starts, lengths),
            real[token_of_slot[real].argsort()],
        ]
        sent = to_device(
            [*map(filled, per_token), token_of_slot, starts, order, order.argsort(), *masks], device
        )
        self.ids, self.segments, self.positions, self._slot_of_token, self._token_of_slot = sent[:5]
        self.starts, self._text_of_row, self._row_of_text = sent[5:8]
        self.masks = [mask.bool() for mask in sent[8:]]  # (texts, width) for each bucket
        self._biases: dict[tuple[int | None, torch.dtype], list[Tensor]] = {}

    def to_buckets(self, packed: Tensor, *, firsts: bool = False) -> list[Tensor]:
        """(tokens, size) → (texts, width, size) for each bucket. With `firsts`, each text is one token."""
        shapes = [(len(mask), 1 if firsts else mask.shape[1]) for mask in self.masks]
        slots = packed.index_select(0, self._text_of_row if firsts else self._token_of_slot)
        parts = slots.split([texts * width for texts, width in shapes]) if shapes[1:] else [slots]
        return [part.unflatten(0, shape) for part, shape in zip(parts, shapes, strict=True)]

    def from_buckets(self, buckets: Sequence[Tensor], *, firsts: bool = False) -> Tensor:
        parts = [bucket.flatten(0, 1) for bucket in buckets]
        slots = torch.cat(parts) if parts[1:] else parts[0]
        return slots.index_select(0, self._row_of_text if firsts else self._slot_of_token)

    def biases(self, window: int | None, dtype: torch.dtype) -> list[Tensor]:
        """What each bucket adds to its attention scores: (texts, 1, 1 or width, width). Layers share them."""
        if (window, dtype) not in self._biases:
            self._biases[window, dtype] = [_visible(mask, window).to(dtype).log() for mask in self.masks]
        return self._biases[window, dtype]


def _visible(mask: Tensor, window: int | None) -> Tensor:
    if window is None:
        return mask[:, None, None]
    places = torch.arange(mask.shape[1], device=mask.device)
    distance = (places[:, None] - places).abs()
    # Padding sees itself, since a softmax over nothing is NaN.
    return mask[:, None, None] & (distance <= window) | (distance == 0)


def _round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple
