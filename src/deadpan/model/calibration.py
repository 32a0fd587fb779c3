"""From a head's logits to probabilities and labels."""

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict

from deadpan.arrays import Floats, Integers


def softmax(logits: Floats) -> Floats:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


class Calibration(BaseModel):
    """`softmax(scale · logits + bias)`. With a threshold there are two classes, and the second is sarcasm."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    scale: float = 1.0
    bias: tuple[float, ...]
    threshold: float | None = None

    def probabilities(self, logits: Floats) -> Floats:
        """(texts, classes) → (texts, classes)."""
        return softmax(self.scaled(logits))

    def scaled(self, logits: Floats) -> Floats:
        return np.asarray(self.scale * logits.astype(np.float64) + self.bias)

    def logits(self, probabilities: Floats) -> Floats:
        """The way back, up to a shift that softmax ignores."""
        return np.asarray((np.log(probabilities.clip(min=1e-300)) - self.bias) / self.scale)

    def choose(self, probabilities: Floats) -> Integers:
        """(texts, classes) → each text's class index."""
        if self.threshold is None:
            return np.asarray(probabilities.argmax(axis=1))
        return (probabilities[:, 1] >= self.threshold).astype(np.int64)

    def scores(self, probabilities: Floats) -> Floats:
        """(texts, classes) → the probability of sarcasm, or of the likeliest class where none is sarcasm."""
        return np.asarray(probabilities.max(axis=1) if self.threshold is None else probabilities[:, 1])


def evened(logits: Floats, has_context: ArrayLike, without_context: Calibration | None) -> Floats:
    """A text says less alone than in its conversation. After this, one calibration serves both."""
    if without_context is None:
        return logits
    return np.where(np.reshape(has_context, (-1, 1)), logits, without_context.scaled(logits))
