"""A saved model, ready to score texts."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from deadpan.errors import DeadpanError
from deadpan.model.explanation import Explanation, explain
from deadpan.model.hub import model_folder
from deadpan.model.manifest import MANIFEST_FILE
from deadpan.model.predictions import Predictions
from deadpan.model.saved import BUILT_IN, SavedModel
from deadpan.model.texts import column, frame_inputs, pandas_index
from deadpan.tables.frames import AnyFrame, is_frame


class Detector:
    """Scores texts. Safe to share between threads, and to pass to other processes."""

    def __init__(self, folder: Path, device: str, threads: int | None, threshold: float | None) -> None:
        """Use `Detector.load`."""
        self._options = device, threads, threshold
        self._model = SavedModel(folder, *self._options)

    @classmethod
    def load(
        cls,
        path: str | PathLike[str] | None = None,
        *,
        device: str = "auto",
        threads: int | None = None,
        threshold: float | None = None,
    ) -> "Detector":
        """Open a model folder, a repository as `hf://owner/name[@revision]`, or else the built-in detector.

        `device` is auto, cpu or cuda. By default `threads` is the allowed cores, and `threshold` dev's.
        """
        return cls(BUILT_IN if path is None else model_folder(path), device, threads, threshold)

    @property
    def labels(self) -> tuple[str, ...]:
        """The label names. Of two, the second is the sarcastic one."""
        return self._model.head().labels

    @property
    def threshold(self) -> float | None:
        """The score from which a text is labelled sarcastic. None where no class is sarcasm."""
        return self._model.head().calibration.threshold

    @property
    def tasks(self) -> tuple[str, ...]:
        """The auxiliary tasks that `predict` can add."""
        return tuple(head.task for head in self._model.manifest.heads[1:])

    @property
    def reads_context(self) -> bool:
        """Whether it was trained with conversations. If not, it ignores a context, and says so."""
        return self._model.manifest.reads_context

    @property
    def context_column(self) -> str | None:
        """The column that its training file had the contexts in."""
        return self._model.manifest.context_column

    def predict(
        self,
        texts: str | Iterable[object] | AnyFrame,
        contexts: Iterable[object] | None = None,
        *,
        tasks: Sequence[str] = (),
    ) -> Predictions:
        """One prediction for each text, in order. A lone string is one text, and a frame is read as a file.

        `contexts` holds, for each text, None, a string, or the turns before it with the oldest first.
        """
        given, conversations = (
            frame_inputs(texts, self) if is_frame(texts) else (column(texts, "texts"), None)
        )
        if contexts is not None:
            conversations = column(contexts, "contexts")
            if isinstance(texts, str) and len(conversations) != 1:
                conversations = [conversations]  # the lone text's turns
            check_paired(given, conversations)
        tasks = [tasks] if isinstance(tasks, str) else list(tasks)
        found = self._model.predict(given, conversations, tasks=tasks, honour_tags=True)
        return Predictions(found, self.labels, tasks, pandas_index(texts))

    def explain(self, text: str, context: str | Iterable[str] | None = None) -> Explanation:
        """The text's prediction in that context, and how much each of the text's words moves the score."""
        return explain(self._model, text, context)

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickled, (type(self), self._model.folder, *self._options)

    def __repr__(self) -> str:
        return f"<Detector {self._model.folder}: {', '.join(self.labels)}>"


Model: TypeAlias = Detector | str | PathLike[str] | None


def check_paired(texts: Sequence[object], contexts: Sequence[object]) -> None:
    if len(contexts) != len(texts):
        raise DeadpanError(
            f"Found {len(texts):,} texts and {len(contexts):,} contexts. "
            "Give one context for each text, and an empty one where it has none."
        )


def _unpickled(kind: Any, folder: Path, *options: Any) -> Detector:
    """A pool unpickles its detector for every task. Stored pickles name this function, so it stays."""
    manifest = folder / MANIFEST_FILE
    # It has the weights' checksums, so a folder that was trained again is loaded again.
    return _loaded(kind, folder, options, manifest.read_bytes() if manifest.is_file() else None)


@lru_cache(maxsize=4)
def _loaded(kind: type[Detector], folder: Path, options: tuple[Any, ...], manifest: bytes | None) -> Detector:
    return kind(folder, *options)


def model_of(model: Model) -> SavedModel:
    detector = model if isinstance(model, Detector) else Detector.load(model)
    return detector._model  # noqa: SLF001 (the one way behind the public face)
