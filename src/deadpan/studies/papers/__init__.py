"""The studies of `deadpan reproduce`. Published scores are as their sources print them."""

from collections.abc import Callable

from deadpan.errors import DeadpanError
from deadpan.studies.papers.arabic import arabic
from deadpan.studies.papers.figlang import figlang
from deadpan.studies.papers.loant import loant
from deadpan.studies.papers.recipes import recipes
from deadpan.studies.study import Study

STUDIES: dict[str, Callable[[bool], Study]] = {
    "loant": loant,
    "arabic": arabic,
    "figlang": figlang,
    "recipes": recipes,
}


def find_study(name: str, size: str) -> Study:
    if name.lower() not in STUDIES:
        raise DeadpanError(f"There is no study {name!r}. Choose from: {', '.join(STUDIES)}.")
    return STUDIES[name.lower()](size == "cpu")
