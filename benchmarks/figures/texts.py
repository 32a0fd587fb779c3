"""The figures of the page on normalising."""

from benchmarks.figures.style import cpu, table
from benchmarks.results import read_result

_JUDGES = {
    "deadpan": "Deadpan",
    "common words alone": "Common words alone",
    "fastText alone": "fastText alone",
}
_WRITTEN = {"other languages": "posts in other languages", "Arabizi": "Arabic in Latin letters"}


def warnings() -> str:
    found = read_result("texts")["warnings"]
    rows = [
        [f"Real posts in {name}", f"{each['texts']:,}", *(f"{each[judge]:.2%}" for judge in _JUDGES)]
        for name, each in found["false"].items()
    ]
    rows += [
        [f"Model-written {_WRITTEN[name]}", each["texts"], *(f"{each[judge]:.0%}" for judge in _JUDGES)]
        for name, each in found["true"].items()
    ]
    return table(["Share that gets a warning", "Texts", *_JUDGES.values()], rows)


def speed() -> str:
    result = read_result("texts")
    ratios = {name: f"{each['ratio']:.0%}" for name, each in result["texts_a_cpu_second"].items()}
    return (
        f"With every rule on this page, the same weights mark {ratios['English']} as many English tweets "
        f"a CPU second as in Deadpan 0.1.0, and\n{ratios['Arabic']} as many Arabic ones, on one thread "
        f"of an {cpu(result)}. This and the table are from `{result['command']}`."
    )


TABLES = {f"texts/{make.__name__}": make for make in (warnings, speed)}
