"""A saved model, ready to score texts."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from deadpan.data.labels import LabelSet
from deadpan.errors import DeadpanError
from deadpan.model.calibration import Floats
from deadpan.model.explanation import Explanation, explain
from deadpan.model.manifest import TOKENIZER_FILE, GraphFile, Head, Manifest
from deadpan.model.prediction import Prediction
from deadpan.model.runtime import Runtime, has_cuda
from deadpan.text.language import language_of
from deadpan.text.tokens import Tokeniser, Tokens

log = logging.getLogger(__name__)

BUILT_IN = Path(__file__).with_name("built_in")
MAX_CHARACTERS = 1_000_000
# Mean gap allowed on the probes. CPUs round int8 a little differently; a faulty kernel is far off.
_PROBE_TOLERANCE = 0.05


class Detector:
    """Scores texts. Safe to share between threads, and to pass to other processes."""

    def __init__(self, folder: Path, device: str, threads: int | None, threshold: float | None) -> None:
        """Use `Detector.load`."""
        self._folder, self._options = folder.absolute(), (device, threads, threshold)
        self._manifest = _with_threshold(Manifest.read(folder), threshold)
        self._heads = {head.task: head for head in self._manifest.heads}
        try:
            definition = (folder / TOKENIZER_FILE).read_text(encoding="utf-8")
            self._tokeniser = Tokeniser(definition, self._manifest.max_length)
        except Exception as error:  # tokenizers has no exception class of its own
            raise DeadpanError(f"{folder} does not load ({error}). Copy the model folder again.") from error
        self._runtime = self._start(folder, device, threads)

    @classmethod
    def load(
        cls,
        path: str | PathLike[str] | None = None,
        *,
        device: str = "auto",
        threads: int | None = None,
        threshold: float | None = None,
    ) -> "Detector":
        """Open a model folder, or else the built-in detector, on `device`: auto, cpu or cuda.

        `threads` defaults to the allowed cores, and `threshold` to the one that was chosen on dev.
        """
        if device not in ("auto", "cpu", "cuda"):
            raise DeadpanError(f"The device {device!r} is unknown. Use auto, cpu or cuda.")
        if threads is not None and threads < 1:
            raise DeadpanError(f"threads is {threads}. Give 1 or more, or None for every allowed core.")
        return cls(BUILT_IN if path is None else Path(path), device, threads, threshold)

    @property
    def labels(self) -> tuple[str, ...]:
        """The label names. Of two, the second is the sarcastic one."""
        return self._manifest.heads[0].labels

    @property
    def threshold(self) -> float | None:
        """The score from which a text is labelled sarcastic. None where no class is sarcasm."""
        return self._manifest.heads[0].calibration.threshold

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
        given = [texts] if isinstance(texts, str) else list(texts)
        readings = [self._read(text) for text in given]
        readable = [reading for reading in readings if isinstance(reading, Tokens)]
        warnings = [
            self._warning(str(text))
            for text, reading in zip(given, readings, strict=True)
            if isinstance(reading, Tokens)
        ]
        logits = dict(zip(self._heads, self._runtime.logits([text.ids for text in readable]), strict=True))

        target = self._manifest.heads[0]
        scored = _predictions(target, logits[target.task], readable, warnings)
        for head in asked:
            extras = _predictions(head, logits[head.task], readable, warnings)
            for main, extra in zip(scored, extras, strict=True):
                main.auxiliary[head.task] = extra
        in_order = iter(scored)
        return [next(in_order) if isinstance(text, Tokens) else Prediction(error=text) for text in readings]

    def explain(self, text: str) -> Explanation:
        """The text's prediction, and how much each of its words moves the score."""
        return explain(self, text)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._folder, *self._options)

    def __repr__(self) -> str:
        return f"<Detector {self._folder}: {', '.join(self.labels)}>"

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

    def _warning(self, text: str) -> str | None:
        known = self._manifest.languages
        if not known or language_of(text) in (None, *known):
            return None
        named = "a language that the model knows" if "other" in known else " or ".join(known)
        return f"the text does not seem to be in {named}, so its score means little"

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
        exact = self._manifest.graphs[-1]
        if device == "cuda" and exact.precision == "int8":
            raise DeadpanError(f"{folder} holds only int8 weights, which are for a CPU. Use --device cpu.")
        if device != "cpu" and exact.precision == "float32" and has_cuda():
            choices.insert(0, (exact, "cuda"))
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


def _with_threshold(manifest: Manifest, threshold: float | None) -> Manifest:
    if threshold is None:
        return manifest
    calibration = manifest.heads[0].calibration
    if calibration.threshold is None:
        raise DeadpanError("This model has no sarcastic class, and so no threshold to move. Leave it out.")
    if not 0 <= threshold <= 1:
        raise DeadpanError(f"The threshold is {threshold}. Give a score from 0 to 1.")
    return manifest.calibrated(calibration.model_copy(update={"threshold": threshold}))


def _predictions(
    head: Head, logits: Floats, texts: Sequence[Tokens], warnings: Sequence[str | None]
) -> list[Prediction]:
    probabilities = head.calibration.probabilities(logits)
    chosen, scores = head.calibration.choose(probabilities), head.calibration.scores(probabilities)
    return [
        Prediction(
            label=head.labels[index],
            score=score,
            probabilities=dict(zip(head.labels, row, strict=True)),
            truncated=text.truncated,
            warning=warning,
        )
        for text, warning, index, score, row in zip(
            texts, warnings, chosen.tolist(), scores.tolist(), probabilities.tolist(), strict=True
        )
    ]
