"""How far a graph's scores are from the trained network's, and the fastest graph that stays close."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from deadpan.arrays import Floats
from deadpan.model.calibration import Calibration
from deadpan.model.runtime import Runtime, feed, open_session
from deadpan.text.tokens import Tokens
from deadpan.training.export.graph import Graph, Place, store
from deadpan.training.export.int8 import Int8Product, find_products, quantise, with_int8
from deadpan.training.export.search import most_that_hold

log = logging.getLogger(__name__)

DRIFT_LIMIT = 0.015
FLIP_LIMIT = 0.02
_SAMPLE_TOKENS = 2000
_SCREENED_TEXTS = 128  # enough for a mean drift, though not for a share of flips


class Agreement(NamedTuple):
    drift: float  # mean difference in probability
    flipped: float  # share of labels

    @property
    def holds(self) -> bool:
        return self.drift < DRIFT_LIMIT and self.flipped < FLIP_LIMIT


@dataclass(frozen=True)
class Reference:
    """The trained network's logits for some dev texts."""

    texts: Sequence[Tokens]
    logits: Floats
    calibration: Calibration
    output: int = 0  # the head's place among the graph's outputs

    def first(self, count: int) -> "Reference":
        return replace(self, texts=self.texts[:count], logits=self.logits[:count])

    def compare(self, runtime: Runtime) -> Agreement:
        theirs = self.calibration.probabilities(runtime.run(self.texts)[self.output])
        ours = self.calibration.probabilities(self.logits)
        flips = self.calibration.choose(theirs) != self.calibration.choose(ours)
        return Agreement(float(np.abs(theirs - ours).max(axis=1).mean()), float(flips.mean()))


def write_int8(
    path: Path,
    graph: Graph,
    places: Mapping[str, Place],
    references: Sequence[Reference],
    samples: Sequence[Tokens],
) -> dict[str, float] | None:
    """Return the worst products to full precision, as few as will make the scores hold.

    Gives the figures of the graph that it wrote. Once half the products are back, int8 is not worth a file.
    """
    ranked = sorted(_quantise_all(path, graph, places, samples), key=lambda product: product.error)
    weights = path.with_suffix(".safetensors")

    @lru_cache(maxsize=1)  # the files hold one count at a time
    def write(count: int) -> None:
        kept = ranked[:count]
        arrays = {name: array for product in kept for name, array in product.named_arrays().items()}
        with_int8(graph, kept).save(path, {**places, **store(weights, arrays)})

    def measure(count: int, references: Sequence[Reference]) -> Agreement:
        write(count)
        runtime = Runtime(path, graph.inputs)
        target, *auxiliaries = (reference.compare(runtime) for reference in references)
        # Of many close classes the likeliest changes at a touch, so only the target's flips count.
        return target._replace(drift=max(each.drift for each in [target, *auxiliaries]))

    @cache
    def verdict(count: int) -> Agreement:
        agreement = measure(count, references)
        log.info(
            "int8 in %d of %d matrix products: dev scores move by %.4f, and %.1f%% of labels flip.",
            *(count, len(ranked), agreement.drift, 100 * agreement.flipped),
        )
        return agreement

    few = [reference.first(_SCREENED_TEXTS) for reference in references]
    counts = range(len(ranked) // 2 + 1, len(ranked) + 1)
    if count := most_that_hold(
        counts, lambda n: measure(n, few).drift, DRIFT_LIMIT, lambda n: verdict(n).holds
    ):
        return {"int8_products": count, "products": len(ranked), **verdict(count)._asdict()}
    path.unlink(missing_ok=True)
    weights.unlink(missing_ok=True)
    return None


def _quantise_all(
    path: Path, graph: Graph, places: Mapping[str, Place], samples: Sequence[Tokens]
) -> list[Int8Product]:
    if not (products := find_products(graph)):
        return []
    taps = sorted({product.input for product in products})
    graph.save(path, places, taps=taps)
    session = open_session(path)
    enough = int(np.searchsorted(np.cumsum([len(text.ids) for text in samples]), _SAMPLE_TOKENS))
    inputs = [
        dict(zip(taps, session.run(taps, feed([text], graph.inputs)), strict=True))
        for text in samples[: max(enough, 16)]
    ]
    del session  # and with it a second copy of the weights
    return [
        quantise(
            product, np.vstack([text[product.input].reshape(-1, len(product.weight)) for text in inputs])
        )
        for product in products
    ]
