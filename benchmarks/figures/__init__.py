"""The tables of figures in the docs, made from the files in results/.

A page marks a table's place with `<!-- figures: NAME -->` and `<!-- end -->`.
"""

import re
from pathlib import Path

from benchmarks.figures import accuracy, built_in, shares, speed, studies, texts

PAGES = [Path("README.md"), *sorted(Path("docs").rglob("*.md"))]
TABLES = accuracy.TABLES | built_in.TABLES | shares.TABLES | speed.TABLES | studies.TABLES | texts.TABLES
_PLACE = re.compile(r"(<!-- figures: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def refreshed(page: str) -> str:
    return _PLACE.sub(lambda found: f"{found[1]}\n{TABLES[found[2]]()}\n\n{found[3]}", page)
