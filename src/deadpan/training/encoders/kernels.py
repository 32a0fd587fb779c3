"""Dropout and attention for the fast path.

On a CPU torch draws dropout masks one number at a time, which takes a seventh of a small encoder's step.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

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


def attention(query: Tensor, key: Tensor, value: Tensor, mask: Tensor, heads: int, dropped: float) -> Tensor:
    """All are (texts, width, size), but `mask`, which is (texts, width) and true on real keys."""
    query, key, value = (each.unflatten(-1, (heads, -1)).transpose(1, 2) for each in (query, key, value))
    return _attention(query, key, value, mask[:, None, None], dropped).transpose(1, 2).flatten(2)


def _attention(query: Tensor, key: Tensor, value: Tensor, mask: Tensor, dropped: float) -> Tensor:
    if not dropped or query.device.type != "cpu":
        return functional.scaled_dot_product_attention(query, key, value, mask, dropped)
    # Products this small are slower in bf16, since each new shape compiles a kernel.
    exact = torch.promote_types(query.dtype, torch.float32)
    with torch.autocast("cpu", enabled=False):
        scores = query.to(exact) @ key.to(exact).mT * query.shape[-1] ** -0.5 + mask.to(exact).log()
        return (dropout(scores.softmax(dim=-1), dropped) @ value.to(exact)).to(query.dtype)
