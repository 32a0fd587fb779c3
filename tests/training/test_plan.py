from collections import Counter

import pytest

from deadpan.data.labels import LabelSet
from deadpan.data.tasks import Split, Task
from deadpan.text.inputs import Input
from deadpan.training.methods import find_method
from deadpan.training.plan import make_plan
from deadpan.training.settings import Sampling


def task(role, rows):
    classes = [int(row % 10 == 0) for row in range(rows)]
    return Task(role, role, LabelSet(("a", "b"), True), Split([Input("")] * rows, classes))


TARGET, SOURCE = task("target", 100), task("source", 1000)
AUXILIARIES = [task("auxiliary", 400), task("auxiliary", 1600)]


def plan(tasks, method="mtl", **settings):
    return make_plan(tasks, find_method(method)(), Sampling(batch_size=10, **settings))


def shares(steps):
    counts = Counter(min(step.rows) for step in steps)
    return [counts[index] / len(steps) for index in range(3)]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [0.5, 0.1, 0.4]),
        ({"target_share": 0.8}, [0.8, 0.04, 0.16]),
        ({"target_share": 0}, [1 / 21, 4 / 21, 16 / 21]),
        ({"target_share": 0, "sampling": "temperature", "temperature": 2}, [1 / 7, 2 / 7, 4 / 7]),
        ({"sampling": "temperature", "temperature": 2}, [1 / 2, 1 / 6, 1 / 3]),
    ],
)
def test_tasks_get_the_configured_shares(settings, expected):
    assert shares(plan([TARGET, *AUXILIARIES], max_steps=420, **settings)) == pytest.approx(
        expected, abs=0.003
    )


def test_annealing_goes_from_proportional_towards_even():
    steps = plan([TARGET, *AUXILIARIES], max_steps=4000, sampling="annealed", target_share=0)
    late = [1, 4**0.2, 16**0.2]
    assert shares(steps[:100]) == pytest.approx([1 / 21, 4 / 21, 16 / 21], abs=0.02)
    assert shares(steps[-100:]) == pytest.approx([each / sum(late) for each in late], abs=0.02)


def test_a_target_larger_than_its_least_share_keeps_its_own():
    steps = plan([task("target", 8000), *AUXILIARIES], max_steps=500)
    assert shares(steps) == pytest.approx([0.8, 0.04, 0.16], abs=0.003)


def test_sources_go_with_the_target_and_auxiliary_tasks_go_alone():
    steps = plan([TARGET, SOURCE, SOURCE, *AUXILIARIES], max_steps=40)
    assert {(tuple(step.rows), not step.transfers) for step in steps} == {
        ((0, 1, 2), False),
        ((3,), True),
        ((4,), True),
    }


def test_balance_gives_each_class_half_of_every_batch():
    for step in plan([TARGET, SOURCE], max_steps=30):
        assert [sum(row % 10 == 0 for row in rows) for rows in step.rows.values()] == [5, 5]


@pytest.mark.parametrize("others", [[], [SOURCE], AUXILIARIES])
def test_an_epoch_is_one_pass_over_the_target(others):
    rows = Counter(
        row for step in plan([TARGET, *others], epochs=3, balance=False) for row in step.rows.get(0, [])
    )
    assert rows == dict.fromkeys(range(100), 3)


def test_an_epoch_can_be_a_pass_over_the_source():
    assert len(plan([TARGET, SOURCE], epochs=2, epoch_over="source")) == 200


def test_sequential_trains_on_the_source_and_then_on_the_target_with_a_new_schedule():
    steps = plan([TARGET, SOURCE], method="sequential", max_steps=40)
    assert [(tuple(step.rows), step.selectable) for step in steps] == [((1,), False)] * 20 + [
        ((0,), True)
    ] * 20
    assert [step.rate_scale for step in steps[:20]] == [step.rate_scale for step in steps[20:]]


@pytest.mark.parametrize("length", [50, 1000])
def test_max_steps_is_the_length_of_the_schedule(length):
    scales = [step.rate_scale for step in plan([TARGET], max_steps=length, epochs=99)]
    peak = length // 10
    assert len(scales) == length
    assert scales[: peak + 1] == pytest.approx([*(step / peak for step in range(1, peak + 1)), 1])
    assert scales[peak + (length - peak) // 3] == pytest.approx(0.75)
    assert 0 < scales[-1] < 0.002


def test_a_finish_is_on_the_target_alone():
    steps = plan([TARGET, SOURCE, *AUXILIARIES], max_steps=40, finish_share=0.25)
    assert {(tuple(step.rows), step.transfers) for step in steps[30:]} == {((0,), False)}
    assert [step.rows for step in steps[:30]] == [
        step.rows for step in plan([TARGET, SOURCE, *AUXILIARIES], max_steps=40)[:30]
    ]


def test_a_task_can_have_its_own_batch_size():
    steps = plan([TARGET, SOURCE], method="mtl", batch_sizes={"source": 4}, max_steps=7)
    assert [(len(step.rows[0]), len(step.rows[1])) for step in steps] == [(10, 4)] * 7
