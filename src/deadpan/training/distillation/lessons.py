"""The texts that a student learns from, and the probabilities that it should give them."""

import hashlib
import json
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from deadpan.data.cleaning import Cleaner, choose_normaliser
from deadpan.data.datasets import Dataset, Example, ReadOptions, load_dataset, load_excluded, stream_texts
from deadpan.data.labels import LabelSet, label_key, match_labels, polarity
from deadpan.data.specs import CorpusSpec, parse_spec
from deadpan.data.splits import hold_out
from deadpan.data.tasks import Split, Task, TrainingData
from deadpan.errors import DeadpanError
from deadpan.text.language import arabic_share, languages_of
from deadpan.text.normaliser import Normaliser
from deadpan.training.config import DistillConfig
from deadpan.training.distillation.teachers import Teachers


@dataclass(frozen=True)
class Lessons:
    """The texts are normalised, and `raw` leads back from each to what the teachers are to read."""

    labelled: Split
    unlabelled: list[str]
    dev: Split
    raw: dict[str, str]
    normaliser: Normaliser

    @property
    def texts(self) -> list[str]:
        return self.labelled.texts + self.unlabelled

    @property
    def fingerprint(self) -> str:
        return _hash([self.texts, self.labelled.classes, self.dev.texts, self.dev.classes])


def read_lessons(config: DistillConfig, labels: LabelSet) -> Lessons:
    """Each labelled set gives its share of dev, unless a dev set is named."""
    if not config.data:
        raise DeadpanError("There is no labelled data. Give a file or corpus; a student is calibrated on it.")
    # As in training, the first set must have the named columns, and the others use them where present.
    required = ReadOptions(config.text_column, config.label_column, config.encoding)
    options = replace(required, columns_required=False)
    labelled = [load_dataset(spec, options if at else required) for at, spec in enumerate(config.data)]
    unlabelled = [_sample(spec, config) for spec in config.unlabelled]
    dev = [load_dataset(spec, options, default_split="dev") for spec in config.dev]
    excluded = [*config.exclude, *_own_tests([*config.data, *config.unlabelled])]
    held_out = [load_excluded(spec, options) for spec in excluded]

    cleaner = Cleaner(choose_normaliser(config.normaliser, [*labelled, *dev, *unlabelled]))
    raw = {cleaner.normaliser(text): text for each in [*labelled, *unlabelled] for text in each.texts}
    dev = [cleaner.clean(each, held_out=held_out) for each in dev]
    train: list[Dataset] = []
    for each in labelled:
        train.append(cleaner.clean(each, held_out=[*held_out, *dev], trained_on=train))
        if not config.dev:
            kept, held = hold_out(train[-1].examples, config.dev_share, config.seed)
            train[-1] = Dataset(each.name, kept)
            dev.append(Dataset(each.name, held))
    for each in unlabelled:
        train.append(cleaner.clean(each, held_out=[*held_out, *dev], trained_on=train))

    def pooled(datasets: Sequence[Dataset]) -> Split:
        classes = [match_labels(each, labels, positive_label=_positive(each, config)) for each in datasets]
        return Split(
            [text for each in datasets for text in each.texts], [c for each in classes for c in each]
        )

    if len(set(pooled(dev).classes)) < 2:
        raise DeadpanError("The dev rows hold one class only, and calibrating needs more. Add labelled rows.")
    others = [text for each in train[len(labelled) :] for text in each.texts]
    return Lessons(pooled(train[: len(labelled)]), others, pooled(dev), raw, cleaner.normaliser)


def taught(lessons: Lessons, teachers: Teachers, label_weight: float, store: Path) -> TrainingData:
    """The labelled texts become the target, and the others its source."""
    raw, labels, count = (
        [lessons.raw[text] for text in lessons.texts],
        teachers.labels,
        len(lessons.labelled.texts),
    )
    soft = teachers.probabilities(raw, store)
    soft[:count] += label_weight * (np.eye(len(labels.names))[lessons.labelled.classes] - soft[:count])
    target = replace(lessons.labelled, soft=soft[:count].tolist())
    tasks = [Task("target", "target", labels, target, _hash([target.texts, target.classes]))]
    if lessons.unlabelled:
        source = Split(lessons.unlabelled, soft[count:].argmax(axis=1).tolist(), soft[count:].tolist())
        tasks.append(Task("unlabelled", "source", labels, source, _hash(source.texts)))
    return TrainingData(
        tasks=tasks,
        dev=lessons.dev,
        dev_fingerprint=_hash([lessons.dev.texts, lessons.dev.classes]),
        test=None,
        normaliser=lessons.normaliser,
        arabic_share=arabic_share(raw),
        languages=tuple(each for each in languages_of(raw) if each in teachers.languages),
    )


def _positive(dataset: Dataset, config: DistillConfig) -> str | None:
    """Labels that speak for themselves, such as 0 and 1, need no `positive_label` that they do not hold."""
    keys = {label_key(example.label) for example in dataset.examples}
    unclear = None in map(polarity, keys) or label_key(config.positive_label or "") in keys
    return config.positive_label if unclear else None


def _sample(spec: str, config: DistillConfig) -> Dataset:
    """A reservoir sample, so that a file of any size will do."""
    lots, kept = random.Random(config.seed), list[str]()
    texts = stream_texts(spec, text_column=config.text_column, encoding=config.encoding, required=False)
    for seen, text in enumerate(texts):
        if seen < config.most_unlabelled:
            kept.append(text)
        elif (place := lots.randrange(seen + 1)) < config.most_unlabelled:
            kept[place] = text
    return Dataset(spec, [Example(text, "") for text in kept])


def _own_tests(specs: Sequence[str]) -> list[str]:
    return [
        f"{each.corpus.name}:test"
        for each in map(parse_spec, specs)
        if isinstance(each, CorpusSpec) and each.split in (None, "train") and each.corpus.holds_out("test")
    ]


def _hash(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()
