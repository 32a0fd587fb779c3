"""How many test labels int8 changes in a large or modern encoder. Writes results/int8/ENCODER.json.

python -m benchmarks.int8 [ENCODER]...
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
    "roberta-large": ("FacebookAI/roberta-large", "semeval18"),
    "xlm-roberta-large": ("FacebookAI/xlm-roberta-large", "idat"),
    "ModernBERT-base": ("answerdotai/ModernBERT-base", "semeval18"),
}


def measure(name: str) -> None:
    (encoder, corpus), folder = ENCODERS[name], Path("build/int8", name)
    if not folder.exists():
        deadpan.train(corpus, folder, encoder=encoder, head="linear", epochs=2, resume=True)
    model = SavedModel(folder)
    calibration, made = model.head().calibration, model.manifest.provenance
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
