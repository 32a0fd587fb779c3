"""A long text, read in passages."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deadpan import Detector
from deadpan.model.detector import model_of
from deadpan.model.saved import SavedModel
from deadpan.text.passages import passages_of
from tests import tiny

PLAIN = [f"{text} today." for text, label in tiny.posts(100, seed=5) if label == "literal"]


@pytest.fixture(scope="module")
def detector(model, tmp_path_factory):
    saved, out = SavedModel(model), tmp_path_factory.mktemp("passages") / "model"
    saved.save_copy(out, saved.manifest.model_copy(update={"passages_over": 20}))
    return Detector.load(out)


def odds(detector, texts):
    return np.array([each.score / (1 - each.score) for each in detector.predict(texts)])


def test_a_sarcastic_sentence_past_the_length_limit_still_counts(detector, model):
    plain = " ".join(PLAIN[:20])
    texts = [plain, f"{plain} oh wonderful the printer is cancelled again as usual."]
    before, after = odds(Detector.load(model), texts), odds(detector, texts)
    assert before[0] == before[1]
    assert after[1] > 2 * after[0]
    assert [Detector.load(model).predict(plain)[0].truncated, detector.predict(plain)[0].truncated] == [1, 0]


def test_the_odds_are_a_mean_of_the_wholes_and_the_passages(detector, model):
    def raw_odds(saved, texts):
        return np.exp(np.diff(saved.logits([*map(saved.read, texts)])[0])).ravel()

    first, second, third = "oh great.", "oh wonderful the printer is cancelled again as usual.", PLAIN[0][:35]
    text = f"{first} {second} {third}"
    whole, *passages = raw_odds(SavedModel(model), [text, second, f"{first} {second}", f"{second} {third}"])
    assert raw_odds(model_of(detector), [text]) == pytest.approx((whole + np.mean(passages)) / 2, 1e-4)


def test_short_texts_keep_their_scores_and_long_ones_ignore_their_neighbours(detector, model):
    texts = [" ".join(PLAIN[:9]), tiny.SARCASTIC, " ".join(PLAIN[5:30]), "ha " * 9000]
    together = detector.predict(texts)
    assert together == [detector.predict(text)[0] for text in texts]
    assert together[1] == Detector.load(model).predict(tiny.SARCASTIC)[0]
    assert [each.truncated for each in together] == [False, False, False, True]


def test_a_long_sentence_that_was_read_whole_is_not_truncated(detector, model):
    text = " ".join(["wonderful", "cancelled"] * 16)
    assert model_of(detector).read(text).passages
    assert [each.predict(text)[0].truncated for each in (Detector.load(model), detector)] == [False, False]


def test_an_explanation_reaches_the_sentence_that_counted(detector):
    text = " ".join([*PLAIN[:20], "oh wonderful the printer is cancelled again as usual."])
    strongest = max((x for x in detector.explain(text).words if x.word != "."), key=lambda each: each.effect)
    assert strongest.start >= text.rindex("oh ")


def test_training_saves_the_setting(train):
    assert train(passages_over=20).predict(" ".join(PLAIN))[0].truncated is False


@given(st.lists(st.text('ab ؟.!"', min_size=1, max_size=400).map(str.strip).filter(bool), min_size=2))
def test_no_word_is_in_no_passage(parts):
    text = ". ".join(parts)
    passages, is_cut = passages_of(text)
    assert is_cut or all(any(word in each for each in passages) for word in text.split())
