"""How many test labels int8 changes in a large or modern encoder. Writes results/int8/ENCODER.json.

python -m benchmarks.int8 [ENCODER]...

The large ones are the built-in detector's teachers, which must be in build/.
"""

import sys
from pathlib import Path

import numpy as np

import deadpan
from benchmarks.results import write_result
from deadpan.data.datasets import load_dataset
from deadpan.model.runtime import Runtime
from deadpan.model.saved import SavedModel
from deadpan.text.tokens import Tokens

ENCODERS = {
    "roberta-large": (Path("build/teacher-english"), "semeval18"),
    "xlm-roberta-large": (Path("build/teacher-arabic"), "idat"),
    "ModernBERT-base": (Path("build/modernbert"), "semeval18"),
}


def measure(name: str) -> None:
    folder, corpus = ENCODERS[name]
    if name == "ModernBERT-base" and not folder.exists():
        deadpan.train(corpus, folder, encoder=f"answerdotai/{name}", head="linear", epochs=2, resume=True)
    model = SavedModel(folder)
    calibration, made = model.head().calibration, model.manifest.provenance
    if Path(made["config"]["encoder"]).name != name:
        sys.exit(f"{folder} holds {made['config']['encoder']}, and not {name}.")
    texts = [
        each for each in map(model.read, load_dataset(f"{corpus}:test").texts) if isinstance(each, Tokens)
    ]
    int8, exact = (
        calibration.probabilities(Runtime(folder / file).run(texts)[0])
        for file in ("int8.onnx", "float32.onnx")
    )
    on_test = {
        "rows": len(texts),
        "drift": float(np.abs(int8 - exact).max(axis=1).mean()),
        "flipped": float(np.mean(calibration.choose(int8) != calibration.choose(exact))),
    }
    figures = {"seed": 0, "corpus": corpus, "dev": made["dev"], "on_dev": made["int8"], "on_test": on_test}
    write_result(f"int8/{name}", f"python -m benchmarks.int8 {name}", figures)


if __name__ == "__main__":
    for each in sys.argv[1:] or ENCODERS:
        measure(each)
