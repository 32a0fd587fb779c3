"""What a study is: tables of systems, each tuned on dev and then trained with several seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from deadpan.studies.cells import Cell
from deadpan.training.config import merged

Settings = Mapping[str, Any]

# Apart from the reported seeds, or the luck of the winning trial would count again in the report.
TRIAL_SEED = 1000


@dataclass(frozen=True, kw_only=True)
class System:
    """Each of `trials` is a change to `settings`. They run under `tuned_under`, if that is given."""

    name: str
    settings: Settings
    seeds: int
    trials: Sequence[Settings] = ()
    tuned_under: Settings | None = None
    published: float | None = None

    def trial_cells(self) -> list[Cell]:
        base = self.tuned_under or self.settings
        owner = base["method"] if self.tuned_under else self.name
        return [Cell(owner, merged(base, trial, {"seed": TRIAL_SEED}), tested=False) for trial in self.trials]

    def seed_cells(self, trial: Settings) -> list[Cell]:
        return [
            Cell(self.name, merged(self.settings, trial, {"seed": seed}), tested=True)
            for seed in range(self.seeds)
        ]


@dataclass(frozen=True)
class Claim:
    """That one system of a table beats another, by `gain` where a size was published."""

    better: str
    worse: str
    gain: float | None = None


@dataclass(frozen=True, kw_only=True)
class Table:
    """Systems with one dev set and one test set. The others are set against `reference`."""

    title: str
    systems: Sequence[System]
    metric: str = "f1"
    reference: str = "single"
    claims: Sequence[Claim] = ()


@dataclass(frozen=True, kw_only=True)
class Study:
    """`pairs` has the source and target of each table in the plot of gain against divergence."""

    title: str
    tables: Sequence[Table]
    notes: Sequence[str] = ()
    pairs: Mapping[str, tuple[str, str]] | None = None
