"""`deadpan distill`."""

from typing import Annotated, Any, NamedTuple

from typer import Argument, Option

from deadpan.cli import settings as shared
from deadpan.cli.settings import Out, Overwrite, Resume
from deadpan.errors import needs_extra


class _Distill(NamedTuple):
    data: Annotated[list[str] | None, Argument(help="Labelled files or corpora.")] = None
    teachers: Annotated[
        list[str] | None,
        Option("--teacher", metavar="DIR", help="A model folder, or a table of scores. Repeatable."),
    ] = None
    unlabelled: Annotated[
        list[str] | None, Option(metavar="DATA", help="More texts for the teachers to score. Repeatable.")
    ] = None
    layers: Annotated[int | None, Option(metavar="N", help="Keep only the encoder's lowest N layers.")] = None
    vocabulary: Annotated[int | None, Option(metavar="N", help="Keep at most N of its tokens.")] = None
    compact: Annotated[bool, Option("--compact", help="Save only int8 weights, at a fifth of the size.")] = (
        False
    )
    seed: shared.Seed = None


@shared.taking(_Distill, shared.Labels)
def distill(settings: dict[str, Any], out: Out, resume: Resume = False, overwrite: Overwrite = False) -> None:
    """Teach a small, fast detector what one or more larger ones know."""
    with needs_extra("train"):
        from deadpan.training.distillation.run import distill
    shared.report_on(distill(settings, out, resume=resume, overwrite=overwrite), out)
