"""A study's folder: which cells are done, and which can run next."""

from collections.abc import Iterator
from pathlib import Path

from deadpan.errors import DeadpanError
from deadpan.studies.cells import Cell, Result
from deadpan.studies.study import Settings, Study, System


class StudyFolder:
    def __init__(self, path: Path) -> None:
        self.path, self.cells, self.work = path, path / "cells", path / "cells.partial"
        if path.is_file() or (path.is_dir() and not self.cells.is_dir() and any(path.iterdir())):
            raise DeadpanError(
                f"{path} holds something other than a study. Give --out a new or empty folder."
            )

    def file(self, cell: Cell) -> Path:
        return self.cells / f"{cell.name}.json"

    def result(self, cell: Cell) -> Result | None:
        return Result.read(self.file(cell)) if self.file(cell).exists() else None

    def winner(self, system: System) -> Settings | None:
        """The trial with the best dev score, or None until all have run. A tie goes to the earliest."""
        cells = system.trial_cells()
        if not all(self.file(cell).exists() for cell in cells):
            return None
        scores = [dev_score(Result.read(self.file(cell))) or 0.0 for cell in cells]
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
            yield from (cell for cell in [*trials, *seeds] if not self.file(cell).exists())


def dev_score(result: Result) -> float | None:
    """In the metric that chose the run's checkpoint."""
    if result.failure:
        return None
    return float(result.provenance["dev"].get(result.provenance["config"]["select_by"], 0.0))
