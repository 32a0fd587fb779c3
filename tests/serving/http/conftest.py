import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import numpy as np
import psutil
import pytest

from deadpan import Detector
from deadpan.model.calibration import softmax
from deadpan.serving.http.guard import KEY_VARIABLE, Access
from deadpan.serving.http.server import listen, make_server

# Only a hang takes this long, however busy the machine.
PATIENCE = 120


@pytest.fixture(scope="session")
def sample_model(tmp_path_factory):
    """The stored sample, which needs no torch, with its scores spread out so that no two are alike."""
    folder = tmp_path_factory.mktemp("served") / "model"
    shutil.copytree(Path(__file__).parents[2] / "formats/model-v1", folder)
    manifest = json.loads((folder / "deadpan.json").read_bytes())
    calibration, graph = manifest["heads"][0]["calibration"], manifest["graphs"][-1]
    calibration.update(scale=100 * calibration["scale"], bias=[100 * bias for bias in calibration["bias"]])
    manifest["graphs"] = [graph | {"probes": softmax(100 * np.log(graph["probes"])).tolist()}]
    (folder / "deadpan.json").write_text(json.dumps(manifest))
    return folder


@pytest.fixture(scope="session")
def detector(sample_model):
    return Detector.load(sample_model, threads=1)


@contextmanager
def _in_a_thread(detector, *, key=None, queue_size=20_000):
    with listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = make_server(detector, Access(key=key), queue_size)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False) as client:
                client.get("/healthz").raise_for_status()
                yield client
        finally:
            server.should_exit = True
            thread.join(PATIENCE)


@pytest.fixture(scope="module")
def client(detector):
    with _in_a_thread(detector) as client:
        yield client


@pytest.fixture
def serve(detector):
    """Start a server in this process, and return its client."""
    with ExitStack() as servers:
        yield lambda detector=detector, **options: servers.enter_context(_in_a_thread(detector, **options))


@pytest.fixture
def command(sample_model):
    """Start `deadpan serve` as a user does, and return its process and a client."""

    def start(*options, key=""):
        arguments = [
            sys.executable,
            "-m",
            "deadpan",
            "serve",
            "--model",
            sample_model,
            "--port",
            "0",
            *options,
        ]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        process = psutil.Popen(arguments, env=os.environ | {KEY_VARIABLE: key}, text=True, **pipes)
        stack.enter_context(process)
        stack.callback(lambda: process.is_running() and process.kill())
        url = next(found[0] for line in process.stdout if (found := re.search(r"http://\S+", line)))
        return process, stack.enter_context(httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False))

    with ExitStack() as stack:
        yield start


@pytest.fixture
def held(sample_model):
    """A detector that notes the size of each call, and finishes none until `release` is set."""

    class Held(Detector):
        def predict(self, texts, **options):
            self.calls.append(len(texts))
            assert self.release.wait(PATIENCE)
            return super().predict(texts, **options)

    detector = Held.load(sample_model, threads=1)
    detector.calls, detector.release = [], threading.Event()
    yield detector
    detector.release.set()


@pytest.fixture
def until():
    def wait(condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    return wait
