"""The parts of a report, as Markdown. Scores are in points out of 100."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import median

import numpy as np

from deadpan.data.labels import LabelSet
from deadpan.evaluation.floor import find_floor
from deadpan.studies import markup
from deadpan.studies.estimates import Estimate
from deadpan.studies.findings import SystemResults, claim_verdict, verdict
from deadpan.studies.folder import StudyFolder, dev_score
from deadpan.studies.study import Settings, Table

ResultsBySystem = Mapping[str, SystemResults]

TITLES = {"f1": "F1", "macro_f1": "Macro F1", "auc": "AUC", "accuracy": "Accuracy"}


def scores(table: Table, found: ResultsBySystem) -> str:
    reference, title = found[table.reference], TITLES[table.metric]
    second = "f1" if table.metric == "auc" else "auc"
    rows = []
    for name, each in found.items():
        results, published = [run.result for run in each.runs.values()], _points(each.system.published)
        seeds = f"{len(results)} of {each.system.seeds}"
        if each.diverged:
            seeds += f"; {each.diverged} diverged"
        if not results:
            rows.append([name, seeds, "failed" if each.diverged else "unrun", published])
            continue
        lead = None if each is reference else each.lead(reference, table.metric)
        peak = max(result.peak_mb or 0 for result in results)
        rows.append(
            [
                *(name, seeds, spread(each.score(table.metric)), published),
                *((spread(lead, "+"), verdict(lead, len(found) - 1)) if lead else ("", "")),
                *(spread(each.score(second)), _points(each.dev)),
                f"{median(result.seconds for result in results):,.0f} s",
                f"{peak / 1000:.1f} GB" if peak else "",
            ]
        )
    header = ["System", "Seeds", title, "Published", f"Against {table.reference}", "Verdict", TITLES[second]]
    return markup.table([*header, f"Dev {TITLES[_chosen_by(table)]}", "Time", "Memory"], rows)


def floor(table: Table, ran: Sequence[SystemResults]) -> str:
    run = ran[0].first
    labels = LabelSet(tuple(run.result.labels), run.result.has_positive)
    constant = find_floor(run.test.answers(has_positive=labels.has_positive), labels)
    level = constant.metrics[table.metric] or 0.0
    unclear = [each.system.name for each in ran if not each.score(table.metric).interval()[0] > level]
    above = (
        f"Not clearly above that: {', '.join(unclear)}" if unclear else "Every system is clearly above that"
    )
    rows = f"these {len(run.test.truth):,} rows"
    return markup.plain(f'Always answering "{constant.label}" scores {_points(level)} on {rows}. {above}.')


def recommendation(table: Table, found: ResultsBySystem) -> Iterator[str]:
    """From dev alone. A lead that is within noise does not pay for a more complicated method."""
    ran = [each for each in found.values() if each.runs]
    reference, metric = found[table.reference], _chosen_by(table)

    def paired(each: SystemResults) -> float:
        """Its dev score without the luck of having run fewer seeds than the reference."""
        lead = each.lead(reference, metric, "dev")
        return reference.dev + lead.value if lead else each.dev

    best = max(ran, key=paired)
    name, lead = best.system.name, best.lead(reference, metric, "dev")
    choice, reason = best, f"{name} has the best dev {TITLES[metric]}"
    if best is not reference and lead:
        outcome = verdict(lead, len(found) - 1)
        reason += f". Against {table.reference} that is {spread(lead, '+')}: {outcome}"
        choice = best if outcome == "better" else reference
    elif best is not reference and reference.runs:
        choice, reason = reference, f"{reason}, but no run of it can be paired with one of {table.reference}"
    unfinished = any(len(each.runs) + each.diverged < each.system.seeds for each in found.values())
    heading = f"Recommended{' so far' * unfinished}: {markup.plain(choice.system.name)}."
    yield f"**{heading}** {markup.plain(reason)}."
    yield markup.code_block(choice.system.seed_cells(choice.trial or {})[0].command)


def tuning(table: Table, found: ResultsBySystem, folder: StudyFolder) -> str | None:
    """Each trial's dev score. Systems that were tuned in another table are listed there."""
    rows = []
    for name, system_results in found.items():
        system = system_results.system
        results = [] if system.tuned_under else [folder.result(cell) for cell in system.trial_cells()]
        if any(results):
            shown = ["unrun" if each is None else _points(dev_score(each)) or "diverged" for each in results]
            chosen = "" if system_results.trial is None else _changes(system_results.trial)
            rows.append([name, ", ".join(shown), chosen])
    header = ["System", f"Dev {TITLES[_chosen_by(table)]} of each trial", "Chosen"]
    return markup.table(header, rows) if rows else None


def claims(tables: Sequence[tuple[Table, ResultsBySystem]]) -> str | None:
    rows = []
    for table, found in tables:
        for claim in table.claims:
            lead = found[claim.better].lead(found[claim.worse], table.metric)
            stated = [f"{claim.better} beats {claim.worse}", table.title, _points(claim.gain, "+")]
            rows.append([*stated, spread(lead, "+") if lead else "", claim_verdict(claim, lead)])
    return markup.table(["Claim", "On", "Published", "Here", "Verdict"], rows) if rows else None


def machines(ran: Sequence[SystemResults]) -> str:
    results = [run.result for each in ran for run in each.runs.values()]
    used = {
        f"{each.hardware['gpu'] or each.hardware['cpu']} (threads: {each.hardware['threads']}) "
        f"in {each.provenance['precision']}"
        for each in results
    }
    caveat = " Times from different machines do not compare." if len(used) > 1 else ""
    return markup.plain(f"Run on {' and '.join(sorted(used))}.{caveat}")


def _chosen_by(table: Table) -> str:
    return str(table.systems[0].settings.get("select_by", "auc"))


def _changes(trial: Settings) -> str:
    return ", ".join(f"{name} {value}" for name, value in trial.items()) or "the defaults"


def _points(value: float | None, sign: str = "") -> str:
    return "" if value is None or np.isnan(value) else f"{100 * value:{sign}.1f}"


def spread(estimate: Estimate, sign: str = "") -> str:
    """A difference has a `sign`. A score has none, and cannot leave the range from 0 to 1."""
    low, high = np.clip(estimate.interval(), -1 if sign else 0, 1)
    shown = [_points(each, sign) for each in (estimate.value, low, high)]
    return "{} [{}, {}]".format(*shown) if all(shown) else ""
