"""Candidates for Deadpan's own best recipe on each target. Dev chooses among them, as among any trials."""

from deadpan.studies.study import Settings, Study, System, Table

_ENGLISH = {"encoder": "FacebookAI/roberta-base"}
_ARABIC = {"encoder": "FacebookAI/xlm-roberta-base"}
_POOLED = {"method": "mtl", "tie_heads": True, "finish_share": 0.25}

_TARGETS: dict[str, tuple[Settings, float, list[Settings]]] = {
    "SemEval-18": (
        _ENGLISH | {"data": "semeval18"},
        0.705,
        [{"aux": ["semeval18@kind"]}, _POOLED | {"source": ["ghosh", "isarcasmeval@rephrased"]}],
    ),
    "iSarcasm": (
        _ENGLISH | {"data": "loant-isarcasm"},
        0.464,
        [
            _POOLED | {"source": ["isarcasmeval@rephrased"]},
            _POOLED | {"source": ["loant-ptacek", "loant-semeval18"]},
        ],
    ),
    "IDAT": (
        _ARABIC | {"data": "idat", "threshold_metric": "macro_f1"},
        0.824,
        [{"aux": ["arsarcasm-v2@sentiment", "arabic-emotion"]}, _POOLED | {"source": ["arsarcasm-v2"]}],
    ),
    "ArSarcasm-v2": (
        _ARABIC | {"data": "arsarcasm-v2", "epochs": 2},
        0.623,
        [{"aux": ["arsarcasm-v2@sentiment"]}, _POOLED | {"source": ["idat", "isarcasmeval-ar@rephrased"]}],
    ),
}
_SHARED = {"head": "linear", "epochs": 3, "batch_size": 16, "averaging": 0.15, "split_seed": 0}
_NOTES = [
    "Each target's trials are: the encoder alone, then two additions to it. All average their weights.",
    "Published: THU_NGN on SemEval-18, LOANT on iSarcasm, the Arabic paper on IDAT's own test set, and the "
    "winner of ArSarcasm-v2's task.",
]


def recipes(reduced: bool) -> Study:
    tables = []
    for title, (own, published, additions) in _TARGETS.items():
        settings = {**_SHARED, **own, "test": own["data"]}
        settings |= {"freeze_layers": 6, "learning_rate": 6e-5} if reduced else {}
        best = System(
            name="best",
            settings=settings,
            seeds=1 if reduced else 3,
            trials=[{}, *additions],
            published=published,
        )
        tables.append(
            Table(title=title, systems=[best], metric=own.get("threshold_metric", "f1"), reference="best")
        )
    reduction = ["The embeddings and the lowest six layers are frozen, and the winner runs with one seed."]
    return Study(title="Deadpan's best recipes", tables=tables, notes=[*reduction * reduced, *_NOTES])
