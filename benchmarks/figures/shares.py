"""The tables of the guide to shares."""

import math

from benchmarks.figures.style import Result, score, source, table
from benchmarks.results import read_result


def _saved(setting: Result) -> str:
    """A width falls with the square root of the labels."""
    return f"{round(100 * (1 - setting['width_to_wilson'] ** 2))}%"


def coverage() -> str:
    result, rows = read_result("shares"), []
    for name, detector in result["detectors"].items():
        settings = detector["settings"]
        at = {each["share"]: each for each in settings if each["labels"] == 500}
        rows.append(
            [
                f"`{name}`" if detector["real"] else f"Invented: {name}",
                score("auc", detector["auc"]),
                *(
                    f"{min(each['coverage'] for each in detector[kind]):.1%}"
                    for kind in ("settings", "in_groups")
                ),
                f"{max(each['width_to_wilson'] for each in settings):.2f}",
                *(_saved(at[share]) for share in (0.05, 0.25)),
            ]
        )
    header = ["Scores", "AUC", "Lowest coverage", "In three groups", "Widest, to Wilson's"]
    header += ["Labels saved at 5%", "At 25%"]
    return f"{table(header, rows)}\n\n{result['trials']:,} trials a setting. {source(result)}"


def margins() -> str:
    rows: dict[int, dict[float, str]] = {}
    for each in read_result("shares")["detectors"]["semeval18"]["settings"]:
        rows.setdefault(each["labels"], {})[each["share"]] = f"±{50 * each['width']:.1f}"
    header = ["Labels", *(f"Share of {share:.0%}" for share in next(iter(rows.values())))]
    return table(header, ([f"{labels:,}", *row.values()] for labels, row in rows.items()))


def scale() -> str:
    result = read_result("speed/share")
    rows = [[f"{run['rows']:,}", f"{run['seconds']:.0f} s", f"{run['peak_mb']} MB"] for run in result["runs"]]
    return f"{table(['Marked rows', 'Time', 'Peak memory'], rows)}\n\n{source(result)}"


def adapting() -> str:
    def cell(run: Result) -> str:
        return f"{score('auc', run['auc'])} in {math.ceil(run['seconds']):,} s"

    result, rows = read_result("adapting"), []
    for name, corpus in result["corpora"].items():
        first = [f"`{name}`", score("auc", corpus["before"])]
        setfit = read_result(f"setfit/{name}")
        for draw, runs in enumerate(zip(corpus["runs"]["adapt"], corpus["runs"]["tf_idf"], strict=True)):
            rows.append(["", "", *map(cell, runs), ""] if draw else [*first, *map(cell, runs), cell(setfit)])
    return (
        f"{table(['Corpus', 'Before', '`adapt`', 'TF-IDF', 'SetFit'], rows)}\n\n"
        f"With {result['labels']} labels, `adapt` gains {result['mean_gain']:.3f} on average, and "
        f"{result['least_gain']:.3f} in its worst draw. {source(result)} SetFit's are from `--setfit CORPUS`."
    )


TABLES = {f"shares/{make.__name__}": make for make in (coverage, margins, scale, adapting)}
