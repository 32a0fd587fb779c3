"""Why looking ahead helps: gradient descent against extragradient on f(w) = ½ wᵀAw.

The condition number, the start and the rate are the LOANT paper's. The matrix and the look-ahead are ours.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from deadpan.arrays import Floats

CURVATURES = (1.9, 76.0)  # along the valley and across it
TURN_DEGREES = 30.0
START = (0.0, -0.15)
RATE = 0.025  # η
LOOK_AHEAD = 0.005  # γ
STEPS = 30

_cos, _sin = np.cos(np.radians(TURN_DEGREES)), np.sin(np.radians(TURN_DEGREES))
_AXES = np.array([[_cos, -_sin], [_sin, _cos]])
A: Floats = _AXES @ np.diag(CURVATURES) @ _AXES.T


def loss(w: Floats) -> Floats:
    """(..., 2) → (...)."""
    return np.asarray(0.5 * np.sum(w * (w @ A), axis=-1))


def _gradient(w: Floats) -> Floats:
    return A @ w


def _first_order(w: Floats) -> Floats:
    """The gradient at the look-ahead point, with the look-ahead step held constant, as in LOANT."""
    return _gradient(w - LOOK_AHEAD * _gradient(w))


def _full(w: Floats) -> Floats:
    """The gradient of f(w - γ∇f(w)), through the look-ahead step too."""
    return (np.eye(2) - LOOK_AHEAD * A) @ _first_order(w)


METHODS: dict[str, Callable[[Floats], Floats]] = {
    "gradient descent": _gradient,
    "first-order extragradient": _first_order,
    "full extragradient": _full,
}


@dataclass(frozen=True)
class Descent:
    method: str
    final_loss: float
    path_length: float
    crossings: int  # of the valley's floor
    path: list[list[float]]


def descend(method: str) -> Descent:
    points = [np.array(START)]
    for _ in range(STEPS):
        points.append(points[-1] - RATE * METHODS[method](points[-1]))
    path = np.array(points)  # (steps + 1, 2)
    across = path @ _AXES[:, 1]
    sides = np.sign(across[np.abs(across) > 0.01 * abs(across[0])])  # smaller swings count as on the floor
    return Descent(
        method=method,
        final_loss=float(loss(path[-1])),
        path_length=float(np.linalg.norm(np.diff(path, axis=0), axis=1).sum()),
        crossings=int(np.count_nonzero(np.diff(sides))),
        path=path.tolist(),
    )
