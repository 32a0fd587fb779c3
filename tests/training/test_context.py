"""An invented task whose label depends on the conversation alone: praise of a mishap is sarcastic."""

import json

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import deadpan
from deadpan import DeadpanError, Detector
from deadpan.data.cleaning import Cleaner
from deadpan.data.corpora.corpus import Corpus
from deadpan.data.examples import Dataset, Example
from deadpan.data.splits import hold_out
from deadpan.model.detector import model_of
from deadpan.text.inputs import Input
from deadpan.text.normaliser import Normaliser
from deadpan.text.tokens import Tokenizer
from deadpan.training.methods import METHODS
from deadpan.training.resolve import training_request, training_settings
from deadpan.training.run import Training, read_data
from deadpan.training.workspace import open_run
from tests import tiny
from tests.conversations import conversations, write_conversations

TRAIN, TEST = conversations(700)[:500], conversations(700)[500:]
TEXTS, CONTEXTS = [row.text for row in TEST], [row.context for row in TEST]
TURNS = ["the bus is late", "the bus is early"]
LEARNS = tiny.LEARNS | {"max_steps": 150, "check_every": 75}


@pytest.fixture(scope="module", autouse=True)
def invented_corpus():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Corpus, "read", lambda self, split, *_, **__: TRAIN if split == "train" else TEST)
        yield


@pytest.fixture(scope="module")
def detector(tmp_path_factory, encoder):
    return deadpan.train(
        "figlang-reddit", tmp_path_factory.mktemp("context") / "model", encoder=encoder, **LEARNS
    )


def scores(detector, *arguments):
    return np.array([each.score for each in detector.predict(*arguments)])


def auc(found):
    return roc_auc_score([row.label == "sarcastic" for row in TEST], found)


def test_a_model_with_context_learns_the_task_and_one_without_cannot(detector, train):
    assert auc(scores(detector, TEXTS, CONTEXTS)) > 0.95
    blind = train(data="figlang-reddit", context=False, **LEARNS)
    assert auc(scores(blind, TEXTS, CONTEXTS)) == pytest.approx(0.5, abs=0.12)
    assert list(scores(blind, TEXTS, CONTEXTS)) == list(scores(blind, TEXTS))
    given, none = blind.predict(TEXTS[:2], [CONTEXTS[0], None])
    assert ("ignored" in given.warning, none.warning) == (True, None)


def test_a_text_alone_is_calibrated_to_say_nothing_here(detector):
    assert np.abs(scores(detector, TEXTS) - 0.5).max() < 0.25
    assert np.abs(scores(detector, TEXTS, CONTEXTS) - 0.5).mean() > 0.35


def test_a_score_is_the_same_alone_and_in_a_batch_and_as_a_string_or_a_turn(detector):
    contexts = [each if row % 2 else None for row, each in enumerate(CONTEXTS)]
    one_by_one = [
        scores(detector, [text], [context])[0] for text, context in zip(TEXTS, contexts, strict=True)
    ]
    np.testing.assert_allclose(scores(detector, TEXTS, contexts), one_by_one, atol=1e-6)
    turn = "the bus is late"
    forms = [turn, [turn], np.array([turn]), [None, "[deleted]", f"RT @a_b: {turn}"]]
    assert len({*scores(detector, ["oh great"] * 4, forms), *scores(detector, "oh great", turn)}) == 1
    nothing = [None, "", [], float("nan")]
    assert set(scores(detector, ["oh great"] * 4, nothing)) == set(scores(detector, "oh great"))


def test_a_wrong_context_is_named(detector):
    with pytest.raises(DeadpanError, match="2 texts and 1 contexts"):
        detector.predict(["a", "b"], ["c"])
    found = detector.predict(["fine"] * 3, [7, {"text": "x"}, "a" * 1_000_001])
    assert all("context" in each.error for each in found)


def test_a_text_without_context_has_the_tokens_that_it_had_before(detector, model):
    assert model_of(detector).read(tiny.SARCASTIC) == model_of(Detector.load(model)).read(tiny.SARCASTIC)


@pytest.mark.parametrize("family", ["bert", "xlm-roberta"])
def test_the_oldest_context_goes_first_and_the_reply_last(family):
    whole = tiny.make_tokenizer(family)

    def read(length):
        tokens = Tokenizer(whole.backend_tokenizer.to_str(), length)(
            Input("oh great", ("bus late", "lift stuck"))
        )
        assert len(tokens.ids) <= length
        parts = [
            [i for i, s in zip(tokens.ids, tokens.segments, strict=True) if s == part] for part in (0, 1)
        ]
        words = [[word.strip("▁") for word in whole.convert_ids_to_tokens(ids, True)] for ids in parts]
        return *([word for word in part if word.isalpha()] for part in words), tokens.truncated

    assert read(20) == (["oh", "great"], ["bus", "late", "lift", "stuck"], False)
    assert read(7) == (["oh", "great"], ["lift", "stuck"], True)
    assert read(5) == (["oh", "great"], [], True)
    assert read(3) == (["oh"], [], True)


def test_a_conversation_stays_on_one_side_even_if_a_row_knows_only_its_parent():
    rows = [
        Example(
            f"post {thread} turn {turn}",
            "01"[turn % 2],
            context=(f"post {thread} turn {turn - 1}",) * (turn > 0),
        )
        for thread in tiny.WORDS[:30]
        for turn in range(4)
    ]
    kept, held = hold_out(Cleaner(Normaliser()).clean(Dataset("", rows), held_out=[]).examples, 0.3, seed=0)
    assert len(held) == 36
    assert {row.text.split()[1] for row in kept}.isdisjoint(row.text.split()[1] for row in held)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_reads_context_beside_a_set_that_has_none(files, encoder, tmp_path, method):
    data = {"data": "figlang-reddit", "source": files / "source.csv", "encoder": encoder}
    given = training_settings(data | tiny.QUICK | {"method": method})
    with open_run(given, tmp_path / "model", resume=False, overwrite=False) as (_, hardware, workspace):
        request = training_request(given)
        training = Training(request, read_data(request), hardware, workspace)
        training.fit()
    late, early = training.logits([Input("oh great", (turn,)) for turn in TURNS])
    assert not np.array_equal(late, early)


def test_a_baseline_is_saved_to_read_context(train):
    baseline = train(data="figlang-reddit", method="svm")
    assert len(set(scores(baseline, ["oh great"] * 2, TURNS))) == 2


def test_a_student_learns_to_read_context_from_its_teacher(cli, detector, encoder, tmp_path):
    teacher = ["--teacher", model_of(detector).folder, "--set", "label_weight=0"]
    settings = [word for name, value in LEARNS.items() for word in ("--set", f"{name}={value}")]
    assert (
        cli(
            "distill", "figlang-reddit", *teacher, "--encoder", encoder, *settings, "--out", tmp_path / "s"
        ).status
        == 0
    )
    assert (
        json.loads(cli("evaluate", "figlang-reddit", "--model", tmp_path / "s", "--json").out)["auc"] > 0.95
    )


def test_a_student_that_gets_no_context_from_its_file_says_so(cli, detector, encoder, tmp_path):
    posts = write_conversations(tmp_path / "posts.csv", TRAIN)
    settings = ["--teacher", model_of(detector).folder, "--encoder", encoder, "--max-steps", 2]
    assert "A teacher reads context" in cli("distill", posts, *settings, "--out", tmp_path / "s").err
