"""Candidates for Deadpan's own best recipe on each target. The best on dev is a `best-` preset."""

from typing import NamedTuple

from deadpan.studies.study import Settings, Study, System, Table
from deadpan.training.config import merged


class _Target(NamedTuple):
    settings: Settings
    published: float
    candidates: dict[str, Settings]
    chosen: str


_ENGLISH = {"encoder": "FacebookAI/roberta-base"}
_ARABIC = {"encoder": "FacebookAI/xlm-roberta-base", "max_length": 64}
_SHARED = {"head": "linear", "averaging": 0.15, "check_every": 75, "split_seed": 0, "drop_near_copies": True}
_CPU = {"freeze_layers": 6, "learning_rate": 1e-4}

_TARGETS = {
    "SemEval-18": _Target(
        _ENGLISH | {"data": "semeval18", "epochs": 3},
        published=0.705,
        candidates={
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
        chosen="alone",
    ),
    "iSarcasm": _Target(
        _ENGLISH | {"data": "loant-isarcasm", "epochs": 2, "check_every": 50},
        published=0.464,
        candidates={
            "alone": {},
            "pooled": {
                "method": "mtl",
                "tie_heads": True,
                "source": ["isarcasmeval@rephrased", "loant-ptacek"],
                "batch_size": 16,
                "batch_sizes": {"rephrased": 20, "loant-ptacek": 10},
                "weights": {"loant-ptacek": 0.5},
                "finish_share": 0.25,
            },
        },
        chosen="pooled",
    ),
    "IDAT": _Target(
        _ARABIC | {"data": "idat", "epochs": 3, "threshold_metric": "macro_f1"},
        published=0.824,
        candidates={
            "alone": {},
            "with tasks": {"aux": ["arabic-emotion", "arsarcasm-v2"], "target_share": 0.7, "epochs": 4},
        },
        chosen="alone",
    ),
    "ArSarcasm-v2": _Target(
        _ARABIC | {"data": "arsarcasm-v2", "epochs": 1.25, "check_every": 150},
        published=0.623,
        candidates={
            "alone": {},
            "with sentiment": {"aux": ["arsarcasm-v2@sentiment"], "target_share": 0.6, "epochs": 1},
        },
        chosen="with sentiment",
    ),
}
_NOTES = [
    "Every candidate averages its weights, and trains on no copy or near copy of a test text.",
    "Published: THU_NGN on SemEval-18, LOANT on iSarcasm, the Arabic paper on IDAT's own test set, and the "
    "winner of ArSarcasm-v2's task.",
]


def recipes(reduced: bool) -> Study:
    tables = [_table(title, target, reduced) for title, target in _TARGETS.items()]
    reduction = ["The embeddings and the lowest six layers are frozen, and each candidate has one seed."]
    return Study(title="Deadpan's best recipes", tables=tables, notes=[*reduction * reduced, *_NOTES])


def _table(title: str, target: _Target, reduced: bool) -> Table:
    base = merged(_SHARED, _CPU if reduced else {}, target.settings, {"test": target.settings["data"]})
    systems = [
        System(
            name=name,
            settings=merged(base, changes),
            seeds=1 if reduced else 3,
            published=target.published if name == target.chosen else None,
        )
        for name, changes in target.candidates.items()
    ]
    return Table(
        title=title, systems=systems, metric=base.get("threshold_metric", "f1"), reference=target.chosen
    )
