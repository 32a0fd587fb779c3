import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from deadpan import Detector

JSON = {"Content-Type": "application/json"}


def post(client, route, **body):
    # Python's own JSON, which can hold NaN and half an emoji.
    return client.post(f"/v1/{route}", content=json.dumps(body), headers=JSON)


def waiting(client, places, queue="predict"):
    return f'deadpan_queue_places{{queue="{queue}"}} {places}.0' in client.get("/metrics").text


def test_every_row_keeps_its_place_as_in_the_library(client, detector):
    texts = [
        "oh great",
        None,
        "",
        "  ",
        "so fun \ud83d",
        float("nan"),
        7,
        "رائع 🤦‍♀️",
        "a" * 1_000_001,
        "ha " * 999,
    ]
    found = post(client, "predict", texts=texts).json()["predictions"]
    assert found == list(map(asdict, detector.predict(texts)))
    assert [row["score"] is None for row in found] == [row["error"] is not None for row in found]
    assert ("limit is 1,000,000" in found[-2]["error"], found[-1]["truncated"]) == (True, True)
    assert post(client, "predict", texts=[]).json() == {"predictions": []}


def test_the_largest_request_and_the_longest_text_are_scored(client):
    found = post(client, "predict", texts=[None] * 9_999 + ["🙄" + " ه" * 499_999]).json()["predictions"]
    assert (len(found), found[-1]["error"]) == (10_000, None)


def test_auxiliary_tasks_are_added_on_request(client, detector):
    [found] = post(client, "predict", texts=["the bus"], tasks=["topic"]).json()["predictions"]
    assert found == asdict(detector.predict("the bus", tasks=["topic"])[0])
    refused = post(client, "predict", texts=["the bus"], tasks=["mood"])
    assert (refused.status_code, "Choose from: topic" in refused.json()["detail"]) == (422, True)


@pytest.mark.parametrize(
    "text", ["🙄 oh great, يا سلام", "so fun \ud83d", ""], ids=["mixed", "half", "empty"]
)
def test_an_explanation_is_the_librarys(client, detector, text):
    expected = json.loads(json.dumps(asdict(detector.explain(text))))
    assert post(client, "explain", text=text).json() == expected


def test_the_model_is_described_without_its_provenance(client):
    described = client.get("/v1/model").json()
    assert described.pop("limits")["texts"] == 10_000
    assert described == {
        "labels": ["literal", "sarcastic"],
        "threshold": pytest.approx(0.4924, abs=1e-4),
        "tasks": {"topic": ["office", "other", "travel"]},
        "max_length": 66,
        "reads_context": False,
    }


def test_the_public_routes_are_these(client):
    public = {"/v1/predict", "/v1/explain", "/v1/model", "/healthz", "/metrics"}
    assert set(client.get("/openapi.json").json()["paths"]) == public
    assert [client.get(path).status_code for path in ("/docs", "/redoc")] == [404, 404]
    assert "default-src 'none'" in client.get("/").headers["Content-Security-Policy"]


@pytest.mark.parametrize("mode", list(GenerationMode))
@pytest.mark.parametrize("path", ["/v1/predict", "/v1/explain"])
def test_schemathesis_finds_no_failure(client, path, mode):
    operation = schemathesis.openapi.from_dict(client.get("/openapi.json").json())[path]["POST"]

    @given(operation.as_strategy(generation_mode=mode))
    @settings(max_examples=60, derandomize=True, suppress_health_check=list(HealthCheck))
    def run(case):
        checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
        case.call_and_validate(base_url=str(client.base_url), checks=checks, timeout=client.timeout.read)

    run()


def test_waiting_requests_share_a_call_and_a_full_queue_says_when_to_retry(held, serve, detector, until):
    client = serve(held, queue_size=6)
    texts = ["oh great", "the bus", "is late", "is early", "again", "today"]
    with ThreadPoolExecutor(len(texts)) as pool:
        answers = [pool.submit(post, client, "predict", texts=texts[:1])]
        until(lambda: held.calls)
        answers += [pool.submit(post, client, "predict", texts=[text]) for text in texts[1:]]
        until(lambda: waiting(client, 6))

        refused = post(client, "predict", texts=["one more"])
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert client.get("/healthz").json() == {"status": "ok"}  # while the model is stuck
        assert client.head("/healthz").status_code == 200
        held.release.set()

    scores = [answer.result().json()["predictions"][0]["score"] for answer in answers]
    assert scores == pytest.approx([each.score for each in detector.predict(texts)], abs=1e-5)
    assert held.calls == [1, 5]
    assert post(client, "predict", texts=texts * 2).status_code == 200  # larger than the queue, now empty
    assert 'deadpan_requests_total{route="/v1/predict",status="503"} 1.0' in client.get("/metrics").text


@pytest.mark.parametrize(
    ("texts", "places", "calls"),
    [(["oh"] * 1500, 1500, [512, 1, 512, 476]), (["oh no" * 4000] * 16, 16 * 21, [7, 1, 7, 2])],
    ids=["many", "long"],
)
def test_a_small_request_does_not_wait_for_all_of_a_large_one(held, serve, until, texts, places, calls):
    client = serve(held)
    with ThreadPoolExecutor() as pool:
        pool.submit(post, client, "predict", texts=texts)
        until(lambda: held.calls)
        small = pool.submit(post, client, "predict", texts=["oh"], tasks=["topic"])
        until(lambda: waiting(client, places + 1))
        held.release.set()
    assert held.calls == calls
    assert list(small.result().json()["predictions"][0]["auxiliary"]) == ["topic"]


def test_a_failure_is_logged_without_the_text_and_the_server_goes_on(sample_model, serve, caplog, capfd):
    class Faulty(Detector):
        def predict(self, texts, **options):
            if "my secret" in texts:
                raise KeyError(texts)
            return super().predict(texts, **options)

    client, text = serve(Faulty.load(sample_model)), "my secret"
    assert post(client, "predict", texts=[text]).status_code == 500
    assert post(client, "predict", texts=["fine"]).status_code == 200
    assert "KeyError" in caplog.text
    assert text not in caplog.text + "".join(capfd.readouterr())


PAGE_ROUTES = [f"/page/{name}" for name in ("read", "write", "sample", "labels", "share")]


def test_a_key_guards_everything_but_the_page_the_spec_and_health(serve):
    client = serve(key="sesame")
    for path in ("/", "/page/assets/main.js", "/openapi.json", "/healthz"):
        assert client.get(path).status_code == 200
    assert client.get("/openapi.json").json()["paths"]["/v1/predict"]["post"]["security"]
    for header in (b"", b"Bearer", b"Bearer wrong", b"Basic sesame", "Bearer سمسم".encode()):
        for path in ("/v1/predict", "/v1/explain", "/v1/model", "/metrics", *PAGE_ROUTES):
            assert client.post(path, headers={"Authorization": header}).status_code == 401
    client.headers["Authorization"] = "Bearer sesame"
    assert post(client, "predict", texts=["oh"]).status_code == 200


def test_another_sites_page_may_not_post(client):
    for path in PAGE_ROUTES:
        assert client.post(path, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
