"""The table of Zhang and Abdul-Mageed 2019, on IDAT."""

from deadpan.studies.study import Claim, Study, System, Table
from deadpan.training.config import merged, preset_path, read_toml

# Macro F1 on the paper's own dev split, which is not public.
PUBLISHED = {
    "gru": 0.735,
    "bert-st": 0.816,
    "mt4": None,
    "mt5": None,
    "mt6": 0.839,
    "1m-mt5": 0.843,
    "1m-mt6": None,
}
CLAIMS = [Claim("bert-st", "gru", 0.081), Claim("mt6", "bert-st", 0.023), Claim("1m-mt5", "bert-st", 0.027)]

_CPU = {
    "encoder": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "freeze_layers": 6,
    "epochs": 3,
    "learning_rate": 2e-4,
    "head_learning_rate": 1e-3,
    "check_every": 50,
}
_CPU_PRETRAINING = {"max_steps": 200, "batch_size": 16, "head_steps": 100, "learning_rate": 5e-5}
_CPU_SEEDS = {"gru": 3, "bert-st": 3, "mt4": 1, "mt5": 1, "mt6": 3, "1m-mt5": 1}
_REDUCTIONS = [
    "The encoder is multilingual MiniLM-L12 with its embeddings and lowest six layers frozen, at a rate of "
    "2e-4, in place of all of multilingual BERT at 2e-5. The GRU is at full size.",
    "A run is three passes over IDAT, not twenty, and irony gets half the steps, not under 1% of them.",
    "Pre-training is 200 steps of 16 tweets, not ten passes over a million, and this encoder comes with no "
    "masked-LM head. So 1m-mt5 shows that the system runs, and is no test of its claim.",
    "mt4, mt5 and 1m-mt5 have one seed, and 1m-mt6 is left out.",
]
DATA_NOTES = [
    "IDAT's test set is not public, so the test rows are a fixed tenth of its training set. The published "
    "scores are of the paper's dev split.",
    "PAN-17 stands in for APDA, with no age task, and arabic-emotion for LAMA+DINA. PAN-17's long tweets "
    "stand in for the pre-training text.",
]


def arabic(reduced: bool) -> Study:
    systems = []
    for name, published in PUBLISHED.items():
        settings = read_toml(preset_path(name)) | {"test": "idat"}
        if reduced and name != "gru":
            settings = merged(settings, _CPU, {"target_share": 0.5} if "aux" in settings else {})
            settings = merged(settings, {"pretrain": _CPU_PRETRAINING} if "pretrain" in settings else {})
        seeds = _CPU_SEEDS.get(name, 0) if reduced else 3
        if seeds:
            systems.append(System(name=name, settings=settings, seeds=seeds, published=published))
    return Study(
        title=f"Multi-task BERT for Arabic irony, at {'CPU' if reduced else 'paper'} size",
        tables=[Table(title="IDAT", systems=systems, metric="macro_f1", reference="bert-st", claims=CLAIMS)],
        notes=[*(_REDUCTIONS if reduced else ["The settings are the authors'."]), *DATA_NOTES],
    )
