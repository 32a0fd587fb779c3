"""Running a graph on ONNX Runtime, so that a text's logits never depend on its neighbours."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from joblib import cpu_count

from deadpan.model.calibration import Floats
from deadpan.text.tokens import Ids

INPUT = "input_ids"
CUDA = "CUDAExecutionProvider"
_TOKENS_A_CALL = {"cpu": 256, "cuda": 16_384}


def _onnxruntime() -> Any:
    # Its official builds send usage events to their maker, unless this is set before they load.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    return onnxruntime


def has_cuda() -> bool:
    return CUDA in _onnxruntime().get_available_providers()


def open_session(path: Path, device: str = "cpu") -> Any:
    onnxruntime = _onnxruntime()
    options = onnxruntime.SessionOptions()
    # A session without threads of its own survives a fork, and short texts run faster a core each.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # errors reach the caller as exceptions
    # TF32 rounds differently for each batch shape.
    providers = [(CUDA, {"use_tf32": 0})] if device == "cuda" else []
    # Its own fallback reports on standard output, where the results go.
    return onnxruntime.InferenceSession(
        path, options, providers=[*providers, "CPUExecutionProvider"], enable_fallback=0
    )


class Runtime:
    """Texts share a call only if they are equally long, so there is no padding and no mask."""

    def __init__(self, path: Path, *, device: str = "cpu", threads: int | None = None) -> None:
        self._session = open_session(path, device)
        self.device = "cuda" if CUDA in self._session.get_providers() else "cpu"
        self._tokens_a_call = _TOKENS_A_CALL[self.device]
        # joblib's count follows the affinity mask and a container's CPU quota.
        self.threads = 1 if self.device == "cuda" else threads or cpu_count()

    def logits(self, texts: Sequence[Ids]) -> list[Floats]:
        """One (texts, classes) array for each head."""
        heads = [np.empty((len(texts), head.shape[1]), np.float32) for head in self._session.get_outputs()]
        calls = list(self._calls(texts))

        def drain() -> None:
            while True:
                try:
                    rows = calls.pop()
                except IndexError:
                    return
                ids = np.array([texts[row] for row in rows], dtype=np.int64)
                for head, logits in zip(heads, self._session.run(None, {INPUT: ids}), strict=True):
                    head[rows] = logits

        # The threads end with the call, so a later fork inherits none.
        with ThreadPoolExecutor(self.threads) as pool:
            helpers = [pool.submit(drain) for _ in range(min(self.threads, len(calls)) - 1)]
            try:
                drain()
            finally:
                calls.clear()  # on Ctrl-C the helpers stop too
        for helper in helpers:
            helper.result()
        return list(heads)

    def _calls(self, texts: Sequence[Ids]) -> Iterator[list[int]]:
        by_length = defaultdict(list)
        for row, ids in enumerate(texts):
            by_length[len(ids)].append(row)
        for length, rows in sorted(by_length.items()):
            size = max(1, self._tokens_a_call // length)
            for start in range(0, len(rows), size):
                yield rows[start : start + size]
