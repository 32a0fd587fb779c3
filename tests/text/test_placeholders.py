import pytest

from deadpan import Detector
from deadpan.text.normaliser import Normaliser

NOT_POSTS = {
    "placeholder": [
        *("[ Removed by Reddit ]", "[Deleted]", "\u200esticker omitted", "This message was deleted."),
        *("7/9/25, 20:05 - Lee: <Media omitted>", "<تم استبعاد الوسائط>", "تم حذف هذه الرسالة", "#NAME?"),
        *("IMG-0042.jpg (file attached)", "nan", "<NA>", "\\N", "[object Object]"),
    ],
    "number or a date": [
        *("42", "-3.5e+10", "$1,200.50", "٢٠٢٥/٩/٧", "2025-09-07T20:05:11Z", "Sep 7th, 2025", "8:05 PM"),
        *("Sun Sep 07 20:05:11 +0000 2025", "+1 (555) 010-0199", "٧ سبتمبر ٢٠٢٥"),
    ],
    "links or mentions": ["www.example.org", "https://example.org/a @kim"],
}


@pytest.fixture(scope="module")
def detector():
    return Detector.load()


@pytest.mark.parametrize(("reason", "text"), [(why, each) for why in NOT_POSTS for each in NOT_POSTS[why]])
def test_what_is_not_a_post_keeps_its_place_and_gets_a_reason(detector, reason, text):
    unscored, scored = detector.predict([text, "the tram is late"])
    assert (unscored.score, unscored.label) == (None, None)
    assert reason in unscored.error
    assert scored.label
    assert Normaliser(fold=True)(text) == "" != Normaliser(rules=1)(text)


def test_short_posts_that_resemble_them_are_scored(detector):
    posts = ["10/10", "3 hours", "2025 :(", "100!!!", "<3", "May", "deleted", "my post was [removed], great"]
    posts += ["None", "Nan"]
    assert [each.error for each in detector.predict(posts)] == [None] * len(posts)
