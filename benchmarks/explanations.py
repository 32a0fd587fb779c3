"""Whether explanations find the words that matter. Writes results/explanations.json.

Sarcastic tweets are scored again without the three words that rank highest, and without three at random.

python -m benchmarks.explanations [--model DIR]
"""

import argparse
import json
import random
import shlex
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from benchmarks.results import write_result
from deadpan import DeadpanError, Detector, Explanation, WordEffect
from deadpan.data.datasets import load_dataset
from deadpan.data.labels import polarity
from deadpan.evaluation.intervals import bootstrap

REMOVED, DRAWS = 3, 10


def _words_read(explanation: Explanation) -> list[WordEffect]:
    """Drawing a word that the model never sees, such as #sarcasm, would flatter the explanation."""
    return [word for word in explanation.words if word.effect]


def _explanations(detector: Detector, data: str, chance: random.Random) -> Iterator[Explanation]:
    """Of the texts labelled sarcastic, whatever the model says, if a word would be left."""
    texts = [row.text for row in load_dataset(data, default_split="test").examples if polarity(row.label)]
    chance.shuffle(texts)
    return (each for each in map(detector.explain, texts) if len(_words_read(each)) > REMOVED)


def _without(text: str, words: Iterable[WordEffect]) -> str:
    for word in sorted(words, key=lambda word: -word.start):
        text = f"{text[: word.start]} {text[word.end :]}"
    return text


def _falls(detector: Detector, explanation: Explanation, chance: random.Random) -> tuple[float, float]:
    """How far the score falls without the highest words, and on average without random ones."""
    words = _words_read(explanation)
    highest = sorted(words, key=lambda word: -word.effect)[:REMOVED]
    choices = [highest, *(chance.sample(words, REMOVED) for _ in range(DRAWS))]
    after = detector.predict(_without(explanation.text, choice) for choice in choices)
    falls = explanation.prediction.score - np.array([prediction.score for prediction in after])
    return float(falls[0]), float(falls[1:].mean())


def measure(detector: Detector, data: str, tweets: int, seed: int) -> dict[str, Any]:
    chance = random.Random(seed)
    explanations = list(islice(_explanations(detector, data, chance), tweets))
    if not explanations:
        raise DeadpanError(f"{data} has no sarcastic text of over {REMOVED} words. Give other --data.")
    falls = np.array([_falls(detector, explanation, chance) for explanation in explanations])

    def means(weights: np.ndarray) -> dict[str, float | None]:
        highest, at_random = np.average(falls, axis=0, weights=weights).tolist()
        ratio = highest / at_random if at_random > 0 else None
        return {"fall_without_highest": highest, "fall_without_random": at_random, "ratio": ratio}

    return {
        "seed": seed,
        "data": data,
        "tweets": len(falls),
        "words_removed": REMOVED,
        "random_draws": DRAWS,
        "mean_score": float(np.mean([each.prediction.score for each in explanations])),
        **means(np.ones(len(falls))),
        "intervals": bootstrap(means, rows=len(falls), seed=seed),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", metavar="DIR", help="a model folder")
    parser.add_argument("--data", default="semeval18:test", help="a labelled file or corpus")
    parser.add_argument("--tweets", type=int, default=100, metavar="N")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    try:
        figures = measure(Detector.load(given.model), given.data, given.tweets, given.seed)
    except DeadpanError as error:
        parser.error(str(error))
    command = shlex.join(["python", "-m", "benchmarks.explanations", *sys.argv[1:]])
    write_result("explanations", command, figures)
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
