import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from sklearn.metrics import roc_auc_score

from deadpan import Detector
from tests.conversations import conversations, write_conversations

UNSEEN = conversations(700)[500:]
TEXTS, CONTEXTS = [row.text for row in UNSEEN], [row.context for row in UNSEEN]


@pytest.fixture(scope="module")
def detector(context_model):
    return Detector.load(context_model, threads=1)


def predictions(client, **body):
    return client.post("/v1/predict", json=body).json()["predictions"]


def test_the_command_python_and_http_read_the_conversation_alike(
    cli, client, detector, context_model, tmp_path
):
    path = write_conversations(tmp_path / "unseen.csv", UNSEEN)
    marked = csv.DictReader(io.StringIO(cli("predict", "-i", path, "--model", context_model).out))
    scores = [each.score for each in detector.predict(TEXTS, CONTEXTS)]
    assert [float(row["predicted_score"]) for row in marked] == pytest.approx(scores, abs=1e-6)
    assert [each["score"] for each in predictions(client, texts=TEXTS, contexts=CONTEXTS)] == pytest.approx(
        scores
    )

    def evaluated(*options):
        return json.loads(cli("evaluate", path, "--model", context_model, "--json", *options).out)["auc"]

    assert evaluated() == pytest.approx(roc_auc_score([row.label == "sarcastic" for row in UNSEEN], scores))
    assert evaluated() > 0.95
    assert evaluated("--no-context") == pytest.approx(0.5, abs=0.12)


def test_training_leaves_a_files_context_out_unless_told(train, tmp_path):
    path = write_conversations(tmp_path / "a.csv", conversations(100), column="context")
    assert not train(data=path, quantise=False).reads_context


def test_requests_that_share_a_call_keep_their_own_contexts(client, detector):
    bodies = [{"texts": [TEXTS[n]]} | ({"contexts": [CONTEXTS[n]]} if n % 3 else {}) for n in range(24)]
    with ThreadPoolExecutor(8) as pool:
        found = [each["score"] for [each] in pool.map(lambda body: predictions(client, **body), bodies)]
    assert found == pytest.approx([detector.predict(**body)[0].score for body in bodies], abs=1e-6)


def test_explain_takes_a_context_and_the_model_says_that_it_reads_one(client, detector):
    answer = client.post("/v1/explain", json={"text": TEXTS[0], "context": CONTEXTS[0]}).json()
    assert answer["prediction"]["score"] == pytest.approx(detector.predict(TEXTS[0], CONTEXTS[0])[0].score)
    assert client.get("/v1/model").json()["reads_context"] is True


def test_a_wrong_context_is_refused_or_gets_its_reason(client):
    def status(**body):
        return client.post("/v1/predict", json=body).status_code

    assert status(texts=["a", "b"], contexts=["c"]) == status(texts=["a"], contexts=[{"text": "c"}]) == 422
    assert status(texts=["a"], contexts=[["c"] * 50_001]) == 413
    assert status(texts=[None] * 10_000, contexts=[["c"] * 5] * 10_000) == 200
    stray, fine = predictions(client, texts=["great"] * 2, contexts=[7, "so late"])
    assert ("context" in stray["error"], fine["error"]) == (True, None)


def test_a_long_context_takes_places_in_the_queue(serve, held, until):
    client = serve(held, queue_size=10)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(predictions, client, texts=["a"], contexts=[["so late " * 600] * 2])
        until(lambda: held.calls)
        status = client.post("/v1/predict", json={"texts": ["a"]}, timeout=10).status_code
        held.release.set()
    assert status == 503
