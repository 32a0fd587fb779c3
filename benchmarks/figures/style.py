"""How figures are written."""

from collections.abc import Iterable, Sequence
from typing import Any

Result = dict[str, Any]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def score(metric: str, value: float) -> str:
    """AUC as a share and the others in points, as the field prints them."""
    return f"{value:.3f}" if metric == "auc" else f"{100 * value:.1f}"


def with_interval(metric: str, report: Result) -> str:
    if report[metric] is None or report["intervals"][metric] is None:
        return "undefined"
    low, high = (score(metric, end) for end in report["intervals"][metric])
    return f"{score(metric, report[metric])} [{low}, {high}]"


def estimated(figures: list[float], sign: str = "") -> str:
    return "{:{sign}.3f} [{:{sign}.3f}, {:{sign}.3f}]".format(*figures, sign=sign)


def cpu(result: Result) -> str:
    hardware = result["hardware"]
    shown = {"avx512_vnni": "VNNI", "avx512_bf16": "bf16"}
    features = [name for flag, name in shown.items() if flag in hardware["features"]]
    return hardware["cpu"] + (f" ({', '.join(features)})" if features else "")


def source(result: Result) -> str:
    cores = result["hardware"]["cores"]
    return f"From `{result['command']}`, on {cores} core{'s' * (cores > 1)} of an {cpu(result)}."


def link(name: str, text: str) -> str:
    return f"[{text}](../../results/{name}.json)"
