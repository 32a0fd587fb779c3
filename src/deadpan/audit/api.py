"""`deadpan.audit`."""

from dataclasses import replace
from typing import Unpack

from deadpan.audit import run
from deadpan.audit.report import AuditReport
from deadpan.data.lending import Data, lending, spec_of
from deadpan.data.options import ReadingArguments, read_options


def audit(
    data: Data, *others: Data, as_published: bool = False, **reading: Unpack[ReadingArguments]
) -> AuditReport:
    """Find leaks, duplicates and conflicting labels, within and between labelled files, frames or corpora."""
    options = replace(read_options(reading), as_published=as_published)
    with lending():
        return run.audit(run.load_for_audit([*map(spec_of, (data, *others))], options))
