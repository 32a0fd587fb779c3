"""What a table's finished cells show: each system's results, the differences, and verdicts in words."""

from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal

import numpy as np

from deadpan.arrays import Floats
from deadpan.studies.cells import Result, Scores
from deadpan.studies.estimates import Estimate, estimate, resampled
from deadpan.studies.folder import StudyFolder, dev_score
from deadpan.studies.study import Claim, Settings, System, Table

SplitName = Literal["dev", "test"]


@dataclass(frozen=True)
class Run:
    result: Result
    dev: Scores
    test: Scores
    _draws: dict[SplitName, dict[str, Floats]] = field(default_factory=dict)

    def draws(self, split: SplitName, metric: str) -> Floats:
        if split not in self._draws:
            scores: Scores = getattr(self, split)
            answers = scores.answers(has_positive=self.result.has_positive)
            self._draws[split] = resampled(answers, len(scores.truth))
        return self._draws[split][metric]


@dataclass(frozen=True)
class SystemResults:
    """`trial` is what tuning chose. `runs` are those that gave scores, by seed."""

    system: System
    trial: Settings | None
    runs: dict[int, Run]
    diverged: int

    def score(self, metric: str) -> Estimate:
        return estimate(np.array([run.draws("test", metric) for run in self.runs.values()]))

    @property
    def dev(self) -> float:
        return fmean(dev_score(run.result) or 0.0 for run in self.runs.values())

    @property
    def first(self) -> Run:
        return next(iter(self.runs.values()))

    def lead(self, other: "SystemResults", metric: str, split: SplitName = "test") -> Estimate | None:
        """Paired by row and by seed. None without a seed that both have run on the same rows."""
        pairs = [(run, other.runs[seed]) for seed, run in self.runs.items() if seed in other.runs]
        if not pairs or any(getattr(a, split).truth != getattr(b, split).truth for a, b in pairs):
            return None
        return estimate(np.array([a.draws(split, metric) - b.draws(split, metric) for a, b in pairs]))


def results_by_system(table: Table, folder: StudyFolder) -> dict[str, SystemResults]:
    found = {}
    for system in table.systems:
        trial = folder.winner(system)
        results = list(filter(None, map(folder.result, [] if trial is None else system.seed_cells(trial))))
        runs = {each.seed: Run(each, each.dev, each.test) for each in results if each.dev and each.test}
        found[system.name] = SystemResults(system, trial, runs, len(results) - len(runs))
    return found


def verdict(lead: Estimate, comparisons: int = 1) -> str:
    (low, high), (strict_low, strict_high) = lead.interval(), lead.interval(comparisons)
    if not (low > 0 or high < 0):
        return "within noise"
    side = "better" if low > 0 else "worse"
    if lead.seeds == 1:
        return f"{side} on one seed, which settles nothing"
    if strict_low > 0 or strict_high < 0:
        return side
    return f"{side}, but not after allowing for {comparisons} comparisons"


def claim_verdict(claim: Claim, lead: Estimate | None) -> str:
    if lead is None:
        return "unsettled: unrun"
    if lead.seeds == 1:
        return "unsettled: one seed"
    low, high = lead.interval()
    falls_short = claim.gain is not None and high < claim.gain
    if low > 0:
        return "holds, with a smaller gain" if falls_short else "holds"
    if high < 0:
        return "fails"
    return "fails: any gain is smaller" if falls_short else "unsettled: within noise"
