import pytest

from deadpan.data.examples import Dataset, Example
from deadpan.data.labels import LabelSet, find_labels, match_labels
from deadpan.errors import DeadpanError

BUILT_IN = LabelSet(("literal", "sarcastic"), has_positive=True)
ONE_TWO = LabelSet(("1", "2"), has_positive=True)
MOODS = LabelSet(("anger", "joy", "none"), has_positive=False)


def labelled(*labels):
    return Dataset("posts.csv", [Example("a text", label) for label in labels])


@pytest.mark.parametrize(
    ("negative", "positive"),
    [
        ("0", "1"),
        ("0.0", "1.0"),
        ("-1", "1"),
        ("FALSE", "True"),
        ("no", "Yes"),
        ("جاد", "ساخر"),
        ("غير ساخر", "ساخر"),
        ("not_sarcasm", "sarcasm"),
        ("notsarc", "sarc"),
        ("is_not_sarcastic", "is_sarcastic"),
        ("-1", "+1"),
        ("\u0660", "\u0661"),
        ("non-ironic", "ironic"),
        ("None", "Sarcastic"),
        ("straight", "irony"),
    ],
)
def test_the_positive_class_comes_second_in_the_users_spelling(negative, positive):
    expected = LabelSet((negative, positive), has_positive=True)
    assert find_labels(labelled(positive, negative)) == find_labels(labelled(negative, positive)) == expected


@pytest.mark.parametrize("names", [("1", "2"), ("-1", "0"), ("irony", "sarcasm"), ("negative", "positive")])
def test_an_unclear_pair_has_a_positive_class_only_when_named(names):
    assert find_labels(labelled(*names)) == LabelSet(names, has_positive=False)
    assert find_labels(labelled(*names), positive_label=names[0]) == LabelSet(names[::-1], has_positive=True)


def test_spellings_of_one_class_merge_under_the_commonest():
    dataset = labelled("Sarcastic", "sarcastic ", "sarcastic", "0", "0.0", "0")
    labels = find_labels(dataset)
    assert labels.names == ("0", "sarcastic")
    assert match_labels(dataset, labels) == [1, 1, 1, 0, 0, 0]


@pytest.mark.parametrize(
    ("labels", "positive_label", "message"),
    [
        (["yes", "Yes"], None, "one class only, 'Yes'"),
        ([str(number) for number in range(700, 730)], None, "'700'.*look like ids"),
        (["1", "2"], "3", "is '3', but the labels of posts.csv are '1', '2'"),
        (["a", "b", "c"], "a", "for two classes, but posts.csv has 3"),
    ],
)
def test_labels_that_cannot_be_trained_on_are_named(labels, positive_label, message):
    with pytest.raises(DeadpanError, match=message):
        find_labels(labelled(*labels), positive_label=positive_label)


@pytest.mark.parametrize(
    ("values", "labels", "positive_label", "classes"),
    [
        (["SARCASTIC", "literal"], BUILT_IN, None, [1, 0]),
        (["1", "0", "1.0"], BUILT_IN, None, [1, 0, 1]),
        (["not_sarcasm"], BUILT_IN, None, [0]),
        (["1", "2"], BUILT_IN, "2", [0, 1]),
        (["1"], BUILT_IN, "2", [0]),
        (["1", "2"], ONE_TWO, None, [0, 1]),
        (["1", "0"], ONE_TWO, None, [1, 0]),
        (["None", "joy"], MOODS, None, [2, 1]),
    ],
)
def test_labels_match_by_name_or_else_by_polarity(values, labels, positive_label, classes):
    assert match_labels(labelled(*values), labels, positive_label=positive_label) == classes


@pytest.mark.parametrize(
    ("values", "labels", "positive_label", "message"),
    [
        (["0", "1", "maybe"], BUILT_IN, None, "the label 'maybe', but"),
        (["1", "2"], BUILT_IN, None, "the label '2', but.*--positive-label"),
        (["literal", "sarcastic", "irony"], BUILT_IN, None, "the label 'irony', but"),
        (["0", "1"], MOODS, None, "the label '0', '1', but"),
        (["1", "2"], BUILT_IN, "3", "--positive-label is '3'"),
        (["joy"], MOODS, "joy", "does not apply"),
    ],
)
def test_a_label_that_fits_nothing_is_named(values, labels, positive_label, message):
    with pytest.raises(DeadpanError, match=message):
        match_labels(labelled(*values), labels, positive_label=positive_label)


@pytest.mark.parametrize(
    "spellings",
    [("not sarcastic", "Not_Sarcastic", "not-sarcastic"), ("ساخر", "\u200fساخر", "سَاخِر"), ("1", "\uff11")],
)
def test_separators_and_marks_that_cannot_be_seen_make_no_new_class(spellings):
    assert len(find_labels(labelled(*spellings, "other")).names) == 2


def test_codes_that_only_look_alike_stay_apart():
    codes = ["1-2", "12", "1.1", "1.10", "01", "1", "A", "A-"]
    assert len(find_labels(labelled(*codes * 2)).names) == len(codes)


def test_a_positive_label_that_no_row_has_is_pointed_out(caplog):
    match_labels(labelled("sarcastic"), BUILT_IN, positive_label="sarcastc")
    assert caplog.messages == ["posts.csv has no label 'sarcastc', so 'sarcastic' counts as literal."]
