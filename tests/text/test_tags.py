import pytest

from deadpan import Detector
from deadpan.model.saved import SavedModel
from deadpan.text.normaliser import Normaliser

PLAIN = "The parcel came on time."


@pytest.fixture(scope="module")
def detector():
    return Detector.load()


@pytest.mark.parametrize(
    ("form", "tag"),
    [
        ("{} /s", "/s"),
        ("{}/S", "/S"),
        ("{}\\n\\n(/s)", "/s"),
        ("<p>{} &#47;sarc</p>", "/sarc"),
        ("{} </sarcasm>", "</sarcasm>"),
        ("{} #Sarcasm https://example.org/a", "#Sarcasm"),
        ("#sarcastic {}", "#sarcastic"),
        ("{} #سخرية", "#سخرية"),
    ],
)
def test_a_clear_tag_decides_the_label_and_never_reaches_the_model(detector, form, tag):
    plain, tagged = detector.predict([PLAIN, form.format(PLAIN)])
    assert (plain.label, plain.tag) == ("literal", None)
    assert (tagged.label, tagged.score, tagged.tag) == ("sarcastic", 1, tag)
    assert tagged.probabilities == {"literal": 0, "sarcastic": 1}
    normalise = Normaliser(drop_links=True)
    assert normalise(form.format(PLAIN)) == PLAIN


def test_a_tag_can_end_a_clause(detector):
    assert detector.predict("Quick work /s and the box was wet")[0].tag == "/s"


def test_a_tag_in_doubt_decides_nothing(detector):
    texts = [
        *("I am #not going", "Rain on my wedding day #irony", "#sarcasm is hard to spot", "I mean it, no /s"),
        *("you forgot the /s", "it does 3 km/s", "it does 3 MB /s", "see https://example.org/#sarcasm"),
        *("see example.org/s", "/s/ Kim Lee", "the end </s>", "#sarcasmdetection works"),
    ]
    assert [each.tag for each in detector.predict(texts)] == [None] * len(texts)


def test_measuring_and_teaching_never_see_a_tag():
    plain, tagged = SavedModel().predict([PLAIN, f"{PLAIN} /s"])
    assert tagged == plain


def test_a_model_honours_tags_only_if_it_was_saved_to(model):
    plain, tagged = Detector.load(model).predict([PLAIN, f"{PLAIN} /s"])
    assert tagged == plain


def test_an_explanation_credits_the_tag_alone(detector):
    explanation = detector.explain(f"{PLAIN} /s")
    effects = {word.word: word.effect for word in explanation.words if word.effect}
    assert explanation.prediction.tag == "/s"
    assert effects == {"/s": pytest.approx(1 - detector.predict(PLAIN)[0].score)}
