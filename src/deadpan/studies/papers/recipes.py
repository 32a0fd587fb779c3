"""Candidates for Deadpan's own best recipe on each target. The best on dev is a `best-` preset."""

from typing import NamedTuple

from deadpan.studies.study import Settings, Study, System, Table
from deadpan.training.config import merged


class _Target(NamedTuple):
    """`base` and `large` are the candidates on each size of the `encoder`."""

    settings: Settings
    encoder: str
    published: float
    base_schedule: Settings
    base: dict[str, Settings]
    large: dict[str, Settings]
    chosen: str


_ENGLISH, _ARABIC = "FacebookAI/roberta", "FacebookAI/xlm-roberta"
_SHARED = {"head": "linear", "averaging": 0.15, "split_seed": 0, "drop_near_copies": True}
_BASE_ON_CPU = {"freeze_layers": 6, "learning_rate": 1e-4}
# As the built-in detector's teachers train, but with more layers.
_LARGE = {"pooling": "mean", "freeze_layers": 6, "learning_rate": 3e-5, "head_learning_rate": 3e-4}

_POOLED = {
    "method": "mtl",
    "tie_heads": True,
    "source": ["isarcasmeval@rephrased", "loant-ptacek"],
    "batch_size": 16,
    "batch_sizes": {"rephrased": 20, "loant-ptacek": 10},
    "weights": {"loant-ptacek": 0.5},
    "finish_share": 0.25,
}

_TARGETS = {
    "SemEval-18": _Target(
        {"data": "semeval18"},
        _ENGLISH,
        published=0.705,
        base_schedule={"epochs": 3, "check_every": 75},
        base={
            "alone": {},
            "sources first": {
                "method": "sequential",
                "source": ["ghosh", "isarcasmeval@rephrased"],
                "batch_sizes": {"rephrased": 8},
                "weights": {"rephrased": 0.3},
                "source_share": 0.4,
            },
            "with kinds": {"aux": ["semeval18@kind"], "target_share": 0.6},
        },
        large={"alone": {"epochs": 4}},
        chosen="alone",
    ),
    "iSarcasm": _Target(
        {"data": "loant-isarcasm", "epochs": 2},
        _ENGLISH,
        published=0.464,
        base_schedule={"check_every": 50},
        base={"alone": {}, "pooled": _POOLED},
        large={"pooled": _POOLED},
        chosen="pooled",
    ),
    "IDAT": _Target(
        {"data": "idat", "max_length": 64, "threshold_metric": "macro_f1"},
        _ARABIC,
        published=0.824,
        base_schedule={"epochs": 3, "check_every": 75},
        base={
            "alone": {},
            "with tasks": {"aux": ["arabic-emotion", "arsarcasm-v2"], "target_share": 0.7, "epochs": 4},
        },
        large={"alone": {"epochs": 4}},
        chosen="alone",
    ),
    "ArSarcasm-v2": _Target(
        {"data": "arsarcasm-v2", "max_length": 64},
        _ARABIC,
        published=0.623,
        base_schedule={"epochs": 1.25, "check_every": 150},
        base={
            "alone": {},
            "with sentiment": {"aux": ["arsarcasm-v2@sentiment"], "target_share": 0.6, "epochs": 1},
        },
        large={"alone": {"epochs": 1.5}},
        chosen="with sentiment",
    ),
}
_NOTES = [
    "The encoders are RoBERTa and XLM-R, at base size unless a name says large. A large one has its "
    "embeddings and lowest six layers frozen.",
    "Every candidate averages its weights, and trains on no copy or near copy of a test text.",
    "Published: THU_NGN on SemEval-18, LOANT on iSarcasm, the Arabic paper on IDAT's own test set, and the "
    "winner of ArSarcasm-v2's task.",
]


def recipes(reduced: bool) -> Study:
    tables = [_table(title, target, reduced) for title, target in _TARGETS.items()]
    reduction = ["Each candidate has one seed, and a base encoder trains only its upper six layers."]
    return Study(title="Deadpan's best recipes", tables=tables, notes=[*reduction * reduced, *_NOTES])


def _table(title: str, target: _Target, reduced: bool) -> Table:
    shared = merged(_SHARED, target.settings, {"test": target.settings["data"]})
    base = {"encoder": f"{target.encoder}-base", **target.base_schedule, **(_BASE_ON_CPU if reduced else {})}
    large = {"encoder": f"{target.encoder}-large", **_LARGE}
    candidates = {name: merged(base, changes) for name, changes in target.base.items()}
    candidates |= {f"large, {name}": merged(large, changes) for name, changes in target.large.items()}
    systems = [
        System(
            name=name,
            settings=merged(shared, settings),
            seeds=1 if reduced else 3,
            published=target.published if name == target.chosen else None,
        )
        for name, settings in candidates.items()
    ]
    return Table(
        title=title, systems=systems, metric=shared.get("threshold_metric", "f1"), reference=target.chosen
    )
