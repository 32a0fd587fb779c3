import pytest

from deadpan.errors import DeadpanError
from deadpan.tables import Table
from deadpan.tables.columns import find_column, find_label_column, find_text_column


def table(header):
    return Table("posts.csv", tuple(header.split(",")), iter([]))


@pytest.mark.parametrize(
    ("header", "text", "label"),
    [
        ("id,text,label,emoji,tag", 1, 2),
        ("tweet,sarcasm,sentiment,dialect", 0, 1),
        ("Tweet index,Label,Tweet text", 2, 1),
        ("text,sarcasm_label", 0, 1),
        ("ID, TWEET, LABEL", 1, 2),
        (",tweet,sarcastic,rephrase,sarcasm,irony", 1, 2),
        ("is_sarcastic,headline,link", 1, 0),
        ("comment, TEXT ,target,Label", 1, 3),
        ("الرقم,\u200fالنَّص,التصنيف", 1, 2),
        ("ساخر,نص_التغريدة", 1, 0),
    ],
)
def test_usual_names_are_found(header, text, label):
    assert find_text_column(table(header), None) == text
    assert find_label_column(table(header), None) == label


def test_columns_of_equal_standing_ask_for_the_option():
    with pytest.raises(DeadpanError, match=r"posts.csv.*'review', 'Comment'.*--text-column"):
        find_text_column(table("review,Comment"), None)
    with pytest.raises(DeadpanError, match="--label-column"):
        find_label_column(table("sarcasm,irony"), None)


def test_a_given_name_wins_in_any_case_and_spacing():
    assert find_text_column(table("text, Their_Words"), "their words") == 1


def test_an_exact_name_tells_two_spellings_apart():
    assert find_column(table("Text,text"), "text") == 1
    assert find_column(table("Text,text"), "label") is None


def test_a_repeated_name_is_refused():
    with pytest.raises(DeadpanError, match="columns 1 and 3"):
        find_text_column(table("text,id,text"), None)


@pytest.mark.parametrize("given", [None, "words"])
def test_a_missing_column_lists_the_others(given):
    with pytest.raises(DeadpanError, match=r"posts.csv.*'id', 'blurb'"):
        find_text_column(table("id,blurb"), given)
