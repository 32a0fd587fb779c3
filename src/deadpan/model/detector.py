"""A saved model, ready to score texts."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from deadpan.data.labels import LabelSet
from deadpan.errors import DeadpanError
from deadpan.model.calibration import Floats
from deadpan.model.manifest import TOKENIZER_FILE, GraphFile, Head, Manifest
from deadpan.model.prediction import Prediction
from deadpan.model.runtime import Runtime, has_cuda
from deadpan.text.tokens import Tokeniser, Tokens

log = logging.getLogger(__name__)

MAX_CHARACTERS = 1_000_000
# Mean gap allowed on the probes. CPUs round int8 a little differently; a faulty kernel is far off.
_PROBE_TOLERANCE = 0.05


class Detector:
    """Scores texts. Safe to share between threads, and to pass to other processes."""

    def __init__(self, folder: Path, device: str, threads: int | None) -> None:
        """Use `Detector.load`."""
        self._arguments = (folder.absolute(), device, threads)
        self._manifest = Manifest.read(folder)
        self._heads = {head.task: head for head in self._manifest.heads}
        try:
            definition = (folder / TOKENIZER_FILE).read_text(encoding="utf-8")
            self._tokeniser = Tokeniser(definition, self._manifest.max_length)
        except Exception as error:  # tokenizers has no exception class of its own
            raise DeadpanError(f"{folder} does not load ({error}). Copy the model folder again.") from error
        self._runtime = self._start(folder, device, threads)

    @classmethod
    def load(
        cls, path: str | PathLike[str] | None = None, *, device: str = "auto", threads: int | None = None
    ) -> "Detector":
        """Open a model folder on `device`: auto, cpu or cuda. `threads` defaults to the allowed cores."""
        if path is None:
            raise DeadpanError(
                "No model was given, and this version has no built-in one. "
                "Make one with `deadpan train`, and pass its folder with --model."
            )
        if device not in ("auto", "cpu", "cuda"):
            raise DeadpanError(f"The device {device!r} is unknown. Use auto, cpu or cuda.")
        if threads is not None and threads < 1:
            raise DeadpanError(f"threads is {threads}. Give 1 or more, or None for every allowed core.")
        return cls(Path(path), device, threads)

    @property
    def labels(self) -> tuple[str, ...]:
        """The label names. Of two, the second is the sarcastic one."""
        return self._manifest.heads[0].labels

    @property
    def tasks(self) -> tuple[str, ...]:
        """The auxiliary tasks that `predict` can add."""
        return tuple(self._heads)[1:]

    def predict(self, texts: str | Iterable[object], *, tasks: Sequence[str] = ()) -> list[Prediction]:
        """One prediction for each text, in order. A lone string is one text."""
        if isinstance(texts, bytes | Mapping) or hasattr(texts, "columns") or not isinstance(texts, Iterable):
            raise DeadpanError(
                f"Found a {type(texts).__name__}. Give a text, or one column or list of texts."
            )
        asked = [self._head(task) for task in ([tasks] if isinstance(tasks, str) else tasks)]
        readings = [self._read(text) for text in ([texts] if isinstance(texts, str) else texts)]
        readable = [reading for reading in readings if isinstance(reading, Tokens)]
        logits = dict(zip(self._heads, self._runtime.logits([text.ids for text in readable]), strict=True))

        target = self._manifest.heads[0]
        scored = _predictions(target, logits[target.task], readable)
        for head in asked:
            for main, extra in zip(scored, _predictions(head, logits[head.task], readable), strict=True):
                main.auxiliary[head.task] = extra
        in_order = iter(scored)
        return [next(in_order) if isinstance(text, Tokens) else Prediction(error=text) for text in readings]

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self._arguments

    def __repr__(self) -> str:
        return f"<Detector {self._arguments[0]}: {', '.join(self.labels)}>"

    def _read(self, text: object) -> Tokens | str:
        """A text's tokens, or the reason why it cannot be scored."""
        if not isinstance(text, str):
            missing = text is None or str(text) in ("nan", "<NA>", "NaT")
            return "the text is missing" if missing else f"expected text, found {type(text).__name__}"
        if len(text) > MAX_CHARACTERS:
            return f"the text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}"
        if normalised := self._manifest.normaliser(text):
            return self._tokeniser(normalised)
        return "the text is empty after cleaning" if text.strip() else "the text is empty"

    def _head(self, task: str | None) -> Head:
        if task is not None and task not in self.tasks:
            known = f"Choose from: {', '.join(self.tasks)}." if self.tasks else "Train with --aux to add one."
            raise DeadpanError(f"This model has no auxiliary task {task!r}. {known}")
        return self._manifest.heads[0] if task is None else self._heads[task]

    def _label_set(self, task: str | None = None) -> LabelSet:
        head = self._head(task)
        return LabelSet(head.labels, has_positive=head.calibration.threshold is not None)

    def _start(self, folder: Path, device: str, threads: int | None) -> Runtime:
        """The fastest graph that gives the saved scores on this machine."""
        choices = [(graph, "cpu") for graph in self._manifest.graphs if device != "cuda"]
        if device != "cpu" and has_cuda():
            choices.insert(0, (self._manifest.graphs[-1], "cuda"))
        for graph, place in choices:
            path = folder / graph.file
            try:
                runtime = Runtime(path, device=place, threads=threads)
                gap = self._probe_gap(runtime, graph)
            except Exception as error:  # ONNX Runtime's exceptions share no other base
                log.warning("%s does not run on %s (%s), and is not used.", path, place, error)
                continue
            if not gap <= _PROBE_TOLERANCE:
                log.warning("%s is off by %.2f on its probe texts here, and is not used.", path, gap)
            elif runtime.device == place:
                return runtime
        if device == "cuda":
            raise DeadpanError(
                "ONNX Runtime cannot run this model on CUDA here. Install onnxruntime-gpu in place of "
                "onnxruntime and check the driver, or use --device cpu."
            )
        raise DeadpanError(f"{folder} does not give the scores saved in it. Copy the model folder again.")

    def _probe_gap(self, runtime: Runtime, graph: GraphFile) -> float:
        texts = [self._tokeniser(text).ids for text in self._manifest.probe_texts]
        probabilities = self._manifest.heads[0].calibration.probabilities(runtime.logits(texts)[0])
        return float(np.abs(probabilities - graph.probes).max(axis=1).mean())


def _predictions(head: Head, logits: Floats, texts: Sequence[Tokens]) -> list[Prediction]:
    probabilities = head.calibration.probabilities(logits)
    chosen, scores = head.calibration.choose(probabilities), head.calibration.scores(probabilities)
    return [
        Prediction(
            label=head.labels[index],
            score=score,
            probabilities=dict(zip(head.labels, row, strict=True)),
            truncated=text.truncated,
        )
        for text, index, score, row in zip(
            texts, chosen.tolist(), scores.tolist(), probabilities.tolist(), strict=True
        )
    ]
