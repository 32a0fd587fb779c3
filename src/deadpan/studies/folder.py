"""A study's folder: which cells are done, and which can run next."""

from collections.abc import Iterator
from pathlib import Path

from deadpan.errors import DeadpanError
from deadpan.studies.cells import Cell, Result
from deadpan.studies.study import Settings, Study, System

READING = (
    "Scores are means over seeds on the test rows, out of 100. Brackets are 95% intervals over both seeds "
    "and rows; with one seed they cover the rows alone. Differences are paired by row and seed. Settings, "
    "checkpoints and thresholds were chosen on dev. Time is the median of training alone, and memory the "
    "peak."
)


class StudyFolder:
    def __init__(self, path: Path, *, takes_earlier: bool = False) -> None:
        """With `takes_earlier`, a run under other defaults stands in for a cell that has no current one."""
        self.path, self.cells, self.work = path, path / "cells", path / "cells.partial"
        self._takes_earlier, self.has_taken_earlier = takes_earlier, False
        report = path / "report.md"  # git keeps no empty folder of cells
        is_study = self.cells.is_dir() or (report.is_file() and READING.encode() in report.read_bytes())
        if path.is_file() or (path.is_dir() and not is_study and any(path.iterdir())):
            raise DeadpanError(
                f"{path} holds something other than a study. Give --out a new or empty folder."
            )

    def result(self, cell: Cell) -> Result | None:
        results = sorted(map(Result.read, self.cells.glob(f"{cell.name}*.json")), key=lambda each: each.date)
        if current := next(filter(cell.is_current, results), None):
            return current
        if results and self._takes_earlier:
            self.has_taken_earlier = True
            return results[-1]
        return None

    def winner(self, system: System) -> Settings | None:
        """The trial with the best dev score, or None until all have run. A tie goes to the earliest."""
        scores = [dev_score(each) or 0.0 for each in map(self.result, system.trial_cells()) if each]
        if len(scores) < len(system.trials):
            return None
        return system.trials[scores.index(max(scores))] if scores else {}

    def ready(self, study: Study) -> Iterator[Cell]:
        """Cells that are not done and wait for no other. A table's first seeds come before its second."""
        for table in study.tables:
            trials = [cell for system in table.systems for cell in system.trial_cells()]
            winners = [(system, self.winner(system)) for system in table.systems]
            seeds = [
                cell for system, trial in winners if trial is not None for cell in system.seed_cells(trial)
            ]
            seeds.sort(key=lambda cell: cell.settings["seed"])
            yield from (cell for cell in [*trials, *seeds] if not self.result(cell))


def dev_score(result: Result) -> float | None:
    """In the metric that chose the run's checkpoint."""
    if result.failure:
        return None
    return float(result.provenance["dev"].get(result.provenance["config"]["select_by"], 0.0))
