"""Matching hidden states: texts that are alike to the teachers should be alike to the student.

Only likeness is compared (Tung and Mori 2019), so the widths may differ and there are no weights to learn.
"""

import numpy as np
from torch import Tensor
from torch.nn.functional import normalize

from deadpan.arrays import Floats

SKETCH_SIZE = 256


def sketch(features: Floats, seed: int) -> Floats:
    """(texts, width) → (texts, SKETCH_SIZE). A random projection nearly keeps angles, in far less room."""
    shape = features.shape[1], SKETCH_SIZE
    projection = np.random.default_rng(seed).standard_normal(shape, np.float32) / np.sqrt(np.prod(shape))
    return np.asarray(features @ projection, np.float32)


def standardised(states: Floats) -> Floats:
    """Centred and half whitened. Otherwise the label's own direction would be nearly all that they say."""
    centred = states - states.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    evened = centred @ (axes / variances.clip(min=1e-6 * variances.max() + 1e-12) ** 0.25 @ axes.T)
    return np.asarray(evened / max(np.linalg.norm(evened, axis=1).mean(), 1e-12))


def likeness_loss(z: Tensor, states: Tensor) -> Tensor:
    """The squared gap between two matrices of cosines, as a share of the teachers' own.

    A text whose state is all zeros has none, and adds nothing.
    """
    ours, theirs = normalize(z - z.mean(dim=0)) * states.any(dim=1, keepdim=True), normalize(states)
    wanted = theirs @ theirs.T
    return (ours @ ours.T - wanted).square().sum() / wanted.square().sum().clamp(min=1)
