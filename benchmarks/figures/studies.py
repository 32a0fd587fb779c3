"""The tables of docs/reference/results.md that come from the studies of `deadpan reproduce`."""

from collections import defaultdict
from functools import cache
from statistics import fmean

from benchmarks.figures.style import score, table
from benchmarks.results import RESULTS
from deadpan.studies import sections
from deadpan.studies.folder import StudyFolder, dev_score
from deadpan.studies.papers import find_study
from deadpan.studies.report import Findings
from deadpan.studies.study import Settings

_ENCODER_TITLES = {"base": "RoBERTa-base", "large": "RoBERTa-large", "deep": "RoBERTa-large, 20 layers train"}


@cache
def findings(name: str) -> Findings:
    return Findings.of(find_study(name, "cpu"), StudyFolder(RESULTS / "studies" / name, takes_earlier=True))


def claims() -> str:
    return str(sections.claims([*findings("loant").tables, *findings("arabic").tables]))


def methods() -> str:
    tables = findings("loant").tables
    rows = []
    for name in tables[0][1]:
        cells = []
        for _, found in tables:
            if name not in found or not found[name].runs:
                cells.append("unrun" if name in found else "")
                continue
            scores = [score(metric, found[name].score(metric).value) for metric in ("f1", "auc")]
            cells.append(" / ".join(scores) + " ¹" * (len(found[name].runs) == 1))
        rows.append([f"`{name}`", *cells])
    return table(["F1 / AUC", *(each.title for each, _ in tables)], rows)


def arabic() -> str:
    ((each, found),) = findings("arabic").tables
    return sections.scores(each, found)


def context() -> str:
    rows = []
    for each, found in findings("figlang").tables:
        for claim in each.claims:
            alone, in_context = found[claim.worse], found[claim.better]
            gain = in_context.lead(alone, each.metric)
            rows.append(
                [
                    each.title,
                    _ENCODER_TITLES[claim.worse],
                    len(in_context.runs),
                    *(sections.spread(side.score(each.metric)) for side in (alone, in_context)),
                    sections.spread(gain, "+") if gain else "",
                    score("f1", published) if (published := in_context.system.published) else "",
                ]
            )
    return table(["Macro F1", "Encoder", "Seeds", "Reply alone", "With context", "Gain", "Published"], rows)


def recipes() -> str:
    rows = []
    for each, found in findings("recipes").tables:
        for name, system_results in found.items():
            chosen = name == each.reference
            test = sections.spread(system_results.score(each.metric)) if system_results.runs else "unrun"
            rows.append(
                [
                    f"{each.title}, {sections.TITLES[each.metric]}" if name == next(iter(found)) else "",
                    f"**{name}**" if chosen else name,
                    score("auc", system_results.dev) if system_results.runs else "",
                    f"**{test}**" if chosen else test,
                    score("f1", system_results.system.published or 0) * chosen,
                    f"{system_results.first.result.seconds / 60:.0f} min" if system_results.runs else "",
                ]
            )
    return table(["Target", "Candidate", "Dev AUC", "Test", "Published", "Training"], rows)


def trial_means() -> dict[str, list[tuple[Settings, float]]]:
    """Each method's trials, with their dev AUC averaged over the two targets."""
    study, scores = findings("loant"), defaultdict(list)
    tuned = [system for each, _ in study.tables for system in each.systems if not system.tuned_under]
    for system in tuned:
        for number, cell in enumerate(system.trial_cells()):
            scores[system.name, number].append(dev_score(study.folder.result(cell)) or 0.0)
    return {
        system.name: [
            (trial, fmean(scores[system.name, number])) for number, trial in enumerate(system.trials)
        ]
        for system in tuned
        if system.trials
    }


def tuning() -> str:
    rows = []
    for name, trials in trial_means().items():
        winner, best = max(trials, key=lambda trial: trial[1])
        shown = [f"**{each:.3f}**" if each == best else f"{each:.3f}" for _, each in trials]
        rows.append([f"`{name}`", ", ".join(shown), ", ".join(f"`{k}` {v:g}" for k, v in winner.items())])
    return table(["Method", "Dev AUC of each trial", "The best trial's settings"], rows)


TABLES = {f"studies/{make.__name__}": make for make in (claims, methods, arabic, context, recipes, tuning)}
