"""A model folder, opened. The `Detector` is its public face; the rest of Deadpan uses this."""

import logging
import reprlib
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from deadpan.arrays import Floats
from deadpan.atomic import whole_folder
from deadpan.data.labels import LabelSet
from deadpan.errors import DeadpanError
from deadpan.model.calibration import evened
from deadpan.model.card import write_card
from deadpan.model.contents import record_contents
from deadpan.model.manifest import TOKENIZER_FILE, GraphFile, Head, Manifest
from deadpan.model.passages import combined, readings
from deadpan.model.prediction import Prediction
from deadpan.model.runtime import Runtime, has_cuda
from deadpan.text.inputs import Input, is_missing, turns_of
from deadpan.text.language import language_by_common_words, language_of
from deadpan.text.tokens import Tokenizer, Tokens

log = logging.getLogger(__name__)

BUILT_IN = Path(__file__).with_name("built_in")
MAX_CHARACTERS = 1_000_000
IGNORED_CONTEXT = "this model was trained without context, and so ignored it"
# Mean gap allowed on the probes. CPUs round int8 a little differently; a faulty kernel is far off.
_PROBE_TOLERANCE = 0.05
_ENCODER_FILES = ("config.json", "tokenizer_config.json")


class SavedModel:
    def __init__(
        self,
        folder: Path | None = None,
        device: str = "auto",
        threads: int | None = None,
        threshold: float | None = None,
    ) -> None:
        """Without a folder, the built-in detector."""
        if device not in ("auto", "cpu", "cuda"):
            raise DeadpanError(f"The device {device!r} is unknown. Use auto, cpu or cuda.")
        if threads is not None and threads < 1:
            raise DeadpanError(f"threads is {threads}. Give 1 or more, or None for every allowed core.")
        folder = folder or BUILT_IN
        self.folder = folder.absolute()
        self.manifest = _with_threshold(Manifest.read(folder), threshold)
        try:
            definition = (folder / TOKENIZER_FILE).read_text(encoding="utf-8")
            self.tokenizer = Tokenizer(definition, self.manifest.max_length)
        except Exception as error:  # tokenizers has no exception class of its own
            raise DeadpanError(f"{folder} does not load ({error}). Copy the model folder again.") from error
        self._runtime = self._start(folder, device, threads)

    def head(self, task: str | None = None) -> Head:
        """The target's head, or that of an auxiliary task."""
        target, *others = self.manifest.heads
        auxiliaries = {head.task: head for head in others}
        if task is not None and task not in auxiliaries:
            known = f"Choose from: {', '.join(auxiliaries)}." if others else "Train with --aux to add one."
            raise DeadpanError(f"This model has no auxiliary task {task!r}. {known}")
        return target if task is None else auxiliaries[task]

    def label_set(self, task: str | None = None) -> LabelSet:
        return self.head(task).label_set

    def read(self, text: object, context: object = None) -> Tokens | str:
        """A raw text's tokens, or the reason why it cannot be scored."""
        if not isinstance(text, str):
            return (
                "the text is missing" if is_missing(text) else f"expected text, found {type(text).__name__}"
            )
        turns = turns_of(context) if self.manifest.reads_context else ()
        if turns is None:
            return f"expected a text or a list of texts as the context, found {reprlib.repr(context)}"
        for part, size in ("text", len(text)), ("context", sum(map(len, turns))):
            if size > MAX_CHARACTERS:
                return f"the {part} has {size:,} characters, and the limit is {MAX_CHARACTERS:,}"
        # No more turns than tokens can be read.
        cleaned = Input(text, turns[-self.manifest.max_length :]).cleaned(self.manifest.normaliser)
        if not cleaned.text:
            return self.manifest.normaliser.why_empty(text)
        long = self.manifest.passages_over
        return self.tokenizer.with_passages(cleaned, long) if long else self.tokenizer(cleaned)

    def logits(self, texts: Sequence[Tokens]) -> list[Floats]:
        """(texts, classes) for each head, before calibration."""
        correction = self.head().correction
        (target, *auxiliaries), features = self._run(texts, with_features=correction is not None)
        return [correction.applied(target, features, texts) if correction else target, *auxiliaries]

    def uncorrected(self, texts: Sequence[Tokens]) -> tuple[Floats, Floats]:
        """The target's logits without what `adapt` added, and `features`, in one pass."""
        (target, *_), features = self._run(texts, with_features=True)
        return target, features

    def features(self, texts: Sequence[Tokens]) -> Floats:
        """The pooled `z`: (texts, size). A version 1 graph gives none out, and its logits stand in."""
        return self._runtime.run(texts, slice(-1, None) if self.manifest.has_features else slice(1))[0]

    def predict(
        self,
        texts: Sequence[object],
        contexts: Sequence[object] | None = None,
        *,
        tasks: Sequence[str] = (),
        honour_tags: bool = False,
    ) -> list[Prediction]:
        """`honour_tags` lets the saved setting act. Never pass it to measure or teach: a tag is the label."""
        asked = [self.head(task) for task in tasks]
        contexts = [None] * len(texts) if contexts is None else contexts
        readings = [self.read(*pair) for pair in zip(texts, contexts, strict=True)]
        rows = [row for row, reading in enumerate(readings) if isinstance(reading, Tokens)]
        tokens = [reading for reading in readings if isinstance(reading, Tokens)]
        warnings = [self._warning(str(texts[row]), contexts[row]) for row in rows]
        logits = dict(zip([head.task for head in self.manifest.heads], self.logits(tokens), strict=True))

        scored = _predictions(self.head(), logits[self.head().task], tokens, warnings)
        for head in asked:
            for main, extra in zip(
                scored, _predictions(head, logits[head.task], tokens, warnings), strict=True
            ):
                main.auxiliary[head.task] = extra
        if honour_tags and self.label_set().has_positive:
            scored = [self._as_tagged(each, str(texts[row])) for each, row in zip(scored, rows, strict=True)]
        in_order = iter(scored)
        return [next(in_order) if isinstance(text, Tokens) else Prediction(error=text) for text in readings]

    def save_copy(self, out: Path, manifest: Manifest) -> None:
        """The same weights under another manifest, without the logs."""
        if out.exists() and (out.is_file() or any(out.iterdir()) or out.resolve() == Path.cwd()):
            raise DeadpanError(f"{out} is already in use. Give --out a new folder.")
        with whole_folder(out) as draft:
            for name in {
                *manifest.sizes,
                *(name for name in _ENCODER_FILES if (self.folder / name).exists()),
            }:
                shutil.copyfile(self.folder / name, draft / name)
            manifest.write(draft)
            write_card(draft, manifest)
            record_contents(draft)

    def _run(self, texts: Sequence[Tokens], *, with_features: bool) -> tuple[list[Floats], Floats]:
        """Each head's logits, and the features or, failing those, the target's logits."""
        heads, (read, places) = self.manifest.heads, readings(texts)
        with_features &= self.manifest.has_features
        outputs = self._runtime.run(read, slice(len(heads) + with_features))
        target, *auxiliaries = (
            evened(each, [text.has_context for text in read], head.without_context)
            for head, each in zip(heads, outputs, strict=False)
        )
        logits = [
            combined(target, places),
            *(x[: len(texts)] for x in auxiliaries),
        ]
        return logits, outputs[-1 if with_features else 0][: len(texts)]

    def _as_tagged(self, prediction: Prediction, text: str) -> Prediction:
        if (tag := self.manifest.normaliser.tag_in(text)) is None:
            return prediction
        literal, sarcastic = self.head().labels
        certain = {literal: 0.0, sarcastic: 1.0}
        return replace(prediction, label=sarcastic, score=1.0, probabilities=certain, warning=None, tag=tag)

    def _warning(self, text: str, context: object) -> str | None:
        known = self.manifest.languages
        identify = language_of if self.manifest.normaliser.rules == 2 else language_by_common_words
        if not known or identify(text) in (None, *known):
            return None if self.manifest.reads_context or turns_of(context) == () else IGNORED_CONTEXT
        named = "a language that the model knows" if "other" in known else " or ".join(known)
        return f"the text does not seem to be in {named}, so its score means little"

    def _start(self, folder: Path, device: str, threads: int | None) -> Runtime:
        """The fastest graph that gives the saved scores on this machine."""
        choices = [(graph, "cpu") for graph in self.manifest.graphs if device != "cuda"]
        exact = self.manifest.graphs[-1]
        if device == "cuda" and exact.precision == "int8":
            raise DeadpanError(f"{folder} holds only int8 weights, which are for a CPU. Use --device cpu.")
        if device != "cpu" and exact.precision == "float32" and has_cuda():
            choices.insert(0, (exact, "cuda"))
        for graph, place in choices:
            path = folder / graph.file
            try:
                runtime = Runtime(path, self.manifest.inputs, device=place, threads=threads)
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
        texts = [self.tokenizer(Input(text)) for text in self.manifest.probe_texts]
        probabilities = self.head().calibration.probabilities(runtime.run(texts)[0])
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
