"""A saved model, ready to score texts."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path

from deadpan.errors import DeadpanError
from deadpan.model.explanation import Explanation, explain
from deadpan.model.prediction import Prediction
from deadpan.model.saved import BUILT_IN, SavedModel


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
        """Open a model folder, or else the built-in detector, on `device`: auto, cpu or cuda.

        `threads` defaults to the allowed cores, and `threshold` to the one that was chosen on dev.
        """
        return cls(BUILT_IN if path is None else Path(path), device, threads, threshold)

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
        texts: str | Iterable[object],
        contexts: Iterable[object] | None = None,
        *,
        tasks: Sequence[str] = (),
    ) -> list[Prediction]:
        """One prediction for each text, in order. A lone string is one text.

        `contexts` holds, for each text, None, a string, or the turns before it with the oldest first.
        """
        given = _column(texts, "texts")
        conversations = None if contexts is None else _column(contexts, "contexts")
        if isinstance(texts, str) and conversations is not None and len(conversations) != 1:
            conversations = [conversations]  # the lone text's turns
        if conversations is not None:
            check_paired(given, conversations)
        tasks = [tasks] if isinstance(tasks, str) else tasks
        return self._model.predict(given, conversations, tasks=tasks, honour_tags=True)

    def explain(self, text: str, context: str | Iterable[str] | None = None) -> Explanation:
        """The text's prediction in that context, and how much each of the text's words moves the score."""
        return explain(self._model, text, context)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._model.folder, *self._options)

    def __repr__(self) -> str:
        return f"<Detector {self._model.folder}: {', '.join(self.labels)}>"


def check_paired(texts: Sequence[object], contexts: Sequence[object]) -> None:
    if len(contexts) != len(texts):
        raise DeadpanError(
            f"Found {len(texts):,} texts and {len(contexts):,} contexts. "
            "Give one context for each text, and an empty one where it has none."
        )


def _column(values: object, what: str) -> list[object]:
    if isinstance(values, bytes | Mapping) or hasattr(values, "columns") or not isinstance(values, Iterable):
        raise DeadpanError(f"Found a {type(values).__name__}. Give a text, or one column or list of {what}.")
    return [values] if isinstance(values, str) else list(values)


def model_of(detector: Detector) -> SavedModel:
    return detector._model  # noqa: SLF001 (the one way behind the public face)
