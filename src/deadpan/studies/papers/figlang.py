"""What a conversation adds, on FigLang 2020, beside Dong, Li and Choi's RoBERTa-large."""

from dataclasses import replace

from deadpan.studies.study import Claim, Study, System, Table
from deadpan.training.config import merged

_SHARED = {
    "head": "linear",
    "averaging": 0.15,
    "threshold_metric": "macro_f1",
    "split_seed": 0,
    "patience": 0,
}
_ENCODERS = {
    "base": ("FacebookAI/roberta-base", 3),
    "large": ("FacebookAI/roberta-large", 1),
}  # with their seeds
_FULL = {"epochs": 3, "max_length": 192}
_CPU = {"epochs": 2, "max_length": 96, "check_every": 70}
_CPU_BY_SIZE: dict[str, dict[str, object]] = {
    "base": {"freeze_layers": 8, "learning_rate": 1e-4},
    "large": {"freeze_layers": 16, "learning_rate": 3e-5, "pooling": "mean"},
}
_DEEP = {"freeze_layers": 4, "learning_rate": 2e-5, "head_learning_rate": 3e-4}
_PUBLISHED = {"twitter": 0.790, "reddit": 0.750}
_CPU_NOTES = [
    "Two thirds of the layers are frozen, and a reply with its context is cut to 96 tokens.",
    "The deep systems are the large encoder with only 4 of its 24 layers frozen, and rates to suit.",
]
_NOTES = [
    "On Reddit the context is the last turn only, since the number of turns gives the label away.",
    "No setting is tuned. Published: Dong, Li and Choi's RoBERTa-large.",
]


def figlang(reduced: bool) -> Study:
    return Study(
        title=f"Context on FigLang 2020, at {'CPU' if reduced else 'full'} size",
        tables=[_table(site, reduced) for site in _PUBLISHED],
        notes=[*_CPU_NOTES * reduced, *_NOTES],
    )


def _table(site: str, reduced: bool) -> Table:
    systems = []
    for size, (encoder, seeds) in _ENCODERS.items():
        settings = {"data": f"figlang-{site}", "test": f"figlang-{site}", "encoder": encoder, **_SHARED}
        settings |= _CPU | _CPU_BY_SIZE[size] if reduced else _FULL
        published = _PUBLISHED[site] if size == "large" else None
        systems += [
            System(name=size, settings=settings | {"context": False}, seeds=seeds),
            System(name=f"{size} + context", settings=settings, seeds=seeds, published=published),
        ]
    if reduced and site == "reddit":
        systems += [
            replace(large, name=large.name.replace("large", "deep"), settings=merged(large.settings, _DEEP))
            for large in systems[-2:]
        ]
    claims = [Claim(f"{alone.name} + context", alone.name) for alone in systems[::2]]
    return Table(title=site.title(), systems=systems, metric="macro_f1", reference="base", claims=claims)
