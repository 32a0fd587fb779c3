"""Dropout, attention and pooling for the fast path.

On a CPU torch draws dropout masks one number at a time, which takes a seventh of a small encoder's step.
"""

from functools import lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from deadpan.training.encoders.anatomy import Rotary

_LEVELS = 2**16


def compute_dtype(values: Tensor) -> torch.dtype:
    """The type in which a matrix product on `values` runs here."""
    device = values.device.type
    return torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else values.dtype


def dropout(values: Tensor, share: float) -> Tensor:
    if not share or values.device.type != "cpu":
        return functional.dropout(values, share)
    # Seeded from torch, so that resuming and gradient checkpointing draw the same mask again.
    bits = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(values.numel() // 4 + 1)
    kept = bits.view(np.uint16)[: values.numel()] >= round(share * _LEVELS)
    mask = torch.from_numpy(kept.view(np.uint8)).view(values.shape).to(values.dtype)
    return values * mask / (1 - share)


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    """(texts, width, size) → (texts, size), over the tokens at which `mask` is true."""
    return (states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)


def attention(
    query: Tensor, key: Tensor, value: Tensor, bias: Tensor, rotary: Rotary | None, dropped: float
) -> Tensor:
    """All are (texts, width, heads, head size), but `bias`, which is added to the scores."""
    if rotary:
        query, key = _rotate(query, rotary), _rotate(key, rotary)
    query, key, value = (each.transpose(1, 2) for each in (query, key, value))
    if not dropped or query.device.type != "cpu":
        return functional.scaled_dot_product_attention(query, key, value, bias, dropped).transpose(1, 2)
    # Products this small are slower in bf16, since each new shape compiles a kernel.
    exact = torch.promote_types(query.dtype, torch.float32)
    with torch.autocast("cpu", enabled=False):
        scores = torch.add(bias, query.to(exact) @ key.to(exact).mT, alpha=query.shape[-1] ** -0.5)
        return (dropout(scores.softmax(dim=-1), dropped) @ value.to(exact)).to(query.dtype).transpose(1, 2)


def _rotate(heads: Tensor, rotary: Rotary) -> Tensor:
    cosines, sines = _turns(rotary, heads.shape[1], heads.device)
    return torch.addcmul(heads * cosines, heads.roll(rotary.head_size // 2, dims=-1), sines).to(heads.dtype)


@lru_cache(maxsize=512)
def _turns(rotary: Rotary, width: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Cosines and signed sines, (width, 1, head size), in fp32 at any precision."""
    angles = torch.arange(width)[:, None, None] * torch.from_numpy(rotary.frequencies())
    signed = torch.cat([-angles, angles], dim=-1).to(device)
    return signed.cos(), signed.sin()
