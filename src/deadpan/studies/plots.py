"""The figures of the analyses and the studies."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from pathlib import Path

import numpy as np

from deadpan.atomic import whole_file
from deadpan.errors import DeadpanError, needs_extra
from deadpan.studies.cells import Scores
from deadpan.studies.divergence import Pair
from deadpan.studies.extragradient import Descent, loss

with needs_extra("train"):
    from matplotlib.figure import Figure

_FORMATS = (".png", ".svg", ".pdf")
_DIVERGENCE = "KL(source ‖ target), nats"


def check_path(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise DeadpanError(f"--plot {path}: no such format. End the name in one of {', '.join(_FORMATS)}.")
    if not path.parent.is_dir():
        raise DeadpanError(f"--plot {path}: there is no folder {path.parent}. Create it, or choose another.")


def save(figure: Figure, path: Path) -> None:
    with whole_file(path) as draft:
        figure.savefig(draft, dpi=150, bbox_inches="tight")


def as_png(figure: Figure) -> bytes:
    figure.savefig(
        content := BytesIO(), format="png", dpi=110, bbox_inches="tight", metadata={"Software": None}
    )
    return content.getvalue()


def precision_and_calibration(tests: Mapping[str, Sequence[Scores]]) -> Figure:
    """Each system's test scores, pooled over its seeds."""
    figure = Figure(figsize=(10, 4))
    ranking, calibration = figure.subplots(1, 2)
    calibration.plot([0, 1], [0, 1], color="0.7", linewidth=1)
    for index, (name, runs) in enumerate(tests.items()):
        scores = np.concatenate([run.probabilities[0] for run in runs])
        order = np.argsort(-scores, kind="stable")
        scores, truth = scores[order], np.concatenate([run.truth for run in runs])[order]
        style = {"color": f"C{index}", "linestyle": "-" if index < 10 else "--", "linewidth": 1.2}
        found, ends = truth.cumsum(), np.flatnonzero(np.diff(scores, append=-1))  # ties enter together
        ranking.plot(found[ends] / max(found[-1], 1), found[ends] / (ends + 1), **style)
        bins = np.array_split(np.arange(len(scores)), min(8, len(scores)))
        calibration.plot(
            [scores[b].mean() for b in bins], [truth[b].mean() for b in bins], marker=".", label=name, **style
        )
    ranking.axhline(truth.mean(), color="0.7", linewidth=1)
    ranking.set(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.02))
    calibration.set(xlabel="score", ylabel="share that is sarcastic", xlim=(0, 1), ylim=(0, 1.02))
    calibration.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def divergence_matrix(pairs: Sequence[Pair]) -> Figure:
    names = list(dict.fromkeys(pair.source for pair in pairs))
    matrix = np.zeros((len(names), len(names)))
    for pair in pairs:
        matrix[names.index(pair.source), names.index(pair.target)] = pair.divergence

    figure = Figure(figsize=(2.5 + len(names), 1 + len(names)))
    axes = figure.subplots()
    figure.colorbar(axes.imshow(matrix, cmap="Blues", vmin=0), label=_DIVERGENCE)
    for (row, column), value in np.ndenumerate(matrix):
        colour = "white" if value > 0.6 * matrix.max() else "black"
        axes.text(column, row, f"{value:.3f}", ha="center", va="center", color=colour)
    axes.set_xticks(range(len(names)), names, rotation=30, ha="right")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="target", ylabel="source")
    return figure


def divergence_against_gain(pairs: Sequence[Pair]) -> Figure:
    figure = Figure(figsize=(6, 4))
    axes = figure.subplots()
    axes.axhline(0, color="0.8", linewidth=1)
    for pair in pairs:
        if pair.gain is not None:
            axes.scatter(pair.divergence, pair.gain, s=60, label=f"{pair.source} → {pair.target}")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    axes.set(xlabel=_DIVERGENCE, ylabel="gain")
    return figure


def descent_paths(descents: Sequence[Descent]) -> Figure:
    reach = 1.15 * np.abs([descent.path for descent in descents]).max()
    x, y = np.meshgrid(*2 * [np.linspace(-reach, reach, 200)])
    height = loss(np.stack([x, y], axis=-1))
    levels = height.max() * np.linspace(0.03, 1, 14) ** 2  # evenly spaced on the page

    figure = Figure(figsize=(4 * len(descents), 4))
    panels = figure.subplots(1, len(descents), sharex=True, sharey=True, squeeze=False)[0]
    for index, (axes, descent) in enumerate(zip(panels, descents, strict=True)):
        axes.contour(x, y, height, levels, colors="0.8", linewidths=0.7)
        axes.plot(*np.transpose(descent.path), ".-", color=f"C{index}", linewidth=1)
        axes.plot(0, 0, "k*")
        axes.set(title=descent.method, xlabel="$w_1$", aspect="equal")
        axes.locator_params(nbins=5)
    panels[0].set_ylabel("$w_2$")
    return figure
