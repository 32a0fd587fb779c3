"""The tables of the guide to shares."""

from statistics import mean

from benchmarks.figures.style import Result, score, source, table
from benchmarks.results import read_result

_SYSTEMS = {"adapt": "`adapt`", "tf_idf": "TF-IDF", "setfit": "SetFit"}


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
    def cell(runs: list[Result]) -> str:
        return (
            f"{score('auc', mean(run['auc'] for run in runs))} in {max(run['seconds'] for run in runs):.0f} s"
        )

    result = read_result("adapting")
    corpora = result["corpora"]
    rows = [
        [f"`{name}`", score("auc", each["before"]), *map(cell, each["runs"].values())]
        for name, each in corpora.items()
    ]
    header = ["Corpus", "AUC before", *(_SYSTEMS[name] for name in next(iter(corpora.values()))["runs"])]
    return (
        f"{table(header, rows)}\n\nWith {result['labels']} labels, `adapt` gains {result['mean_gain']:.3f} "
        f"on average, and {result['least_gain']:.3f} in its worst run. {source(result)}"
    )


TABLES = {f"shares/{make.__name__}": make for make in (coverage, margins, scale, adapting)}
