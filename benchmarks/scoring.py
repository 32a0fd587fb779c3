"""A model's scores as an array."""

from collections.abc import Sequence

import numpy as np

from deadpan.arrays import Floats
from deadpan.model.saved import SavedModel


def scores_of(model: SavedModel, texts: Sequence[str], contexts: Sequence[object] | None = None) -> Floats:
    return np.array([each.score for each in model.predict(texts, contexts)])
