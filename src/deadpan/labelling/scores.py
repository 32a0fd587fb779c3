"""Scores for a table's rows that owe nothing to those rows' own labels."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress

from deadpan.data.contexts import contexts_of
from deadpan.data.options import USUAL, ReadOptions
from deadpan.labelling.columns import find_marks
from deadpan.model.marking import Tally, chunks, text_to_score
from deadpan.model.prediction import Prediction
from deadpan.model.saved import SavedModel
from deadpan.tables import Row, Table, cell_text

_SPOT_CHECKS = 16  # in each chunk of rows
_TOLERANCE = 1e-4


class Scorer:
    """Takes a marked file's scores for each chunk of rows in which a few, scored again, come out the same."""

    def __init__(
        self, model: SavedModel, table: Table, text_column: int, options: ReadOptions = USUAL
    ) -> None:
        self._model, self._table, self._text = model, table, text_column
        self._context_of = contexts_of(table, text_column, options.for_model(model.manifest))
        self._score_columns = [score for _, score, _ in find_marks(table)]
        self._lots = random.Random(0)
        self.tally = Tally(table.total)  # of the rows that were scored afresh
        self.reused = 0

    def __iter__(self) -> Iterator[list[tuple[Row, float | None]]]:
        for rows in chunks(self._table.rows):
            scores = self._stored(rows)
            missing = [index for index, score in enumerate(scores) if score is None]
            predictions = self._predict([rows[index] for index in missing])
            for index, prediction in zip(missing, predictions, strict=True):
                scores[index] = prediction.score
            self.tally.add(predictions)
            self.reused += len(rows) - len(missing)
            yield [(row, self._held_out(row, score)) for row, score in zip(rows, scores, strict=True)]

    def _held_out(self, row: Row, score: float | None) -> float | None:
        """An adapted model knows the answer for a text that it learnt from, and for every copy of it."""
        head = self._model.head()
        if head.correction is None or score is None or score == 1:
            return score
        tokens = self._model.read(text_to_score(row.cells[self._text]), self._context_of(row))
        if isinstance(tokens, str) or (logits := head.correction.held_out_logits(tokens)) is None:
            return score
        return float(head.calibration.probabilities(logits)[1])

    def _stored(self, rows: Sequence[Row]) -> list[float | None]:
        for column in reversed(self._score_columns):
            scores = [_as_score(row.cells[column]) for row in rows]
            if self._are_this_models(rows, scores):
                return scores
        return [None] * len(rows)

    def _are_this_models(self, rows: Sequence[Row], scores: Sequence[float | None]) -> bool:
        # An author's tag scores 1 under any model, and so tells nothing.
        telling = {index: score for index, score in enumerate(scores) if score is not None and score < 1}
        if not telling:
            return False
        drawn = self._lots.sample(list(telling), min(len(telling), _SPOT_CHECKS))
        checked = [min(telling), max(telling), *drawn]
        again = self._predict([rows[index] for index in checked])
        return all(
            found.score is not None and abs(found.score - telling[index]) <= _TOLERANCE
            for index, found in zip(checked, again, strict=True)
        )

    def _predict(self, rows: Sequence[Row]) -> list[Prediction]:
        texts = [text_to_score(row.cells[self._text]) for row in rows]
        return self._model.predict(texts, list(map(self._context_of, rows)), honour_tags=True)


def _as_score(cell: object) -> float | None:
    with suppress(ValueError):  # A spreadsheet may have saved it with a decimal comma.
        if 0 <= (score := float((cell_text(cell) or "").replace(",", "."))) <= 1:
            return score
    return None
