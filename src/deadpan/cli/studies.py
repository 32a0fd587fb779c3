"""`deadpan compare` and `deadpan reproduce`."""

import logging
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Argument, Option

from deadpan.cli import settings as shared
from deadpan.errors import needs_extra

if TYPE_CHECKING:
    from deadpan.studies.study import Study

log = logging.getLogger(__name__)

ReportOnly = Annotated[bool, Option("--report-only", help="Train nothing, and report on the finished runs.")]


class Size(StrEnum):
    cpu = "cpu"
    short = "short"
    paper = "paper"


class _Compare(NamedTuple):
    test: Annotated[
        str | None, Option(metavar="DATA", help="By default the corpus's own, or a fifth of the rows.")
    ] = None
    freeze_layers: shared.FreezeLayers = None


@shared.taking(shared.Tasks, _Compare, shared.Labels)
def compare(
    settings: dict[str, Any],
    out: shared.Out,
    methods: Annotated[
        list[str] | None,
        Option(
            "--method",
            metavar="NAME",
            help="Set against single. Repeatable. By default those that fit the data.",
        ),
    ] = None,
    seeds: Annotated[int, Option(metavar="N", help="Runs of each method to report.")] = 3,
    trials: Annotated[int, Option(metavar="N", help="Tuning runs on dev for each method; 0 for none.")] = 4,
    report_only: ReportOnly = False,
) -> None:
    """Find out which method is best on your data, and whether its lead is more than noise."""
    with needs_extra("train"):
        from deadpan.studies.compare import comparison

    names = [name.strip() for each in methods or [] for name in each.split(",")]
    _conduct(comparison(settings, names, seeds=seeds, trials=trials), out, report_only)


def reproduce(
    study: Annotated[str, Argument(help="loant, arabic, figlang, or recipes for Deadpan's own best.")],
    out: shared.Out,
    size: Annotated[
        Size, Option(help="short has the papers' encoders. paper has their schedules too, and needs a GPU.")
    ] = Size.cpu,
    report_only: ReportOnly = False,
) -> None:
    """Run a paper's tables, and set its published figures beside the results."""
    with needs_extra("train"):
        from deadpan.studies.papers import find_study
    _conduct(find_study(study, size), out, report_only)


def _conduct(study: "Study", out: Path, report_only: bool) -> None:
    with needs_extra("train"):
        from deadpan.studies.folder import StudyFolder
        from deadpan.studies.report import write_report
        from deadpan.studies.runner import run_study

    folder = StudyFolder(out, takes_earlier=report_only)
    if not report_only:
        run_study(study, folder)
    print(write_report(study, folder), end="")
    log.info("The report is in %s and %s.", out / "report.md", out / "report.html")
