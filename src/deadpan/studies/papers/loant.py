"""The tables of Guo et al. 2021: two sources, two targets, and the single-task baselines."""

from dataclasses import replace

from deadpan.studies.compare import method_system
from deadpan.studies.study import Claim, Study, System, Table
from deadpan.training.config import merged, preset_path, read_toml

_NAMES = {"ghosh": "Ghosh", "ptacek": "Ptáček", "semeval18": "SemEval-18", "isarcasm": "iSarcasm"}
MAIN_SOURCE = {"semeval18": "ghosh", "isarcasm": "ptacek"}
_METHODS = ("single", "sequential", "mtl", "mtl-lo", "ant", "ant-maml", "loant")
BASELINES = ("svm", "lstm", "dense-lstm", "siarn", "miarn")
_SEEDS, _TRIALS = 3, 5

# The first trial is spelt out, so that the stored cells keep their names when the defaults change.
_FIRST_TRIAL = {"rate_factor": 1.0, "source_weight": 1.0, "reversal": 1.0, "source_share": 0.5}
_FIRST_LOOK_AHEAD = {"mtl-lo": 0.01, "ant-maml": 0.001, "loant": 10.0}

# From the authors' notebook, and worked out from the paper's text.
PUBLISHED = {
    ("ghosh", "semeval18"): {"loant": 0.682},
    ("ptacek", "isarcasm"): {"loant": 0.464, "ant": 0.386, "miarn": 0.364, "single": 0.349},
}
CLAIMS = {
    ("ghosh", "semeval18"): [Claim("loant", "single"), Claim("loant", "ant")],
    ("ptacek", "semeval18"): [Claim("loant", "ant", 0.035)],
    ("ptacek", "isarcasm"): [
        Claim("loant", "single", 0.115),
        Claim("loant", "ant", 0.078),
        Claim("mtl-lo", "mtl", 0.061),
    ],
}

_CPU = {
    "encoder": "sentence-transformers/all-MiniLM-L6-v2",
    "freeze_layers": 3,
    "epochs": 2,
    "check_every": 40,
}
_REDUCTIONS = [
    "The encoder is all-MiniLM-L6-v2 with its embeddings and lowest three layers frozen, in place of all of "
    "BERT-base.",
    "A step holds 32 pairs, not 128, and a run is two passes over the target, not five over the source.",
    "The schedule and learning rates are Deadpan's, and checkpoints are chosen by dev AUC, which is "
    "steadier than F1.",
    f"Each method gets {_TRIALS} trials on dev for each target, with that target's first source below. "
    "The other source reuses what won, for four methods.",
    "The baselines are not tuned, and start from random word vectors.",
]
DATA_NOTES = [
    "Without Ptáček's training file, its dev and test files are the source: about a quarter as many rows.",
    "Deadpan's normaliser reads the authors' files, and drops texts that a source shares with the target.",
]
_FINISH_NOTE = "loant + finish is not in the paper: its last quarter of steps is on the target alone."


def loant(reduced: bool) -> Study:
    pairs = [(source, target) for target, source in MAIN_SOURCE.items()]
    pairs += [("ptacek", "semeval18"), ("ghosh", "isarcasm")]
    tables = [_table(source, target, reduced) for source, target in pairs]
    return Study(
        title=f"LOANT, at {'CPU' if reduced else 'paper'} size",
        tables=tables,
        notes=[
            *(_REDUCTIONS if reduced else ["The settings are the authors', with no tuning."]),
            *DATA_NOTES,
            _FINISH_NOTE,
        ],
        pairs={
            table.title: (f"loant-{source}", f"loant-{target}")
            for table, (source, target) in zip(tables, pairs, strict=True)
        },
    )


def pair_title(source: str, target: str) -> str:
    return f"{_NAMES[source]} → {_NAMES[target]}"


def _table(source: str, target: str, reduced: bool) -> Table:
    main, claims = source == MAIN_SOURCE[target], CLAIMS.get((source, target), [])
    methods = _METHODS if main or not reduced else ("single", "mtl", "mtl-lo", "ant", "loant")
    systems = [_system(method, source, target, reduced) for method in methods]
    if main:
        last = systems[-1]
        finish = {"finish_share": 0.25}
        systems.append(
            replace(
                last, name="loant + finish", settings={**last.settings, **finish}, tuned_under=last.settings
            )
        )
        data = {"data": f"loant-{target}", "test": f"loant-{target}", "select_by": "auc" if reduced else "f1"}
        systems += [method_system(name, data, seeds=_SEEDS, trials=0) for name in BASELINES]
    published = PUBLISHED.get((source, target), {})
    systems = [replace(system, published=published.get(system.name)) for system in systems]
    return Table(title=pair_title(source, target), systems=systems, claims=claims)


def _system(method: str, source: str, target: str, reduced: bool) -> System:
    def under(source: str) -> System:
        test = {"test": f"loant-{target}"}
        if not reduced:
            # Stored cells are named by `source_share` too, which the presets leave out.
            preset = read_toml(preset_path(f"loant-{source}-{target}"))
            settings = merged(preset, {"method": method, "source_share": _FIRST_TRIAL["source_share"]}, test)
            return method_system(method, settings, seeds=_SEEDS, trials=0)
        settings = {"data": f"loant-{target}", "source": [f"loant-{source}"], **_CPU, **test}
        system = method_system(method, settings, seeds=_SEEDS, trials=_TRIALS)
        first = _FIRST_TRIAL | {"look_ahead": _FIRST_LOOK_AHEAD.get(method)}
        _, *others = system.trials
        return replace(system, trials=[{name: first[name] for name in others[0]}, *others])

    if source == MAIN_SOURCE[target] or not reduced:
        return under(source)
    # Only a claim or the reference needs more than one seed.
    claimed = {name for claim in CLAIMS.get((source, target), []) for name in (claim.better, claim.worse)}
    seeds = _SEEDS if method in {"single", *claimed} else 1
    return replace(under(source), seeds=seeds, tuned_under=under(MAIN_SOURCE[target]).settings)
