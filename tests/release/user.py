"""What a user of release 0.1.0 does. The samples hold the answers that it gave, and the tests ask again.

Nothing in this folder may import an internal module, or change to suit a later release.
"""

import io
import json
import re
import runpy
import shlex
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import asdict
from pathlib import Path
from unittest.mock import patch

import httpx
import pytest

import deadpan

FORMATS = Path(__file__).parents[1] / "formats"
SAMPLES = FORMATS / "release-0.1.0"
MESSAGES = {"error", "warning", "message", "remedy", "measure"}

# Dropout is off wherever a setting allows it, since its random stream is not the same on every CPU.
# The first run names no method and no rate, and so takes the release's defaults for both.
RUNS = {
    "train": "train target.csv --source source.csv --aux topic.csv --dev dev.csv --encoder encoder "
    "--freeze-layers 1 --max-steps 120 --batch-size 16 --set check_every=20 --set patience=0 "
    "--set dropout=0 --set precision=fp32 --set quantise=false",
    "distill": "distill target.csv --teacher model --unlabelled source.csv --encoder encoder --layers 1 "
    "--vocabulary 200 --max-steps 60 --set dev=dev.csv --set batch_size=16 --set learning_rate=0.005 "
    "--set check_every=20 --set precision=fp32 --set quantise=false",
    "pretrain": "pretrain source.csv --encoder encoder --min-words 3 --max-steps 12 --batch-size 8 "
    "--learning-rate 0.01 --set check_every=4 --set precision=fp32",
}
STUDY = (
    "compare target.csv --source source.csv --method sequential --method loant --seeds 2 --trials 2 "
    "--encoder encoder --freeze-layers 1 --max-steps 20 --set precision=fp32 --out study"
)
REQUESTS = {
    "POST /v1/predict": {"texts": ["oh great the bus is late", None, 7], "tasks": ["topic"]},
    "POST /v1/explain": {"text": "oh great the bus is late"},
    "GET /v1/model": None,
    "GET /healthz": None,
}


def attempt(command):
    """Run `deadpan COMMAND` in this process. Returns its status, its output and its messages."""
    out, err, status = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO(), 0
    arguments = ["deadpan", *shlex.split(command)]
    with patch.object(sys, "argv", arguments), redirect_stdout(out), redirect_stderr(err):
        try:
            runpy.run_module("deadpan", run_name="__main__")
        except SystemExit as stop:
            status = stop.code or 0
    return status, out.buffer.getvalue().decode(), err.getvalue()


def run(command):
    status, out, err = attempt(command)
    assert status == 0, err
    return out


def printed(command):
    out = run(command)
    return [json.loads(line) for line in out.splitlines()] if "jsonl" in command else json.loads(out)


def read(path):
    return json.loads(Path(path).read_bytes())


def predictions(folder):
    detector = deadpan.Detector.load(folder, device="cpu")
    return [asdict(each) for each in detector.predict(read("texts.json"), tasks=detector.tasks)]


def scores(folder):
    return [each["score"] for each in predictions(folder)]


def weight_sizes(folder):
    from safetensors.numpy import load_file

    # A key's bias has no gradient but rounding noise, which Adam blows up.
    weights = load_file(Path(folder, "model.safetensors"))
    return {name: float(abs(each).mean()) for name, each in weights.items() if "key.bias" not in name}


@contextmanager
def server():
    options = "--model model --threshold 0.4 --host 127.0.0.1 --port 0 --queue-size 100 --device cpu"
    command = [sys.executable, "-m", "deadpan", "serve", *options.split()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(found[0] for line in process.stderr if (found := re.search(r"http://[\d.:]+", line)))
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                yield client
        finally:
            process.kill()


def answer(client, route):
    return client.request(*route.split(), json=REQUESTS[route]).raise_for_status().json()


def api_facts(client):
    """Each route, status, field and type of /openapi.json as one line, whatever its schemas are called."""
    spec = client.get("/openapi.json").json()

    def fields(place, schema, within=()):
        if name := schema.get("$ref", "").rpartition("/")[2]:
            if name not in within:
                yield from fields(place, spec["components"]["schemas"][name], (*within, name))
            return
        if "type" in schema:
            yield f"{place}: {schema['type']}"
        for option in schema.get("anyOf", []):
            yield from fields(place, option, within)
        if "items" in schema:
            yield from fields(f"{place}[]", schema["items"], within)
        for name, field in schema.get("properties", {}).items():
            yield from fields(f"{place}.{name}", field, within)

    facts = set()
    for path, methods in spec["paths"].items():
        for method, route in methods.items():
            for part, body in {"request": route.get("requestBody", {}), **route["responses"]}.items():
                for kind, content in body.get("content", {}).items():
                    facts.update(fields(f"{method.upper()} {path} {part} {kind} $", content["schema"]))
    return sorted(facts)


def metric_names(client):
    return sorted(re.findall(r"# TYPE (deadpan_\w+ \w+)", client.get("/metrics").text))


def assert_kept(stored, found, tolerance=2e-5, place="$"):
    """Keys may be added, and messages reworded. All else stays."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert key in found, f"{place} has lost {key!r}"
            if key in MESSAGES:
                assert bool(found[key]) == bool(value), f"{place}.{key}"
            else:
                assert_kept(value, found[key], tolerance, f"{place}.{key}")
    elif isinstance(stored, list):
        assert len(found) == len(stored), place
        for index, pair in enumerate(zip(stored, found, strict=True)):
            assert_kept(*pair, tolerance, f"{place}[{index}]")
    elif isinstance(stored, float):
        # NumPy may change its random stream, which would move an interval's ends a little.
        allowed = 0.03 if re.search(r"\.(intervals|lead)\b", place) else tolerance
        assert found == pytest.approx(stored, abs=allowed), place
    else:
        assert found == stored, place


ANSWERS = read(SAMPLES / "answers.json")
SURFACE = read(Path(__file__).with_name("surface-0.1.0.json"))
