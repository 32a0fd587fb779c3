"""The teachers, and one bilingual student against one for each language with the same steps in all.

python -m benchmarks.students

It needs the teachers and the student that `scripts/built-in` leaves in build/. The left-out corpora give
their training splits, so that their test splits stay unseen.
"""

from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.results import write_result
from deadpan import Detector
from deadpan.data.datasets import load_dataset
from deadpan.data.labels import polarity
from deadpan.evaluation.intervals import bootstrap
from deadpan.evaluation.metrics import Answers
from deadpan.evaluation.report import evaluate
from deadpan.model.detector import model_of
from deadpan.training.config import DistillConfig, read_toml, validated
from deadpan.training.distillation.run import distill
from deadpan.training.distillation.student import ENGLISH_STUDENT
from deadpan.training.distillation.teachers import Teachers

LEFT_OUT = {"english": "semeval18:train", "arabic": "idat:train"}
ENGLISH, ARABIC, WORDS = (f"build/teacher-{name}" for name in ("english", "arabic", "arabic-words"))
TEACHERS = {
    "RoBERTa-base": ("english", [ENGLISH]),
    "XLM-R-base": ("arabic", [ARABIC]),
    "TF-IDF": ("arabic", [WORDS]),
    "XLM-R-base and TF-IDF": ("arabic", [ARABIC, WORDS]),
}
CHANGES = {
    "english": {
        "teachers": [ENGLISH],
        "data": ["isarcasmeval", "loant-isarcasm", "built-in/written-english.csv"],
        "unlabelled": ["ghosh", "isarcasmeval@rephrased"],
        "encoder": ENGLISH_STUDENT,
        "layers": None,
        "vocabulary": None,
    },
    "arabic": {
        "teachers": [ARABIC, WORDS],
        "data": [
            "arsarcasm-v2",
            "isarcasmeval-ar@rephrased",
            "built-in/written-arabic.csv",
            "built-in/written-arabic-events.csv",
        ],
        "unlabelled": ["arabic-sentiment"],
        "vocabulary": 20_000,
    },
}


def _student(language: str) -> Path:
    out, recipe = Path(f"build/student-{language}"), read_toml("built-in/student.toml")
    own = {"max_steps": recipe["max_steps"] // 2}
    if not out.exists():
        config = validated(DistillConfig, recipe | own | CHANGES[language])
        distill(config, out, resume=True, overwrite=False)
    return out


def _measured(folder: Path, *languages: str) -> dict[str, Any]:
    detector = Detector.load(folder)
    figures: dict[str, Any] = {"megabytes": round(sum(model_of(detector).manifest.sizes.values()) / 1e6)}
    for language in languages:
        report = evaluate(model_of(detector), load_dataset(LEFT_OUT[language]))
        figures[language] = {"n": report.n, **report.metrics, "intervals": report.intervals}
    return figures


def _together(language: str, folders: list[str]) -> dict[str, Any]:
    rows = load_dataset(LEFT_OUT[language])
    truth = np.array([polarity(row.label) for row in rows.examples], int)
    probabilities = Teachers(folders, "auto").probabilities(rows.texts, Path("build/left-out-scores"))
    answers = Answers(truth, probabilities.argmax(axis=1), probabilities, has_positive=True)
    auc = answers.measure(np.ones_like(truth))["auc"]
    interval = bootstrap(answers.measure, rows=len(truth))["auc"]
    return {language: {"n": len(truth), "auc": auc, "intervals": {"auc": interval}}}


def main() -> None:
    teachers = {name: _together(*each) for name, each in TEACHERS.items()}
    students = {f"{each.title()} alone": _measured(_student(each), each) for each in LEFT_OUT}
    students["Bilingual"] = _measured(Path("build/student"), *LEFT_OUT)
    figures = {"seed": 0, "left_out": LEFT_OUT, "teachers": teachers, "students": students}
    write_result("students", "python -m benchmarks.students", figures)


if __name__ == "__main__":
    main()
