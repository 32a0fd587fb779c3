"""The studies of `deadpan reproduce`. Published scores are as their sources print them."""

from collections.abc import Callable

from deadpan.errors import DeadpanError
from deadpan.studies.papers import arabic, figlang, loant, recipes, short
from deadpan.studies.study import Study

_STUDIES: dict[str, Callable[[bool], Study]] = {
    "loant": loant.loant,
    "arabic": arabic.arabic,
    "figlang": figlang.figlang,
    "recipes": recipes.recipes,
}
_SHORT = {"loant": short.short_loant, "arabic": short.short_arabic}


def find_study(name: str, size: str) -> Study:
    if name.lower() not in _STUDIES:
        raise DeadpanError(f"There is no study {name!r}. Choose from: {', '.join(_STUDIES)}.")
    if size != "short":
        return _STUDIES[name.lower()](size == "cpu")
    if name.lower() not in _SHORT:
        raise DeadpanError(f"Only {' and '.join(_SHORT)} have a short size. Use --size cpu or paper.")
    return _SHORT[name.lower()]()
