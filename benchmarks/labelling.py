"""What the benchmarks of `share` and `adapt` have in common."""

import random

from deadpan.data.datasets import Dataset, load_dataset
from deadpan.model.saved import SavedModel


def training_rows(model: SavedModel, corpus: str, most: int) -> Dataset:
    """Some rows of a training split that the model can score, in a fixed random order."""
    examples = load_dataset(f"{corpus}:train").examples
    drawn = random.Random(0).sample(examples, min(most, len(examples)))
    return Dataset(corpus, [each for each in drawn if not isinstance(model.read(each.text), str)])
