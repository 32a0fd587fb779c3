"""From DATA arguments to the tasks of one training run, with no text on both sides of a split."""

import hashlib
import itertools
import json
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Literal

from deadpan.data.cleaning import Cleaner, choose_normaliser
from deadpan.data.datasets import USUAL, Dataset, ReadOptions, load_dataset, load_excluded
from deadpan.data.labels import LabelSet, find_labels, label_key, match_labels
from deadpan.data.specs import CorpusSpec, FileSpec, parse_spec
from deadpan.data.splits import hold_out
from deadpan.errors import DeadpanError
from deadpan.text.language import Language, arabic_share, languages_of
from deadpan.text.normaliser import Normaliser

log = logging.getLogger(__name__)

Role = Literal["target", "source", "auxiliary"]

FEWEST_ROWS = 10


@dataclass(frozen=True)
class Split:
    """Normalised texts, and the index of each one's label. A student learns `soft` probabilities instead."""

    texts: list[str]
    classes: list[int]
    soft: list[list[float]] | None = None


@dataclass(frozen=True)
class Task:
    name: str
    role: Role
    labels: LabelSet
    train: Split
    fingerprint: str
    origin: str = ""  # the data's name, for messages


@dataclass(frozen=True)
class TrainingData:
    """`tasks` holds the target, then the sources, then the auxiliaries. `test` is raw, as it was read."""

    tasks: list[Task]
    dev: Split
    dev_fingerprint: str
    test: Dataset | None
    normaliser: Normaliser
    arabic_share: float
    languages: tuple[Language, ...]
    held_out_keys: frozenset[str] = frozenset()  # of dev, test and the excluded texts


def prepare(
    target: str,
    *,
    sources: Sequence[str] = (),
    auxiliaries: Sequence[str] = (),
    dev: str | None = None,
    test: str | None = None,
    exclude: Sequence[str] = (),
    options: ReadOptions = USUAL,
    positive_label: str | None = None,
    normaliser: Mapping[str, object] = MappingProxyType({}),
    drop_near_copies: bool = False,
    dev_share: float = 0.1,
    test_share: float = 0.0,
    seed: int = 0,
) -> TrainingData:
    """A text stays in the first of test, dev, target and the sources that has it.

    Auxiliary tasks lose only the texts of test and dev, since they teach other labels.
    The texts of `exclude` stay out of everything but test.
    """
    where_present = replace(options, columns_required=False)
    target_set = load_dataset(target, options)
    dev_set = _companion(target, dev, options, "dev")
    test_set = _companion(target, test, options, "test")
    if test_share and not test_set:
        kept, held = hold_out(target_set.examples, test_share, seed)
        test_set = Dataset(f"The test split of {target_set.name}", held)
        target_set = replace(target_set, examples=kept)
    excluded = [load_excluded(spec, options) for spec in exclude]
    source_sets = [load_dataset(spec, where_present) for spec in sources]
    auxiliary_sets = [load_dataset(spec, where_present) for spec in auxiliaries]
    chosen = choose_normaliser(normaliser, [target_set, *filter(None, [dev_set]), *source_sets])
    cleaner = Cleaner(chosen, drop_near_copies=drop_near_copies)

    # A corpus's own test split stays out of training even unasked, so that a later `evaluate` is honest.
    tested = [*filter(None, [test_set]), *excluded]
    if dev_set:
        dev_set = cleaner.clean(dev_set, held_out=tested if test or test_share or not dev else excluded)
    pool = cleaner.clean(target_set, held_out=[*tested, *filter(None, [dev_set])])
    labels = _target_labels(pool, positive_label)
    train_set, dev_set = (pool, dev_set) if dev_set else _split_off_dev(pool, dev_share, seed)
    dev_split = _dev_split(dev_set, labels)
    test_set = test_set if test or test_share else None
    if test_set:
        match_labels(test_set, labels)

    tasks = [_task("target", "target", train_set, labels)]
    held_out, trained_on = [*tested, dev_set], [train_set]
    for spec, dataset in zip(sources, source_sets, strict=True):
        trained_on.append(cleaner.clean(dataset, held_out=held_out, trained_on=trained_on))
        tasks.append(_other_task(_task_name(spec, tasks), "source", trained_on[-1], positive_label))
    for spec, dataset in zip(auxiliaries, auxiliary_sets, strict=True):
        cleaned = cleaner.clean(dataset, held_out=held_out)
        tasks.append(_other_task(_task_name(spec, tasks), "auxiliary", cleaned, None))

    return TrainingData(
        tasks=tasks,
        dev=dev_split,
        dev_fingerprint=_fingerprint(dev_split, labels),
        test=test_set,
        normaliser=cleaner.normaliser,
        arabic_share=arabic_share(target_set.texts),
        languages=languages_of(target_set.texts),
        held_out_keys=frozenset(cleaner.keys_of(held_out)),
    )


def _companion(target: str, given: str | None, options: ReadOptions, split: str) -> Dataset | None:
    """The target's dev or test set: the one given, or else its corpus's own."""
    spec = parse_spec(target)
    if spec.column and not options.label_column:
        options = replace(options, label_column=spec.column, columns_required=False)
    if given:
        return load_dataset(given, options, default_split=split)
    if isinstance(spec, CorpusSpec) and spec.split in (None, "train") and spec.corpus.holds_out(split):
        return load_dataset(
            f"{spec.corpus.name}:{split}" + (f"@{spec.column}" if spec.column else ""), options
        )
    return None


def _target_labels(pool: Dataset, positive_label: str | None) -> LabelSet:
    if len(pool.examples) < FEWEST_ROWS:
        raise DeadpanError(
            f"{pool.name} has {len(pool.examples)} rows of distinct texts, and training needs at least "
            f"{FEWEST_ROWS}. Label more; a useful detector takes hundreds."
        )
    labels = find_labels(pool, positive_label=positive_label)
    if len(labels.names) == 2 and not labels.has_positive:
        raise DeadpanError(
            f"{pool.name} has the labels {labels.names[0]!r} and {labels.names[1]!r}. "
            "Say which one means sarcastic with --positive-label."
        )
    if len(labels.names) > 2:
        # A slip such as `N/A`, or a header pasted twice, would otherwise become a class unseen.
        counts = Counter(match_labels(pool, labels)).most_common()
        listed = ", ".join(f"{labels.names[index]!r} ({rows:,})" for index, rows in counts)
        log.warning(
            f"{pool.name} has {len(counts)} classes, so `score` will be that of the predicted class, not of "
            f"sarcasm. If you meant two, correct or remove the other rows. The labels are {listed}."
        )
    return labels


def _split_off_dev(pool: Dataset, share: float, seed: int) -> tuple[Dataset, Dataset]:
    train, dev = hold_out(pool.examples, share, seed)
    log.info(f"{pool.name}: held out {len(dev):,} of them as dev")
    return Dataset(pool.name, train), Dataset(f"The dev split of {pool.name}", dev)


def _dev_split(dev: Dataset, labels: LabelSet) -> Split:
    split = Split(dev.texts, match_labels(dev, labels))
    if labels.has_positive and len(set(split.classes)) < 2:
        missing = labels.names[0 if 1 in split.classes else 1]
        raise DeadpanError(
            f"{dev.name} has no row labelled {missing!r}, and choosing a threshold needs both classes. "
            "Add rows with that label."
        )
    return split


def _other_task(name: str, role: Role, dataset: Dataset, positive_label: str | None) -> Task:
    labels = find_labels(dataset)
    keys = [label_key(label) for label in labels.names]
    if positive_label and not labels.has_positive and len(keys) == 2 and label_key(positive_label) in keys:
        labels = find_labels(dataset, positive_label=positive_label)
    return _task(name, role, dataset, labels)


def _task(name: str, role: Role, dataset: Dataset, labels: LabelSet) -> Task:
    train = Split(dataset.texts, match_labels(dataset, labels))
    return Task(name, role, labels, train, _fingerprint(train, labels), dataset.name)


def _task_name(spec: str, earlier: Sequence[Task]) -> str:
    match parse_spec(spec):
        case FileSpec(path, column):
            # `reviews/train.csv` is better known by its folder.
            named = path.absolute().parent.name if path.stem.lower() == "train" else path.stem
            origin = "stdin" if str(path) == "-" else named
        case CorpusSpec(corpus, _, column):
            origin, column = corpus.name, column or corpus.tasks[0]
            # Every source is a sarcasm task, so that name would tell none apart.
            column = None if column == "sarcasm" else column
    choices = [column, f"{origin}-{column}"] if column else [origin]
    numbered = (f"{choices[-1]}-{number}" for number in itertools.count(2))
    taken = {task.name for task in earlier}
    return next(name for name in itertools.chain(choices, numbered) if name not in taken)


def _fingerprint(split: Split, labels: LabelSet) -> str:
    return hashlib.sha256(json.dumps([labels.names, split.texts, split.classes]).encode()).hexdigest()
