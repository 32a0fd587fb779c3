"""What `adapt` learnt: linear terms on the pooled features and on tokens, kept in the manifest."""

import hashlib
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, ConfigDict

from deadpan.arrays import Floats
from deadpan.text.tokens import Tokens


def fingerprint(ids: Sequence[int]) -> str:
    """The same for any two texts that a model cannot tell apart."""
    return hashlib.blake2b(np.array(ids, "<i8").tobytes(), digest_size=8).hexdigest()


def bag(text: Tokens) -> dict[int, float]:
    """The text's distinct tokens, without its context's, as a vector of length 1."""
    own = sorted(set(text.own_ids))
    return dict.fromkeys(own, len(own) ** -0.5)


class Correction(BaseModel):
    """Before calibration, the logits are multiplied by `scale`, and the sarcastic one gains
    `weights · z + tokens · bag`.

    `held_out` has, by fingerprint, the sarcastic logit's lead for each text that was learnt from, as given by
    a fit that left the text out. Whatever checks the model against those same labels must use it. A reply is
    there without its context too, since what was learnt of it holds under any other.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    scale: float
    weights: tuple[float, ...]
    tokens: dict[int, float] = {}
    held_out: dict[str, float]

    def applied(self, logits: Floats, features: Floats, texts: Sequence[Tokens]) -> Floats:
        """(texts, 2) and (texts, size) → (texts, 2)."""
        # A matrix product would round differently for each size of batch.
        lead = (features * np.array(self.weights)).sum(axis=1)
        lead += [sum(self.tokens.get(token, 0) * x for token, x in bag(text).items()) for text in texts]
        return np.asarray(self.scale * logits + np.outer(lead, [0, 1]))

    def held_out_logits(self, text: Tokens) -> Floats | None:
        lead = self.held_out.get(fingerprint(text.ids), self.held_out.get(fingerprint(text.own_ids)))
        return None if lead is None else np.array([0, lead])
