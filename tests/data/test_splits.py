from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from deadpan.data.examples import Example
from deadpan.data.splits import drop_duplicates, hold_out

examples = st.builds(
    Example,
    st.text("abAB", min_size=1, max_size=3),
    st.sampled_from("01"),
    st.sampled_from([None, *"pqrstu"]),
)


def test_conflicting_copies_take_the_majority_label_and_a_tie_drops_them():
    rows = [Example(*row) for row in ["a0", "a1", "A1", "b0", "b1", "c0", "c0"]]
    assert drop_duplicates(rows, str.lower) == ([Example("A", "1"), Example("c", "0")], 2)


def test_each_class_gives_its_share_and_a_rare_one_is_on_both_sides():
    labels = ["common"] * 200 + ["middling"] * 50 + ["rare"] * 2 + ["lone"]
    rows = [Example(f"text {number}", label) for number, label in enumerate(labels)]
    _, held = hold_out(rows, 0.1, seed=0)
    assert Counter(row.label for row in held) == {"common": 20, "middling": 5, "rare": 1}
    assert held != hold_out(rows, 0.1, seed=1)[1]


@given(st.lists(examples, max_size=40))
def test_no_row_is_lost_and_no_group_straddles(rows):
    kept, held = hold_out(rows, 0.3, seed=0)
    assert Counter(kept + held) == Counter(rows)
    assert {row.group for row in kept} & {row.group for row in held} <= {None}


@given(st.lists(examples, max_size=40), st.randoms())
def test_row_order_changes_nothing(rows, random):
    def sides(rows):
        return [set(side) for side in hold_out(drop_duplicates(rows, str.lower)[0], 0.3, seed=0)]

    assert sides(rows) == sides(random.sample(rows, len(rows)))
