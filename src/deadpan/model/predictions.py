"""The list that `predict` returns, which turns into a frame."""

from collections.abc import Iterable, Sequence
from typing import Any

from deadpan.model.prediction import Prediction


class Predictions(list[Prediction]):
    """A frame of them has a row for each, and the same columns whatever could be scored."""

    def __init__(
        self,
        predictions: Iterable[Prediction] = (),
        labels: Sequence[str] = (),
        tasks: Sequence[str] = (),
        index: object = None,
    ) -> None:
        """`index` is that of the texts, if they came from pandas."""
        super().__init__(predictions)
        self._labels, self._tasks, self._index = labels, tasks, index
        self._indexed = list(self) if index is not None else None

    def to_arrow(self) -> Any:
        """A `pyarrow.Table`."""
        import pyarrow as pa

        kinds = {"label": pa.string(), "score": pa.float64(), "error": pa.string(), "warning": pa.string()}
        kinds |= {"truncated": pa.bool_(), "tag": pa.string()}
        columns = {name: pa.array([getattr(each, name) for each in self], kinds[name]) for name in kinds}
        for label in self._labels:
            chances = [each.probabilities.get(label) for each in self]
            columns[f"probability_{label}"] = pa.array(chances, pa.float64())
        for task in self._tasks:
            found = [each.auxiliary.get(task, Prediction()) for each in self]
            for name in ("label", "score"):
                columns[f"{task}_{name}"] = pa.array([getattr(each, name) for each in found], kinds[name])
        return pa.table(columns)

    def to_pandas(self) -> Any:
        """With the texts' own index, so that it joins their frame, unless this list has been changed."""
        frame = self.to_arrow().to_pandas()
        return frame.set_axis(self._index) if self == self._indexed else frame

    def to_polars(self) -> Any:
        import polars

        return polars.from_arrow(self.to_arrow())
