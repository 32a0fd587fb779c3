"""Each kind of frame gives what the same rows give in a CSV."""

import pickle
from html.parser import HTMLParser

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import deadpan
from deadpan import DeadpanError, Detector
from tests import tiny
from tests.conversations import conversations
from tests.tiny import LITERAL, SARCASTIC

KINDS = {
    "pandas": pd.DataFrame,
    "pandas-nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "polars": pl.DataFrame,
    "arrow": pa.table,
    "datasets": datasets.Dataset.from_dict,
}
ROWS = [*tiny.posts(120), (None, "literal"), ("oh great", None), ("null", "literal"), ("007", "literal")]
COLUMNS = {"Tweet": [text for text, _ in ROWS], "label": [label for _, label in ROWS]}


@pytest.fixture(params=KINDS)
def kind(request):
    return KINDS[request.param]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tiny.write_csv(tmp_path_factory.mktemp("rows") / "rows.csv", ROWS, header=COLUMNS)


@pytest.fixture(scope="module")
def detector(model):
    return Detector.load(model)


@pytest.fixture(scope="module")
def trained_on_file(file, encoder):
    return deadpan.train(file, file.with_name("model"), encoder=encoder, quantise=False, **tiny.QUICK)


def test_training_gives_the_same_model(kind, trained_on_file, file, train, tmp_path):
    trained = train(data=kind(COLUMNS), quantise=False)
    assert trained.predict(COLUMNS["Tweet"]) == trained_on_file.predict(COLUMNS["Tweet"])
    for name in "model.safetensors", "heads.safetensors":
        assert (tmp_path / "model" / name).read_bytes() == (file.with_name("model") / name).read_bytes()


def test_the_other_functions_give_the_same_results(kind, file, detector, tmp_path):
    for function in (
        lambda data: deadpan.evaluate(data, detector),
        lambda data: deadpan.share(data, detector),
        deadpan.audit,
    ):
        expected = function(file).to_json().replace(str(file), "<data>")
        assert function(kind(COLUMNS)).to_json() == expected
    assert deadpan.adapt(kind(COLUMNS), tmp_path / "one", detector).auc == (
        deadpan.adapt(file, tmp_path / "other", detector).auc
    )
    assert Detector.load(tmp_path / "one").predict(LITERAL) == Detector.load(tmp_path / "other").predict(
        LITERAL
    )


def test_every_role_in_training_takes_a_frame(train, files):
    target, source, topic, dev = (
        pd.read_csv(files / f"{name}.csv") for name in ("target", "source", "topic", "dev")
    )
    frames = {"data": target, "source": [source], "aux": topic, "dev": dev[:50], "test": dev[50:]}
    trained = train(**frames, exclude=target[["text"]][:10], quantise=False)
    assert trained.tasks == ("aux",)


def test_a_frame_or_its_column_is_predicted_as_a_list_is(kind, detector):
    frame, expected = kind(COLUMNS), detector.predict(COLUMNS["Tweet"])
    assert detector.predict(frame) == detector.predict(frame["Tweet"]) == expected
    assert expected[120].error == "the text is missing"


def test_contexts_come_from_a_frame_or_a_column_of_lists(kind, context_model):
    detector, rows = Detector.load(context_model), conversations(5)
    texts, turns = [row.text for row in rows], [[*row.context, "oh"] for row in rows[:4]] + [None]
    frame, expected = kind({"text": texts, "before": turns}), detector.predict(texts, turns)
    assert detector.predict(frame) == detector.predict(frame["text"], frame["before"]) == expected
    assert expected != detector.predict(texts)


def test_pandas_may_mix_types_and_leave_gaps_in_whole_numbers(detector):
    frame = pd.DataFrame(
        {
            "text": [SARCASTIC, LITERAL, 7, "so fun \ud83d", pd.NA, LITERAL],
            "label": [1, 0, 0, 1, 1, None],
            "notes": [object(), 1, "a", np.zeros(2), pd.NaT, {}],
        }
    )
    result = deadpan.evaluate(frame, detector, positive_label=1)
    assert (result.n, result.unscored["the text is empty"], result.unscored["the label is blank"]) == (
        3,
        1,
        1,
    )


def test_class_labels_are_read_by_name_and_in_the_datasets_own_order(detector):
    labels = datasets.ClassLabel(names=["sarcastic", "literal"])
    dataset = datasets.Dataset.from_dict({"text": [SARCASTIC, LITERAL, "oh", "my"], "label": [0, 1, -1, 1]})
    result = deadpan.evaluate(dataset.cast_column("label", labels).select([2, 1, 0]), detector)
    assert (result.confusion, result.unscored) == ([[1, 0], [0, 1]], {"the label is blank": 1})


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (pl.LazyFrame(COLUMNS), {}, "LazyFrame as data. Collect"),
        (datasets.DatasetDict(train=datasets.Dataset.from_dict(COLUMNS)), {}, "one split"),
        (pd.Series(["a"]), {}, "Series as data"),
        (pd.DataFrame({"said": ["a"], "label": [1]}), {}, "<data> has no column with a usual name"),
        (pd.DataFrame({"text": [], "label": []}), {}, "<data> has no row"),
        (pd.DataFrame(COLUMNS), {"sheet": "one"}, "<data> is a frame"),
    ],
)
def test_what_cannot_be_read_is_named(data, options, message, detector):
    with pytest.raises(DeadpanError, match=message):
        deadpan.evaluate(data, detector, **options)


def test_a_frame_with_no_clear_texts_is_not_predicted(detector):
    with pytest.raises(DeadpanError, match=r"'said', 'by'. Give that column"):
        detector.predict(pd.DataFrame({"said": ["a"], "by": ["b"]}))


def test_predictions_become_a_frame_with_a_row_for_each_text(detector):
    predictions = detector.predict([SARCASTIC, None], tasks=["topic"])
    scored, missing = predictions.to_arrow().to_pylist()
    assert scored["score"] == scored["probability_sarcastic"] == predictions[0].score
    assert scored["topic_label"] == predictions[0].auxiliary["topic"].label
    assert (missing["label"], missing["score"], missing["error"]) == (None, None, "the text is missing")
    assert predictions.to_polars().to_dicts() == [scored, missing]
    assert predictions.to_pandas().iloc[0].dropna().to_dict() == {
        k: v for k, v in scored.items() if v is not None
    }
    assert detector.predict([], tasks=["topic"]).to_arrow().schema == predictions.to_arrow().schema


def test_predictions_join_the_pandas_frame_that_they_came_from(detector):
    frame = pd.DataFrame({"text": [SARCASTIC, LITERAL]}, index=[7, 3])
    for given in frame, frame["text"]:
        predictions = pickle.loads(pickle.dumps(detector.predict(given)))
        assert frame.join(predictions.to_pandas())["label"].to_dict() == {7: "sarcastic", 3: "literal"}
    predictions.reverse()
    assert list(predictions.to_pandas().index) == [0, 1]


def test_an_explanation_shows_itself_in_a_notebook_as_plain_text(detector):
    text, tags, shown = f'{SARCASTIC} <img src=x onerror="a()"> & $1', [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = shown.append
    explanation = detector.explain(text)
    parser.feed(explanation._repr_html_())

    assert "".join(shown).startswith(text)
    assert {tag for tag, _ in tags} == {"div", "p", "span", "b", "bdi"}
    effects = [float(attributes["title"]) for tag, attributes in tags if tag == "span"]
    assert effects == pytest.approx([word.effect for word in explanation.words], abs=1e-3)
    assert "Not scored: the text is empty" in detector.explain("")._repr_html_()
