"""Writing a model folder. docs/reference/model-format.md describes the result."""

import logging
from collections.abc import Mapping
from itertools import starmap
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from pydantic import JsonValue

from deadpan.data.tasks import TrainingData
from deadpan.errors import DeadpanError
from deadpan.model.calibration import Calibration
from deadpan.model.card import write_card
from deadpan.model.manifest import TOKENIZER_FILE, GraphFile, Head, Manifest, Precision
from deadpan.model.runtime import IDS, SEGMENTS, Runtime
from deadpan.text.inputs import Input
from deadpan.training.encoders.base import Encoder
from deadpan.training.encoders.packed import PackedEncoder
from deadpan.training.encoders.transformer import TransformerEncoder
from deadpan.training.export.agreement import Reference, write_int8
from deadpan.training.export.graph import Graph, Place, store
from deadpan.training.export.int8 import with_int8_words
from deadpan.training.export.layers import LayerWriter
from deadpan.training.export.tracing import trace
from deadpan.training.fitting import OnDev
from deadpan.training.network import Network
from deadpan.training.settings import ExportSettings

log = logging.getLogger(__name__)

_FLOAT_GRAPH, _INT8_GRAPH = "float32.onnx", "int8.onnx"
_MOST_REFERENCE_TEXTS = 2000
# Invented, so that no text of the user's goes into a folder that they may share.
_PROBES = (
    "Oh lovely, the lift is broken again.",
    "The parcel arrived a day early, thank you!",
    "I just LOVE being on hold for an hour",
    "The meeting starts at ten.",
    "يا سلام، انقطعت الكهرباء من جديد",
    "وصل الطلب في موعده، شكرا لكم",
)


def write_model(
    folder: Path,
    network: Network,
    data: TrainingData,
    on_dev: Mapping[int, OnDev],
    provenance: Mapping[str, JsonValue],
    settings: ExportSettings,
) -> None:
    """`on_dev` holds the network's own logits, by task, which each graph must reproduce."""
    encoder, tokenize, compact = network.encoder, network.encoder.tokenizer, settings.compact
    network.cpu()
    encoder.describe(folder)
    places = _store_encoder(folder, encoder)
    others = {name: each for name, each in network.named_parameters() if not name.startswith("encoder.")}
    places |= store(
        folder / "heads.safetensors", {name: each.numpy(force=True) for name, each in others.items()}
    )

    graph = Graph(inputs=(IDS, SEGMENTS) if data.has_context and encoder.reads_segments else (IDS,))
    writer = LayerWriter(graph, network)
    z = writer.bert(encoder) if isinstance(encoder, PackedEncoder) else trace(graph, encoder)
    heads, references = list[Head](), []
    for index, task in enumerate(data.tasks):
        if task.role == "source":
            continue
        names, without_context = task.labels.names, None
        calibration = Calibration(
            bias=(0.0,) * len(names), threshold=0.5 if task.labels.has_positive else None
        )
        if index in on_dev:
            logits, calibration, _, without_context = on_dev[index]
            rows = np.random.default_rng(0).permutation(len(logits))[:_MOST_REFERENCE_TEXTS]
            texts = [tokenize(task.dev.inputs[row]) for row in rows]
            references.append(Reference(texts, logits[rows], calibration, output=len(heads)))
        heads.append(
            Head(task=task.name, labels=names, calibration=calibration, without_context=without_context)
        )
        graph.outputs[writer.head(index, z)] = len(names)
    graph.outputs[z] = encoder.size
    graph.save(folder / _FLOAT_GRAPH, places)
    _check_float(Runtime(folder / _FLOAT_GRAPH, graph.inputs), references[0])

    int8 = None
    if settings.quantise:
        train = data.tasks[0].train.inputs
        samples = [*map(tokenize, train[:: max(1, len(train) // 100)])]
        # Without places, the few weights that stay exact go into the graph's own file.
        source = (with_int8_words(graph), {}) if compact else (graph, places)
        int8 = write_int8(folder / _INT8_GRAPH, *source, references, samples)
    graphs: dict[str, Precision] = {_INT8_GRAPH: "int8", _FLOAT_GRAPH: "float32"}
    if not int8:
        log.log(logging.WARNING if compact else logging.INFO, "The model is saved in full precision only.")
        del graphs[_INT8_GRAPH]
    elif compact:
        del graphs[_FLOAT_GRAPH]
        for file in set(folder.iterdir()) - {folder / TOKENIZER_FILE, *folder.glob("int8.*")}:
            file.unlink()

    probes = tuple(map(data.normaliser, _PROBES))

    def described(file: str, precision: Precision) -> GraphFile:
        logits = Runtime(folder / file, graph.inputs).run([tokenize(Input(text)) for text in probes])[0]
        return GraphFile(
            file=file, precision=precision, probes=heads[0].calibration.probabilities(logits).tolist()
        )

    read = [file for file in sorted(folder.iterdir()) if file.suffix in (".onnx", ".safetensors")]
    manifest = Manifest(
        heads=tuple(heads),
        languages=data.languages,
        normaliser=data.normaliser,
        max_length=tokenize.max_length,
        graphs=tuple(starmap(described, graphs.items())),
        inputs=graph.inputs,
        reads_context=data.has_context,
        context_column=data.context_column,
        passages_over=settings.passages_over if data.tasks[0].labels.has_positive else None,
        pooling=getattr(encoder, "pooling", "first"),
        has_features=True,
        probe_texts=probes,
        sizes={file.name: file.stat().st_size for file in [*read, folder / TOKENIZER_FILE]},
        provenance={**provenance, "int8": {**int8} if int8 else None},
    )
    manifest.write(folder)
    write_card(folder, manifest)


def check_exportable(encoder: Encoder) -> None:
    """Try an unfamiliar encoder now, not after hours of training."""
    if type(encoder) is not TransformerEncoder:
        return
    texts = [encoder.tokenizer(Input(text)) for text in [*_PROBES, "ha " * encoder.tokenizer.max_length]]
    try:
        with torch.no_grad(), torch.random.fork_rng([]), TemporaryDirectory() as folder:
            expected = encoder.eval()(texts).numpy()
            graph = Graph()
            graph.outputs[trace(graph, encoder)] = encoder.size
            graph.save(Path(folder, _FLOAT_GRAPH), _store_encoder(Path(folder), encoder))
            (found,) = Runtime(Path(folder, _FLOAT_GRAPH)).run(texts)
        problem = None if np.allclose(found, expected, atol=1e-2) else "its outputs change"
        if np.allclose(expected, expected[0], atol=1e-6):
            problem = "its first token does not see the text"
    except Exception as error:  # the exporter and the runtime fail in many types
        problem = str(error).strip().splitlines()[0]
    if problem:
        raise DeadpanError(f"This encoder cannot be saved as a detector: {problem}. Choose a BERT-like one.")


def _store_encoder(folder: Path, encoder: Encoder) -> dict[str, Place]:
    """Under transformers' own names, so that a model folder is an encoder folder too."""
    stored = encoder.stored()
    prefix = next(name for name, module in encoder.named_modules(prefix="encoder") if module is stored)
    weights = {name: weight.numpy(force=True) for name, weight in stored.state_dict().items()}
    return {f"{prefix}.{name}": place for name, place in store(folder / "model.safetensors", weights).items()}


def _check_float(runtime: Runtime, reference: Reference) -> None:
    if not (drift := reference.first(64).compare(runtime).drift) < 1e-3:
        raise DeadpanError(
            f"The exported scores differ from the trained ones by {drift:.3f}, so no model was saved. "
            "This is a fault in Deadpan: please report it. The checkpoint is kept for --resume."
        )
