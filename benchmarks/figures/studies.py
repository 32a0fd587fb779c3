"""The tables of docs/reference/results.md that come from the studies of `deadpan reproduce`."""

from dataclasses import replace
from functools import cache

from benchmarks.figures.style import score, table
from benchmarks.results import RESULTS
from deadpan.studies import sections
from deadpan.studies.folder import StudyFolder, dev_score
from deadpan.studies.papers import find_study
from deadpan.studies.papers.loant import BASELINES
from deadpan.studies.report import Findings

_ENCODER_TITLES = {"base": "RoBERTa-base", "large": "RoBERTa-large", "deep": "RoBERTa-large, 20 layers train"}


@cache
def findings(name: str, size: str = "cpu") -> Findings:
    folder = RESULTS / "studies" / (name if size == "cpu" else f"{name}-{size}")
    return Findings.of(find_study(name, size), StudyFolder(folder, takes_earlier=True))


def claims() -> str:
    """Each claim once: on the paper's encoder where it was run there, and else marked."""
    full = [*findings("loant", "short").tables, *findings("arabic", "short").tables]
    tested = {(each.title, claim) for each, _ in full for claim in each.claims}
    small = []
    for each, found in [*findings("loant").tables, *findings("arabic").tables]:
        others = [claim for claim in each.claims if (each.title, claim) not in tested]
        small.append((replace(each, title=f"{each.title} ¹", claims=others), found))
    return str(sections.claims([*full, *small]))


def methods() -> str:
    tables = findings("loant", "short").tables
    return "\n\n".join(f"{each.title}:\n\n{sections.scores(each, found)}" for each, found in tables)


def default_method() -> str:
    tables = findings("loant", "short").tables
    rows = []
    for name in [name for name in tables[0][1] if name != "sequential"]:
        leads = [found[name].lead(found["sequential"], "f1", "dev") for _, found in tables]
        rows.append([f"`{name}`", *(sections.spread(lead, "+") if lead else "" for lead in leads)])
    return table(["Dev F1 against `sequential`", *(each.title for each, _ in tables)], rows)


def baselines() -> str:
    (_, semeval), (_, isarcasm), *_ = findings("loant").tables
    rows = []
    for name in BASELINES:
        measured = [sections.spread(found[name].score("f1")) for found in (semeval, isarcasm)]
        published = isarcasm[name].system.published
        rows.append([f"`{name}`", *measured, score("f1", published) if published else ""])
    return table(["F1", "SemEval-18", "iSarcasm", "Published on iSarcasm"], rows)


def arabic() -> str:
    ((each, found),) = findings("arabic", "short").tables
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


def tuning() -> str:
    study = findings("loant", "short")
    (first, _), _ = study.tables
    rows = []
    for system in first.systems:
        trials = [dev_score(study.folder.result(cell)) or 0.0 for cell in system.trial_cells()]
        rows.append([f"`{system.name}`", *(score("f1", each) for each in trials)])
    return table(["Dev F1", "The authors' settings", "Deadpan's defaults"], rows)


_MAKERS = (claims, methods, default_method, baselines, tuning, arabic, context, recipes)
TABLES = {f"studies/{make.__name__}": make for make in _MAKERS}
