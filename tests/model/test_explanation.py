import json
import random
import shutil
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import deadpan
from deadpan import Detector
from deadpan.model.detector import model_of
from tests import tiny
from tests.tiny import LITERAL, SARCASTIC

CUE = "superb"
FILLERS = [word for word in tiny.WORDS if word != CUE]


@pytest.fixture(scope="module")
def detector(model):
    return Detector.load(model)


def effects(detector, text):
    return {word.word: word.effect for word in detector.explain(text).words}


def highest(detector, text):
    return max(detector.explain(text).words, key=lambda word: word.effect).word


def score(detector, text):
    return detector.predict(text)[0].score


def gibberish(count, seed, cue=None):
    """Texts of random words, with the cue at a random place."""
    chance = random.Random(seed)
    for _ in range(count):
        words = chance.choices(FILLERS, k=chance.randint(4, 12))
        words[chance.randrange(len(words))] = cue or words[0]
        yield " ".join(words)


def test_a_planted_cue_ranks_first(encoder, tmp_path):
    rows = [(text, "sarcastic") for text in gibberish(300, 0, CUE)]
    rows += [(text, "literal") for text in gibberish(300, 1)]
    data = tiny.write_csv(tmp_path / "cued.csv", rows)
    cued = deadpan.train(data, tmp_path / "cued", encoder=encoder, **tiny.LEARNS)
    assert sum(highest(cued, text) == CUE for text in gibberish(100, 2, CUE)) >= 95


@pytest.mark.parametrize("text", [SARCASTIC, LITERAL])
def test_an_effect_is_the_score_less_the_score_without_the_word(detector, text):
    explanation = detector.explain(text)
    assert (explanation.text, explanation.prediction) == (text, detector.predict(text)[0])
    assert [word.word for word in explanation.words] == text.split()
    for word in explanation.words:
        without = " ".join(each for each in text.split() if each != word.word)
        assert word.effect == pytest.approx(score(detector, text) - score(detector, without), abs=1e-5)


def test_the_neighbours_of_a_removed_word_stay_apart(detector):
    expected = score(detector, "is🙄late") - score(detector, "is late")
    assert effects(detector, "is🙄late")["🙄"] == pytest.approx(expected, abs=1e-5)


def test_with_three_classes_the_effect_is_on_the_predicted_one(files, encoder, tmp_path):
    topics = deadpan.train(files / "topic.csv", tmp_path / "topics", encoder=encoder, **tiny.LEARNS)
    for thing, label in [("bus", "travel"), ("printer", "office"), ("ferry", "other")]:
        text = f"oh great our {thing} is late again"
        before, after = topics.predict([text, text.replace(thing, "")])
        assert before.label == label
        expected = before.probabilities[label] - after.probabilities[label]
        assert effects(topics, text)[thing] == pytest.approx(expected, abs=1e-5)


def test_words_keep_their_order_when_every_score_rounds_to_one(detector, model, tmp_path, monkeypatch):
    folder = shutil.copytree(model, tmp_path / "copy")
    manifest = json.loads((folder / "deadpan.json").read_bytes())
    manifest["heads"][0]["calibration"]["bias"] = [0, 100]
    (folder / "deadpan.json").write_text(json.dumps(manifest))
    monkeypatch.setattr("deadpan.model.saved._PROBE_TOLERANCE", 1)
    sure = Detector.load(folder)
    assert score(sure, SARCASTIC) == score(sure, SARCASTIC.replace("late", "")) == 1
    usual, saturated = effects(detector, SARCASTIC), effects(sure, SARCASTIC)
    assert sorted(saturated, key=saturated.get) == sorted(usual, key=usual.get)


@pytest.mark.parametrize(("text", "threshold"), [("late", 0.8), ("late #sarcasm", 0)])
def test_a_lone_word_is_measured_from_the_threshold(model, text, threshold):
    moved = Detector.load(model, threshold=threshold)
    assert effects(moved, text)["late"] == pytest.approx(score(moved, text) - threshold)


@pytest.mark.parametrize("text", ["", " \n", "#sarcasm", "\u0670\u0640", "a" * 1_000_001, None, 7], ids=type)
def test_a_text_that_cannot_be_scored_has_a_reason_and_no_words(detector, text):
    explanation = detector.explain(text)
    assert explanation.prediction.error
    assert explanation.words == ()
    assert explanation.text == (text if isinstance(text, str) else "")


@pytest.mark.parametrize(
    "words",
    [
        "Oh| |GREAT|,| |it's| |sooo| |well-made|?!| |...",
        '"|fun|"| |at| |10:30| |:P| |-_-| |100%',
        "@kim @sam_k| |mail| |a.b@example.com| |#MondayBlues|#Top10_tips",
        "see|https://example.com/a?b=1&amp;c=2|,| |https://t.co/x1|جميل",
        "&quot;|don&#39;t|&quot;| |&amp;amp;| |caf&eacute;| |&lt;3| |&#128580;",
        "great|🙄🙄 🙄|day|👍🏽",
        "🤦🏽\u200d♀\ufe0f|🇪🇬|🇬🇧",
        "1\ufe0f\u20e3|❤\ufe0f",
        "يَا| |سَلَامٌ|،| |جمـــيل|😒|جدًّا|؟!| |#يوم_جميل| |@kim|شكرا",
        "ﻻ| |ﷺ| |ｇｒｅａｔ| |gr\u200beat| |cafe\u0301| |don´t| |…",
        "<user>| |so| |<elongated>",
    ],
)
def test_words_are_as_the_user_typed_them(detector, words):
    text, expected = words.replace("|", ""), [word for word in words.split("|") if word != " "]
    found = [word.word for word in detector.explain(text).words]
    assert found == expected


PIECES = [
    *(
        "late",
        "bus",
        "جَمِيل",
        "ـ",
        "\u064e",
        "ﷺ",
        "🙄",
        "🏽",
        "\u200d",
        "♀",
        "\ufe0f",
        "🇪",
        "\u20e3",
        "\ud83d",
    ),
    *("#", "#not", "@", "http://", "&amp;", "&#32;", "&", ";", "\u200f", "\0", "…", *" \n(),.!:'\"-_1"),
]
messy = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=12).map("".join)


@settings(max_examples=150)
@given(messy)
def test_spans_are_in_order_and_leave_out_nothing_that_is_read(detector, text):
    explanation = detector.explain(text)
    words = explanation.words
    assert all(word.word.strip() and text[word.start : word.end] == word.word for word in words)
    assert all(first.end <= second.start for first, second in pairwise(words))
    assert all(abs(word.effect) <= 1 for word in words)
    if not explanation.prediction.truncated:
        edges = [0, *(edge for word in words for edge in (word.start, word.end)), len(text)]
        gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        assert all(gap.error for gap in detector.predict(gaps))


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["", "\u064e", "\u0651\u064f", "ـــ", "\u200f"]), min_size=4, max_size=4))
def test_ornament_moves_the_spans_and_changes_no_effect(detector, ornaments):
    ornate = "".join(letter + ornament for letter, ornament in zip("جميل", ornaments, strict=True))
    plain, found = effects(detector, "late جميل🙄"), effects(detector, f"late {ornate}🙄")
    assert found == {"late": plain["late"], ornate: plain["جميل"], "🙄": plain["🙄"]}


@pytest.mark.parametrize(
    "form",
    [
        "{} #sarcasm",
        "{}#NOOOT",
        "{} (#not)",
        "{} - #not",
        "#Irony: {}",
        "{} #سُخرية",
        "{} ＃not",
        "{} &#35;not",
    ],
)
def test_a_marker_hashtag_and_its_punctuation_have_no_effect(detector, form):
    found = effects(detector, form.format(SARCASTIC))
    assert {word: effect for word, effect in found.items() if effect} == effects(detector, SARCASTIC)
    assert 0 in found.values()


def test_words_that_are_not_read_are_left_out_and_never_move_up(detector):
    start = " ".join([LITERAL] * 10)
    early, late = (detector.explain(start + ending * 50) for ending in (" early", " late"))
    assert late.prediction.truncated
    assert late.words == early.words

    read = start[: late.words[-1].end]
    assert detector.predict(read)[0].truncated is False
    assert score(detector, read) == late.prediction.score
    assert late.words == detector.explain(read).words


def test_the_unread_end_of_a_word_does_not_move_up_either(detector):
    growing = [f"{SARCASTIC} {('xyz' * 30)[:length]}" for length in range(90)]
    read = max((text for text in growing if not detector.predict(text)[0].truncated), key=len)
    whole, cut = detector.explain(read).words, detector.explain(read + "abc").words
    assert cut[-1].word == whole[-1].word + "abc"
    assert [word.effect for word in cut] == [word.effect for word in whole]


@pytest.mark.parametrize("filler", ["oh great ", "#not ", " ", "@kim ", "ha", "🙄", "\u064e"])
def test_the_work_on_a_million_characters_is_bounded(detector, monkeypatch, filler):
    text = ("the bus is late " + filler * 1_000_000)[:1_000_000]
    model = model_of(detector)
    prediction, scored, predict = model.predict([SARCASTIC]), [], model.predict

    def counting(texts, *contexts, **options):
        if texts == [text]:  # what one prediction costs is the normaliser's concern
            return prediction
        scored.extend(texts)
        return predict(texts, *contexts, **options)

    monkeypatch.setattr(model, "predict", counting)
    words = detector.explain(text).words
    assert 4 <= len(words) <= 512
    assert words[-1].end <= 10_000
    assert 4 <= len(scored) <= 66


@pytest.mark.parametrize(
    "pieces",
    [
        "RT @kim: |oh| **|great|**\\n\\n|late",
        "7/9/25, 20:05 - Lee: |oh| <a href='/a'>|great|</a> [|late|](https://example.org)",
        "b'|oh| |gre\\x61t| |late|' ",
    ],
)
def test_wrapping_has_no_effect_and_changes_none(detector, pieces):
    parts, plain = pieces.split("|"), effects(detector, "oh great late")
    words = detector.explain("".join(parts)).words
    assert [word.word for word in words] == [part.strip() for part in parts if part.strip()]
    assert [word.effect for word in words if word.effect] == list(plain.values())


def test_misread_words_are_divided_as_they_were_typed(detector):
    typed = ["it’s", "جميل", "🙄"]
    garbled = [word.encode().decode("latin-1") for word in typed]
    found, plain = (effects(detector, "{} {}{}".format(*words)) for words in (garbled, typed))
    assert found == dict(zip(garbled, plain.values(), strict=True))
