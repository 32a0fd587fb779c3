"""Prediction with a fine-tuned RoBERTa-base, from text to score, on SemEval-18's training tweets."""

import json
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnxruntime
import torch
import transformers
from joblib import cpu_count
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic

from benchmarks.process import run_deadpan
from benchmarks.timing import SIDE, forward_flops, in_turn, product_rate, rates
from deadpan import Detector
from deadpan.data.datasets import stream_texts
from deadpan.text.normaliser import Normaliser
from deadpan.training.hardware import DTYPES, fastest_precision

TEXTS_A_ROUND, ROUNDS = 256, 3
# Speed does not depend on how long a model was trained.
TRAINING = ["train", "semeval18", "--encoder", "FacebookAI/roberta-base", "--freeze-layers", "8"]
TRAINING += ["--learning-rate", "1e-4", "--max-steps", "60", "--set", "check_every=60"]
Scorer = Callable[[Sequence[str]], Any]


def _session(graph: Path | bytes) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cpu_count()
    options.add_session_config_entry("session.force_spinning_stop", "1")  # or it would slow the next rival
    return onnxruntime.InferenceSession(graph, options)


def _int8_limit() -> float:
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["input", "weight"], ["output"])],
        "product",
        [helper.make_tensor_value_info("input", TensorProto.UINT8, [SIDE, SIDE])],
        [helper.make_tensor_value_info("output", TensorProto.INT32, [SIDE, SIDE])],
        [numpy_helper.from_array(np.ones((SIDE, SIDE), np.int8), "weight")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=10)
    session, inputs = _session(model.SerializeToString()), {"input": np.ones((SIDE, SIDE), np.uint8)}
    return product_rate(lambda: session.run(None, inputs))


def _graph_peers(model: Path, folder: Path, samples: Sequence[str]) -> dict[str, Scorer]:
    """The usual recipes: export, quantise with the runtime's own tool, then sorted batches on all cores."""
    os.environ["CI"] = "true"  # which keeps OpenVINO from sending usage events
    import nncf
    import openvino

    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    classifier = transformers.AutoModelForSequenceClassification.from_pretrained(
        model, attn_implementation="eager"
    )
    names, example = (
        ["input_ids", "attention_mask"],
        tokenizer(["a b c", "d"], padding=True, return_tensors="pt"),
    )
    torch.onnx.export(
        classifier.eval(),
        tuple(example[name] for name in names),
        folder / "float.onnx",
        input_names=names,
        dynamic_axes={name: {0: "texts", 1: "length"} for name in names},
        dynamo=False,
    )
    quantize_dynamic(folder / "float.onnx", folder / "int8.onnx")
    exact = openvino.Core().read_model(folder / "float.onnx")
    calibration = nncf.Dataset(samples, lambda text: {**tokenizer(text, return_tensors="np")})
    rounded = nncf.quantize(exact, calibration, model_type=nncf.ModelType.TRANSFORMER)
    runtimes = {
        "onnx_int8": partial(_session(folder / "int8.onnx").run, None),
        "openvino": openvino.compile_model(exact, "CPU"),
        "openvino_int8": openvino.compile_model(rounded, "CPU"),
    }

    def score(run: Callable[[Any], Any], size: int, texts: Sequence[str]) -> np.ndarray:
        ids = tokenizer(list(texts)).input_ids
        order, logits = np.argsort([len(each) for each in ids]), np.empty((len(texts), 2))
        for start in range(0, len(texts), size):
            rows = order[start : start + size]
            batch = tokenizer.pad({"input_ids": [ids[row] for row in rows]}, return_tensors="np")
            logits[rows] = run({name: batch[name] for name in names})[0]
        return logits

    return {
        f"{name}_batch_{size}": partial(score, run, size)
        for name, run in runtimes.items()
        for size in (8, 32)
    }


def _change_with_batch(score: Scorer, texts: Sequence[str]) -> float:
    """The largest gap between a text's output alone and in a batch, in standard deviations over the texts."""
    together, alone = np.array(score(texts)), np.concatenate([score([text]) for text in texts])
    return float(f"{np.max(np.abs(together - alone) / together.std(axis=0)):.2g}")


def trained_roberta(folder: Path) -> Path:
    if not folder.exists():
        run_deadpan(*TRAINING, "--out", folder)
    return folder


def by_round(texts: Sequence[str], score: Scorer) -> Callable[[int], object]:
    return lambda number: score(texts[number * TEXTS_A_ROUND : (number + 1) * TEXTS_A_ROUND])


def prediction(folder: Path) -> dict[str, Any]:
    """Peers get the same encoder, and texts that are already normalised. Deadpan gets them raw."""
    model = trained_roberta(folder)
    raw = list(stream_texts("semeval18"))[: TEXTS_A_ROUND * (ROUNDS + 1)]
    clean = list(map(Normaliser(), raw))
    detector = Detector.load(model, device="cpu")
    pipeline = partial(transformers.pipeline, "text-classification", str(model), device="cpu", batch_size=32)
    tuned = pipeline(dtype=DTYPES[fastest_precision(torch.device("cpu"))])
    with TemporaryDirectory() as scratch:
        graphs = _graph_peers(model, Path(scratch), clean[:64])
    peers: dict[str, Scorer] = graphs | {
        "pipeline": pipeline(dtype=torch.float32),
        "pipeline_sorted_native_precision": lambda texts: tuned(sorted(texts, key=len)),
    }
    rivals = {"deadpan": by_round(raw, detector.predict)}
    rivals |= {name: by_round(clean, peer) for name, peer in peers.items()}
    speeds = rates(in_turn(rivals, ROUNDS), TEXTS_A_ROUND)
    tokens = float(np.mean([len(ids) for ids in tuned.tokenizer(clean).input_ids]))
    scorers = {"deadpan": lambda texts: [each.score for each in detector.predict(texts)], **graphs}
    limit = _int8_limit()
    return {
        "int8": json.loads((model / "deadpan.json").read_bytes())["provenance"]["int8"],
        "mean_tokens": round(tokens, 1),
        "texts_a_second": speeds,
        "ratio": {name: round(speeds["deadpan"] / speeds[name], 2) for name in peers},
        "limit": {
            "matmul_gops": limit,
            "share": round(forward_flops(tokens) * speeds["deadpan"] / 1e9 / limit, 2),
        },
        "change_with_batch": {name: _change_with_batch(each, clean[:32]) for name, each in scorers.items()},
    }
