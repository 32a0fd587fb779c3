"""Running a graph on ONNX Runtime, so that a text's logits never depend on its neighbours."""

import io
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, Literal

import numpy as np
from joblib import cpu_count

from deadpan.arrays import Floats, Integers
from deadpan.errors import DeadpanError
from deadpan.text.tokens import Tokens

InputName = Literal["input_ids", "token_type_ids"]
IDS: InputName = "input_ids"
SEGMENTS: InputName = "token_type_ids"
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
    if weights := _linked_weights(path.parent):
        sizes = [len(each) for each in weights.values()]
        options.add_external_initializers_from_files_in_memory(list(weights), list(weights.values()), sizes)
    # TF32 rounds differently for each batch shape.
    providers = [(CUDA, {"use_tf32": 0})] if device == "cuda" else []
    complaints = _preload_cuda() if device == "cuda" else []
    # Its own fallback reports on standard output, where the results go.
    session = onnxruntime.InferenceSession(
        path, options, providers=[*providers, "CPUExecutionProvider"], enable_fallback=0
    )
    # Even so, it drops a provider that fails to start, and raises nothing.
    if device == "cuda" and CUDA not in session.get_providers():
        reason = next(iter(complaints), "check the driver, CUDA and cuDNN")
        raise DeadpanError(f"ONNX Runtime could not start CUDA: {reason}")
    return session


def _linked_weights(folder: Path) -> dict[str, np.ndarray]:
    """ONNX Runtime refuses to follow a link out of a graph's folder, so such weights are handed to it."""
    files = list(folder.glob("*.safetensors"))
    if not any(map(Path.is_symlink, files)):
        return {}
    return {file.name: np.memmap(file, mode="r") for file in files}


def _preload_cuda() -> list[str]:
    """Load the CUDA and cuDNN that pip installed, which are on no search path. Returns what went wrong."""
    with redirect_stdout(io.StringIO()) as printed:
        _onnxruntime().preload_dlls()
    return printed.getvalue().splitlines()


def feed(texts: Sequence[Tokens], inputs: Sequence[InputName]) -> dict[InputName, Integers]:
    """A graph's inputs, for texts of one length."""
    return {
        name: np.array([text.ids if name == IDS else text.segments for text in texts], np.int64)
        for name in inputs
    }


class Runtime:
    """Texts share a call only if they are equally long, so there is no padding and no mask."""

    def __init__(
        self,
        path: Path,
        inputs: Sequence[InputName] = (IDS,),
        *,
        device: str = "cpu",
        threads: int | None = None,
    ) -> None:
        self._session, self._inputs = open_session(path, device), inputs
        self.device = device
        self._tokens_a_call = _TOKENS_A_CALL[self.device]
        # joblib's count follows the affinity mask and a container's CPU quota.
        self.threads = 1 if self.device == "cuda" else threads or cpu_count()

    def run(self, texts: Sequence[Tokens], outputs: slice = slice(None)) -> list[Floats]:
        """One (texts, width) array for each of those outputs of the graph."""
        wanted = self._session.get_outputs()[outputs]
        results = {each.name: np.empty((len(texts), each.shape[1]), np.float32) for each in wanted}
        calls = list(self._calls(texts))

        def drain() -> None:
            while True:
                try:
                    rows = calls.pop()
                except IndexError:
                    return
                given = feed([texts[row] for row in rows], self._inputs)
                for name, values in zip(results, self._session.run(list(results), given), strict=True):
                    results[name][rows] = values

        # The threads end with the call, so a later fork inherits none.
        with ThreadPoolExecutor(self.threads) as pool:
            helpers = [pool.submit(drain) for _ in range(min(self.threads, len(calls)) - 1)]
            try:
                drain()
            finally:
                calls.clear()  # on Ctrl-C the helpers stop too
        for helper in helpers:
            helper.result()
        return list(results.values())

    def _calls(self, texts: Sequence[Tokens]) -> Iterator[list[int]]:
        by_length = defaultdict(list)
        for row, text in enumerate(texts):
            by_length[len(text.ids)].append(row)
        for length, rows in sorted(by_length.items()):
            size = max(1, self._tokens_a_call // length)
            for start in range(0, len(rows), size):
                yield rows[start : start + size]
