"""Which rows of which tasks each step trains on. The whole plan follows from the seed."""

import math
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import count, cycle, islice

import numpy as np

from deadpan.arrays import Floats
from deadpan.data.tasks import Task
from deadpan.training.methods.base import Method
from deadpan.training.schedules import rate_scale
from deadpan.training.settings import Sampling

DEFAULT_EPOCHS = 4
FEWEST_DEFAULT_STEPS = 100  # four passes over a few hundred rows would barely move the weights


@dataclass(frozen=True, slots=True)
class Step:
    rows: dict[int, list[int]]  # by task
    transfers: bool  # whether the method's own objective applies; other steps are plain
    rate_scale: float
    selectable: bool  # False in a phase without the target
    alone: Set[tuple[int, int]] = frozenset()  # (task, row) of those that are read without their context


def shares(sizes: Sequence[int], progress: float, settings: Sampling) -> Floats:
    """How steps divide between the target, whose size comes first, and each auxiliary task."""
    # Annealing goes from proportional towards even, as in Stickland and Murray (2019).
    powers = {"proportional": 1.0, "temperature": 1 / settings.temperature, "annealed": 1 - 0.8 * progress}
    weights = (np.array(sizes) / max(sizes)) ** powers[settings.sampling]
    weights /= weights.sum()
    if weights[0] < settings.target_share:
        weights *= (1 - settings.target_share) / (1 - weights[0])
        weights[0] = settings.target_share
    return np.asarray(weights)


def make_plan(
    tasks: Sequence[Task], method: Method, settings: Sampling, *, steps: int | None = None
) -> list[Step]:
    """A step holds the target with its sources, or one auxiliary task."""
    sources = [index for index, task in enumerate(tasks) if task.role == "source"]
    auxiliaries = [index for index, task in enumerate(tasks) if task.role == "auxiliary"]
    sizes = [len(tasks[index].train.texts) for index in [0, *auxiliaries]]
    phases = method.phases(sources)
    on_target = sum(phase.share for phase in phases if 0 in phase.tasks)
    steps = steps or settings.max_steps or _steps_for_epochs(tasks, sizes, on_target, settings)
    lengths = [min(round(phase.share * steps), steps - 1) for phase in phases[:-1]]
    lengths.append(steps - sum(lengths))

    # A generator for each task, so that methods with one seed see the target's rows in one order.
    streams = [
        _rows(task, settings, np.random.default_rng([settings.seed, at])) for at, task in enumerate(tasks)
    ]
    plan, lots = [], np.random.default_rng([settings.seed, len(tasks)])
    for (main, _), length in zip(phases, lengths, strict=True):
        groups = [main, *([index] for index in auxiliaries)]
        for step, turn in enumerate(_turns(sizes, length, settings)):
            finishing = 0 in main and step >= (1 - settings.finish_share) * length
            drawn = [0] if finishing else groups[turn]
            rows = {
                task: list(islice(streams[task], settings.batch_size_of(tasks[task].name))) for task in drawn
            }
            transfers = turn == 0 and not finishing
            # So that one model learns to read a text both with its context and without.
            replies = [
                (task, row) for task in rows for row in rows[task] if tasks[task].train.inputs[row].context
            ]
            alone = {each for each in replies if lots.random() < settings.context_dropout}
            plan.append(Step(rows, transfers, rate_scale(step, length, settings), 0 in main, alone))
    return plan


def _steps_for_epochs(
    tasks: Sequence[Task], sizes: Sequence[int], on_target: float, settings: Sampling
) -> int:
    counted = [task for task in tasks if task.role == settings.epoch_over] or [tasks[0]]
    batches = math.ceil(max(len(task.train.texts) / settings.batch_size_of(task.name) for task in counted))
    steps = (
        settings.epochs * batches if settings.epochs else max(DEFAULT_EPOCHS * batches, FEWEST_DEFAULT_STEPS)
    )
    share = np.mean([shares(sizes, progress, settings)[0] for progress in np.linspace(0, 1, 21)])
    return max(1, round(steps / float(share * on_target)))


def _turns(sizes: Sequence[int], steps: int, settings: Sampling) -> Iterator[int]:
    """Each step goes to whoever is furthest behind their share, so shares hold over short runs too."""
    owed = np.zeros(len(sizes))
    for step in range(steps):
        owed += shares(sizes, step / steps, settings)
        turn = int(owed.argmax())
        owed[turn] -= 1
        yield turn


def _rows(task: Task, settings: Sampling, random: np.random.Generator) -> Iterator[int]:
    """Row numbers without end. Balanced, the classes take turns, which repeats the rows of small ones.

    Pooled data sets are each balanced on their own, so that where a text is from says nothing of its label.
    """

    def shuffled(rows: np.ndarray) -> Iterator[int]:
        while True:
            yield from random.permutation(rows).tolist()

    classes = np.array(task.train.classes)
    if not settings.balance or task.role == "auxiliary":
        return shuffled(np.arange(len(classes)))
    streams = [
        map(next, cycle([shuffled(rows[classes[rows] == each]) for each in np.unique(classes[rows])]))
        for rows in task.train.sets
    ]
    if len(streams) == 1:
        return streams[0]
    chances = task.train.set_shares(settings.temperature)
    return (next(streams[random.choice(len(streams), p=chances)]) for _ in count())
