"""From DATA arguments to the tasks of one training run, with no text on both sides of a split."""

import itertools
import logging
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from deadpan.data.cleaning import Cleaner, choose_normaliser
from deadpan.data.datasets import Dataset, Example, ReadOptions, load_dataset, load_excluded, stream_inputs
from deadpan.data.groups import groups_to_split_by
from deadpan.data.labels import LabelSet, find_labels, label_key, match_labels, polarity
from deadpan.data.options import Trained
from deadpan.data.settings import DataSettings, StudentData
from deadpan.data.specs import CorpusSpec, FileSpec, FrameSpec, parse_spec
from deadpan.data.splits import hold_out
from deadpan.data.tasks import UNLABELLED, Split, Task, TrainingData
from deadpan.errors import DeadpanError
from deadpan.text.inputs import Input
from deadpan.text.language import arabic_share, languages_of

log = logging.getLogger(__name__)

FEWEST_ROWS = 10


def prepare(
    settings: DataSettings, teachers_labels: LabelSet | None = None, *, start: Trained | None = None
) -> TrainingData:
    """A text stays in the first of test, dev, the targets, the sources and the unlabelled sets that has it.

    Auxiliary tasks lose only the texts of test and dev, since they teach other labels.
    The texts of `exclude` stay out of everything but test. If `start` reads context, a file's is looked for.
    """
    options = settings.options.for_model(start) if start and start.reads_context else settings.options
    raw = _read(settings, options, for_student=teachers_labels is not None)
    normaliser = choose_normaliser(
        settings.normaliser, [*raw.targets, *raw.devs, *raw.sources, *raw.unlabelled]
    )
    cleaner = Cleaner(normaliser, drop_near_copies=settings.drop_near_copies)

    builder = _TaskBuilder(settings, cleaner)
    builder.add_target(raw, teachers_labels)
    for spec, dataset in zip(settings.source, raw.sources, strict=True):
        builder.add_source(spec, dataset)
    if raw.unlabelled:
        builder.add_unlabelled(raw.unlabelled)
    for spec, dataset in zip(settings.aux, raw.auxiliaries, strict=True):
        builder.add_auxiliary(spec, dataset)

    texts = [text for each in [*raw.targets, *raw.unlabelled] for text in each.texts]
    return TrainingData(
        builder.tasks,
        raw.test,
        normaliser,
        cleaner.raw,
        arabic_share(texts),
        languages_of(texts),
        frozenset(cleaner.keys_of(builder.held_out)),
        settings.context_column,
    )


@dataclass(frozen=True, kw_only=True)
class _RawSets:
    """A run's data sets, as they were read."""

    targets: list[Dataset]
    has_dev: list[bool]  # for each target, whether `devs` already serve it
    devs: list[Dataset]
    test: Dataset | None
    own_tests: list[Dataset]  # kept out of training even unasked, so that a later `evaluate` is honest
    excluded: list[Dataset]
    sources: list[Dataset]
    auxiliaries: list[Dataset]
    unlabelled: list[Dataset]


def _read(settings: DataSettings, options: ReadOptions, *, for_student: bool) -> _RawSets:
    # The first set must have the named columns, and the others use them where present.
    first = settings.data[0]
    where_present = replace(options, columns_required=False)
    like_target = where_present if for_student else _with_column(first, _seeking_context(options))
    targets = [load_dataset(spec, options if spec == first else where_present) for spec in settings.data]

    test = load_dataset(settings.test, like_target, default_split="test") if settings.test else None
    devs = [load_dataset(spec, like_target, default_split="dev") for spec in settings.dev]
    takes_own_dev = settings.dev_from_corpus and not devs
    own_devs = [_own_split(spec, options, "dev") if takes_own_dev else None for spec in settings.data]
    has_context = any(row.context for each in targets for row in each.examples)
    like_replies = replace(where_present, seeks_context=has_context)
    unlabelled = _unlabelled(settings, like_replies) if isinstance(settings, StudentData) else []

    untested = [*(settings.data[1:] if test else settings.data), *(each.name for each in unlabelled)]
    if settings.test_share and not test:
        test = _own_split(first, options, "test")
    if settings.test_share and not test:
        groups = groups_to_split_by(targets[0])
        kept, held = hold_out(targets[0].examples, settings.test_share, settings.splitting_seed, groups)
        test = Dataset(f"The test split of {targets[0].name}", held)
        targets[0] = replace(targets[0], examples=kept)

    return _RawSets(
        targets=targets,
        has_dev=[bool(devs or own) for own in own_devs],
        devs=[*devs, *filter(None, own_devs)],
        test=test,
        own_tests=[each for spec in untested if (each := _own_split(spec, options, "test"))],
        excluded=[load_excluded(spec, where_present) for spec in settings.exclude],
        sources=[load_dataset(spec, where_present) for spec in settings.source],
        auxiliaries=[load_dataset(spec, where_present) for spec in settings.aux],
        unlabelled=unlabelled,
    )


class _TaskBuilder:
    """Cleans each data set against those that came before it, so the order of the calls matters."""

    def __init__(self, settings: DataSettings, cleaner: Cleaner) -> None:
        self._settings, self._cleaner = settings, cleaner
        self.tasks: list[Task] = []
        self.held_out: list[Dataset] = []
        self._trained_on: list[Dataset] = []

    def add_target(self, raw: _RawSets, teachers_labels: LabelSet | None) -> None:
        settings, labels = self._settings, teachers_labels
        asked = [*filter(None, [raw.test]), *raw.excluded]
        # A dev set that the user named may be a corpus's own test split.
        not_in_dev = asked if settings.dev else [*asked, *raw.own_tests]
        devs = [self._cleaner.clean(each, held_out=not_in_dev) for each in raw.devs]
        self.held_out += [*asked, *raw.own_tests, *devs]

        for target, has_dev in zip(raw.targets, raw.has_dev, strict=True):
            pool = self._unseen(target)
            labels = labels or _target_labels(pool, settings.positive_label)
            if not has_dev:
                pool, dev = _split_off_dev(pool, settings.dev_share, settings.splitting_seed)
                devs.append(dev)
                self.held_out.append(dev)
            self._trained_on.append(pool)
        assert labels

        def pooled(datasets: Sequence[Dataset]) -> Split:
            named = settings.positive_label if teachers_labels else None
            return Split.pooled([Split.of(each, labels, _if_needed(named, each)) for each in datasets])

        task = Task("target", "target", labels, pooled(self._trained_on), pooled(devs), raw.targets[0].name)
        _check_dev(task, devs[0].name)
        if raw.test:
            match_labels(raw.test, labels)  # refuses a stray label now, and not after training
        self.tasks.append(task)

    def add_source(self, spec: str, dataset: Dataset) -> None:
        pool = self._unseen(dataset)
        self._trained_on.append(pool)
        name, labels = _task_name(spec, self.tasks), _source_labels(pool, self._settings.positive_label)
        self.tasks.append(Task(name, "source", labels, Split.of(pool, labels), origin=dataset.name))

    def add_unlabelled(self, datasets: Sequence[Dataset]) -> None:
        """As one task, whose labels the teachers will replace."""
        inputs = []
        for dataset in datasets:
            self._trained_on.append(pool := self._unseen(dataset))
            inputs += pool.inputs
        self.tasks.append(Task(UNLABELLED, "source", self.tasks[0].labels, Split(inputs, [0] * len(inputs))))

    def add_auxiliary(self, spec: str, dataset: Dataset) -> None:
        settings, pool = self._settings, self._cleaner.clean(dataset, held_out=self.held_out)
        name, labels, dev = _task_name(spec, self.tasks), find_labels(pool), Split()
        if share := min(settings.dev_share, settings.aux_dev_rows / len(pool.examples)):
            pool, held = _split_off_dev(pool, share, settings.splitting_seed)
            dev = Split.of(held, labels)
        self.tasks.append(Task(name, "auxiliary", labels, Split.of(pool, labels), dev))

    def _unseen(self, dataset: Dataset) -> Dataset:
        return self._cleaner.clean(dataset, held_out=self.held_out, trained_on=self._trained_on)


def _seeking_context(options: ReadOptions) -> ReadOptions:
    """A dev or test set without the context column is read as `evaluate` reads it: alone, with a warning."""
    if not (column := options.context_column):
        return options
    return replace(options, context_column=None, seeks_context=True, trained_column=column)


def _with_column(target: str, options: ReadOptions) -> ReadOptions:
    """The target's `@column` holds for its dev and test sets too."""
    column = None if options.label_column else parse_spec(target).column
    return replace(options, label_column=column, columns_required=False) if column else options


def own_split_spec(name: str, split: str) -> str | None:
    """That split of the corpus whose training rows `name` gives, if it has one."""
    spec = parse_spec(name)
    if isinstance(spec, CorpusSpec) and spec.split in (None, "train") and spec.corpus.holds_out(split):
        return f"{spec.corpus.name}:{split}" + (f"@{spec.column}" if spec.column else "")
    return None


def _own_split(name: str, options: ReadOptions, split: str) -> Dataset | None:
    return load_dataset(spec, options) if (spec := own_split_spec(name, split)) else None


def _unlabelled(settings: StudentData, options: ReadOptions) -> list[Dataset]:
    """A reservoir sample of each, so that a file of any size will do. A context's turns are texts too."""
    datasets = []
    for spec in settings.unlabelled:
        lots, kept = random.Random(settings.seed), list[Input]()
        for seen, turn in enumerate(turn for each in stream_inputs(spec, options) for turn in each.thread()):
            if seen < settings.most_unlabelled:
                kept.append(turn)
            elif (place := lots.randrange(seen + 1)) < settings.most_unlabelled:
                kept[place] = turn
        datasets.append(Dataset(spec, [Example(text, "", context=context) for text, context in kept]))
    return datasets


def _if_needed(positive_label: str | None, dataset: Dataset) -> str | None:
    """Labels that speak for themselves, such as 0 and 1, need no `positive_label` that they do not hold."""
    keys = {label_key(example.label) for example in dataset.examples}
    return positive_label if None in map(polarity, keys) or label_key(positive_label or "") in keys else None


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
    train, dev = hold_out(pool.examples, share, seed, groups_to_split_by(pool))
    log.info(f"{pool.name}: held out {len(dev):,} of them as dev")
    return Dataset(pool.name, train), Dataset(f"The dev split of {pool.name}", dev)


def _check_dev(target: Task, name: str) -> None:
    if target.labels.has_positive and len(classes := set(target.dev.classes)) < 2:
        raise DeadpanError(
            f"{name} has no row labelled {target.labels.names[1 not in classes]!r}, and choosing a threshold "
            "needs both classes. Add rows with that label."
        )


def _source_labels(dataset: Dataset, positive_label: str | None) -> LabelSet:
    labels = find_labels(dataset)
    keys = [label_key(label) for label in labels.names]
    if positive_label and not labels.has_positive and len(keys) == 2 and label_key(positive_label) in keys:
        return find_labels(dataset, positive_label=positive_label)
    return labels


def _task_name(spec: str, earlier: Sequence[Task]) -> str:
    match parse_spec(spec):
        case FileSpec(path, column):
            # `reviews/train.csv` is better known by its folder.
            named = path.absolute().parent.name if path.stem.lower() == "train" else path.stem
            origin = "stdin" if str(path) == "-" else named
        case FrameSpec(_, name, column):
            origin = name.strip("<>")
        case CorpusSpec(corpus, _, column):
            origin, column = corpus.name, column or corpus.tasks[0]
            # Every source is a sarcasm task, so that name would tell none apart.
            column = None if column == "sarcasm" else column
    choices = [column, f"{origin}-{column}"] if column else [origin]
    numbered = (f"{choices[-1]}-{number}" for number in itertools.count(2))
    taken = {task.name for task in earlier}
    return next(name for name in itertools.chain(choices, numbered) if name not in taken)
