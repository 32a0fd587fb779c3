"""Weights as a product reads them: joined by rows, and in its type."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor


def join(groups: Sequence[Sequence[Tensor]], dtype: torch.dtype) -> Sequence[Tensor]:
    """`torch.cat(group).to(dtype)` for each group, in one pass and, on a GPU, a few launches for them all."""
    if all(len(group) == 1 and group[0].dtype == dtype for group in groups):
        return [group[0] for group in groups]
    weights = [weight for group in groups for weight in group]  # autograd follows only plain arguments
    return _Join.apply(groups, dtype, *weights)  # type: ignore[no-untyped-call]


class _Join(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, groups: Sequence[Sequence[Tensor]], dtype: torch.dtype, *weights: Tensor
    ) -> Any:
        context.rows = [[weight.shape[0] for weight in group] for group in groups]
        context.dtype = weights[0].dtype
        joined = [
            group[0].new_empty((sum(rows), *group[0].shape[1:]), dtype=dtype)
            for group, rows in zip(groups, context.rows, strict=True)
        ]
        torch._foreach_copy_(_parts(joined, context.rows), weights)
        return tuple(joined)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        if gradients[0].dtype == context.dtype:
            return None, None, *_parts(gradients, context.rows)
        exact = [gradient.new_empty(gradient.shape, dtype=context.dtype) for gradient in gradients]
        torch._foreach_copy_(exact, gradients)
        return None, None, *_parts(exact, context.rows)


def _parts(joined: Sequence[Tensor], rows: list[list[int]]) -> list[Tensor]:
    return [
        part
        for whole, group in zip(joined, rows, strict=True)
        for part in (whole.split_with_sizes(group) if len(group) > 1 else [whole])
    ]
