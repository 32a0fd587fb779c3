"""Both papers with their own encoders and every layer training, for as few steps as a CPU can take."""

from dataclasses import replace

from deadpan.studies.compare import method_system
from deadpan.studies.papers import arabic, loant
from deadpan.studies.study import Claim, Settings, Study, System, Table
from deadpan.training.config import merged, preset_path, read_toml

_SEEDS = 3

_METHODS = ("single", "sequential", "mtl", "ant", "loant")
_LOANT_SCHEDULE = {"batch_size": 32, "accumulate": 1, "epochs": 2, "epoch_over": "target", "check_every": 35}
_OWN_RATES = {"learning_rate": 3e-5, "head_learning_rate": 3e-4, "warmup": 0.1}
_LOANT_NOTES = [
    "The encoder is BERT-base, and every layer trains.",
    "A step holds 32 pairs, not 128, and a run is two passes over the target, not five over the source. "
    "So it reads about 6,500 rows of the source. Dev is checked every 35 steps.",
    "Each method has two trials on the first pair's dev set: the authors' settings, and Deadpan's defaults. "
    "The second pair reuses what won.",
]

_ARABIC_SCHEDULE = {"epochs": 3, "check_every": 50}
_PRETRAINING = {"max_steps": 300, "max_length": 50}
_ARABIC_NOTES = [
    "The encoder is multilingual BERT, and every layer trains. The rates are the authors'.",
    "A BERT run is three passes over IDAT, not twenty, and irony gets half the steps, not under 1% of them.",
    "Pre-training reads 9,600 tweets once, not a million ten times.",
]


def short_loant() -> Study:
    tables: list[Table] = []
    for target, source in loant.MAIN_SOURCE.items():
        systems = [_transfer_system(method, source, target) for method in _METHODS]
        if tables:
            pairs = zip(systems, tables[0].systems, strict=True)
            systems = [replace(system, tuned_under=first.settings) for system, first in pairs]
        claims = [each for each in loant.CLAIMS[source, target] if each.better in _METHODS]
        tables.append(Table(title=loant.pair_title(source, target), systems=systems, claims=claims))
    return Study(title="LOANT, in short runs", tables=tables, notes=[*_LOANT_NOTES, *loant.DATA_NOTES])


def _transfer_system(method: str, source: str, target: str) -> System:
    preset = read_toml(preset_path(f"loant-{source}-{target}"))
    settings = merged(preset, _LOANT_SCHEDULE, {"method": method, "test": f"loant-{target}"})
    defaults: Settings = _OWN_RATES | ({"look_ahead": 1.0} if method == "loant" else {})
    return replace(
        method_system(method, settings, seeds=_SEEDS, trials=0),
        trials=[{name: preset[name] for name in defaults}, defaults],
        published=loant.PUBLISHED[source, target].get(method),
    )


def short_arabic() -> Study:
    shared = _ARABIC_SCHEDULE | {"target_share": 0.5}
    changes: dict[str, Settings] = {
        "gru": {},
        "bert-st": _ARABIC_SCHEDULE,
        "mt6": shared,
        "1m-mt6": shared | {"pretrain": _PRETRAINING},
    }
    systems = [
        System(
            name=name,
            settings=merged(read_toml(preset_path(name)), {"test": "idat"}, change),
            seeds=_SEEDS,
            published=arabic.PUBLISHED[name],
        )
        for name, change in changes.items()
    ]
    claims = [*(each for each in arabic.CLAIMS if each.better in changes), Claim("1m-mt6", "mt6")]
    return Study(
        title="Multi-task BERT for Arabic irony, in short runs",
        tables=[Table(title="IDAT", systems=systems, metric="macro_f1", reference="bert-st", claims=claims)],
        notes=[*_ARABIC_NOTES, *arabic.DATA_NOTES],
    )
