"""Which data the built-in detector's teachers should learn from, judged on a corpus that is left out.

python -m benchmarks.left_out

Small encoders stand in for the teachers. The left-out corpora give their training splits, so that their test
splits stay unseen.
"""

import logging
from pathlib import Path

from deadpan.studies.folder import StudyFolder
from deadpan.studies.runner import run_study
from deadpan.studies.study import Study, System, Table

FOLDER = Path("results/studies/left-out")
_ROWS_A_STEP = 48


def _table(title: str, shared: dict[str, object], mixtures: dict[str, list[str]]) -> Table:
    systems = []
    for name, (target, *sources) in mixtures.items():
        own = {"data": target, "source": sources, "batch_size": _ROWS_A_STEP // (1 + len(sources))}
        own |= {"method": "mtl" if sources else "single", "head": "linear", "tie_heads": True}
        settings = (
            shared | own | {"max_steps": 150, "check_every": 150, "learning_rate": 3e-4, "split_seed": 0}
        )
        systems.append(System(name=name, settings=settings, seeds=2))
    return Table(title=title, systems=systems, metric="auc", reference=systems[0].name)


def study() -> Study:
    english, arabic = "built-in/written-english.csv", "built-in/written-arabic.csv"
    tables = [
        _table(
            "English, with SemEval-18 left out",
            {
                "encoder": "sentence-transformers/all-MiniLM-L6-v2",
                "freeze_layers": 3,
                "test": "semeval18:train",
            },
            {
                "isarcasmeval": ["isarcasmeval"],
                "+ ghosh": ["isarcasmeval", "ghosh"],
                "+ ghosh, written": ["isarcasmeval", "ghosh", english],
                "+ ghosh, written, rephrases": ["isarcasmeval@rephrased", "ghosh", english],
            },
        ),
        _table(
            "Arabic, with IDAT left out",
            {
                "encoder": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
                "freeze_layers": 9,
                "test": "idat:train",
            },
            {
                "arsarcasm-v2": ["arsarcasm-v2"],
                "+ isarcasmeval": ["arsarcasm-v2", "isarcasmeval-ar"],
                "+ isarcasmeval, written": ["arsarcasm-v2", "isarcasmeval-ar", arabic],
                "+ isarcasmeval, written, rephrases": ["arsarcasm-v2", "isarcasmeval-ar@rephrased", arabic],
            },
        ),
    ]
    return Study(title="The built-in detector's data", tables=tables)


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("deadpan").setLevel(logging.INFO)
    run_study(study(), StudyFolder(FOLDER))
