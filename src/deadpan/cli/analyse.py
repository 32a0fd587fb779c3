"""`deadpan analyse`: the LOANT paper's two analyses."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from deadpan.cli.options import Encoding, Json, NoHeader, Sheet, TextColumn

app = typer.Typer(help="Run one of the LOANT paper's analyses.", no_args_is_help=True, rich_markup_mode=None)

Plot = Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the result as .png, .svg or .pdf.")]


@app.command()
def divergence(
    data: Annotated[list[str], typer.Argument(metavar="DATA DATA...", help="Files or corpus names.")],
    plot: Plot = None,
    gains: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table of source, target and gain, to set against divergence."),
    ] = None,
    text_column: TextColumn = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    no_header: NoHeader = False,
    as_json: Json = False,
) -> None:
    """Measure how far apart data sets are, by the KL divergence of their word frequencies."""
    from deadpan.data.datasets import ReadOptions
    from deadpan.studies.divergence import MEASURE, count_words, divergences, read_gains, with_gains

    if plot:
        from deadpan.studies import plots

        plots.check_path(plot)
    known_gains = read_gains(gains, data) if gains else {}
    counts = count_words(data, ReadOptions(text_column, encoding=encoding, sheet=sheet, no_header=no_header))
    pairs = with_gains(divergences(counts), known_gains)

    if as_json:
        words = {name: count.total() for name, count in counts.items()}
        print(json.dumps({"measure": MEASURE, "words": words, "pairs": [asdict(p) for p in pairs]}, indent=2))
    else:
        _print_table(
            ["source", "target", "divergence", "shared words", "gain" if gains else ""],
            [
                [p.source, p.target, f"{p.divergence:.3f}", p.shared_words, "" if p.gain is None else p.gain]
                for p in pairs
            ],
        )
        print(f"\n{MEASURE}")
    if plot:
        plots.save(plots.divergence_against_gain(pairs) if gains else plots.divergence_matrix(pairs), plot)


@app.command()
def extragradient(plot: Plot = None, as_json: Json = False) -> None:
    """Compare gradient descent with first-order and full extragradient on a narrow quadratic valley."""
    from deadpan.studies import extragradient as study

    if plot:
        from deadpan.studies import plots

        plots.check_path(plot)
    descents = [study.descend(method) for method in study.METHODS]

    if as_json:
        settings = {"matrix": study.A.tolist(), "rate": study.RATE, "look_ahead": study.LOOK_AHEAD}
        print(json.dumps({**settings, "steps": study.STEPS, "descents": [asdict(d) for d in descents]}))
    else:
        _print_table(
            ["method", f"loss after {study.STEPS} steps", "path length", "valley crossings"],
            [[d.method, f"{d.final_loss:.2e}", f"{d.path_length:.3f}", d.crossings] for d in descents],
        )
    if plot:
        plots.save(plots.descent_paths(descents), plot)


def _print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    lines = [[str(cell) for cell in line] for line in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())
