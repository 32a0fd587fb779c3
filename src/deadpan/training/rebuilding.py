"""Torch weights from a compact folder, which holds only an int8 graph: `export`, undone."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnx
import tokenizers
import torch
from onnx import NodeProto, helper, numpy_helper
from torch import Tensor, nn
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from deadpan.arrays import Floats
from deadpan.errors import DeadpanError
from deadpan.model.manifest import TOKENIZER_FILE, Manifest
from deadpan.text.tokens import Tokenizer
from deadpan.training.encoders.anatomy import embeddings_of, layers_of
from deadpan.training.encoders.hub import Pretrained
from deadpan.training.export.graph import Graph
from deadpan.training.export.int8 import Product, find_products

_SPECIAL_TOKENS = {
    "pad_token": ("[PAD]", "<pad>"),
    "unk_token": ("[UNK]", "<unk>"),
    "cls_token": ("[CLS]", "<s>"),
    "sep_token": ("[SEP]", "</s>"),
    "mask_token": ("[MASK]", "<mask>"),
}


class CompactModel:
    """RoBERTa, XLM-R and DistilBERT come back as the BERT that computes the same."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._folder, self._pooling = folder, manifest.pooling
        proto = onnx.load(folder / manifest.graphs[0].file, load_external_data=False).graph
        self._arrays = {each.name: _array(each, folder) for each in proto.initializer}
        self._makers = {output: node for node in proto.node for output in node.output}
        self._logits = self._makers[proto.output[0].name]
        self._nodes: defaultdict[str, list[NodeProto]] = defaultdict(list)
        for node in proto.node:
            self._nodes[node.op_type].append(node)
        self._depth = len(self._nodes["MultiHeadAttention"])
        if not self._depth or self._nodes["RotaryEmbedding"]:
            raise DeadpanError(
                f"{folder} is compact, and only BERT, RoBERTa, XLM-R and DistilBERT can be rebuilt from "
                "int8. Give a model that was trained without `compact`."
            )
        self._products = list(self._in_order(list(proto.node)))

    def head(self) -> dict[str, Tensor]:
        """The target's, under the names that a `Network` gives them."""
        has_shortcut = self._logits.op_type == "Add"
        last, *shortcut = (
            map(self._makers.__getitem__, self._logits.input) if has_shortcut else [self._logits]
        )
        layers = {"heads.0.shortcut": self._constants(*shortcut)} if shortcut else {}
        if self._makers[last.input[0]].op_type == "Relu":
            # A last layer that gives only [CLS] has its query in a product of its own.
            joined, hidden, *_ = self._products[4 * self._depth + (self._pooling == "first") :]
            private, shared = _parts(joined, 2)
            layers |= {"heads.0.private": private, "shared": shared}
            layers["heads.0.classifier.hidden"] = _parts(hidden, 1)[0]
            layers["heads.0.classifier.output"] = self._constants(last)
        else:
            layers["heads.0.output"] = self._constants(last)
        return {
            f"{name}.{part}": torch.tensor(array)
            for name, arrays in layers.items()
            for part, array in zip(("weight", "bias"), arrays, strict=True)
        }

    def pretrained(self, max_length: int) -> Pretrained:
        definition = (self._folder / TOKENIZER_FILE).read_text(encoding="utf-8")
        hub_tokenizer, (words, positions, segments) = _hub_tokenizer(definition), self._tables()
        if max_length > len(positions):
            raise DeadpanError(
                f"max_length is {max_length}, and {self._folder} reads at most {len(positions)} tokens. "
                "Lower it."
            )
        config = {
            "vocab_size": len(words),
            "hidden_size": words.shape[1],
            "num_hidden_layers": self._depth,
            "num_attention_heads": self._attribute("MultiHeadAttention", "num_heads"),
            "intermediate_size": max(len(product.weight) for product in self._products[:5]),
            "max_position_embeddings": len(positions),
            "type_vocab_size": len(segments),
            "layer_norm_eps": self._attribute("LayerNormalization", "epsilon"),
            "pad_token_id": hub_tokenizer.pad_token_id,
        }
        model = BertModel(BertConfig.from_dict(config), add_pooling_layer=False)
        tables = embeddings_of(model)
        for table, array in (tables.words, words), (tables.positions, positions), (tables.segments, segments):
            _fill(table, [array])
        self._fill_layers(model)
        return Pretrained(model, hub_tokenizer, Tokenizer(definition, max_length), set(), None)

    def _fill_layers(self, model: BertModel) -> None:
        """In the order that `architecture` runs them."""
        norms, products, layers = [embeddings_of(model).norm], list[Sequence[nn.Linear]](), layers_of(model)
        for layer in layers:
            attention, feed = layer.attention, layer.feed
            query, *others = attention.inputs
            is_cut = layer is layers[-1] and self._pooling == "first"
            products += [others, [query]] if is_cut else [attention.inputs]
            products += [[attention.output], feed.inputs, [feed.output]]
            norms += filter(None, [attention.norm_after, feed.norm_after])
        for norm, node in zip(norms, self._nodes["LayerNormalization"], strict=True):
            _fill(norm, self._constants(node))
        for linears, product in zip(products, self._products, strict=False):  # the heads' come after
            for linear, arrays in zip(linears, _parts(product, len(linears)), strict=True):
                _fill(linear, arrays)

    def _tables(self) -> tuple[Floats, Floats, Floats]:
        """Of words, positions and segments."""
        arrays = self._arrays
        rounded = next(node for node in self._nodes["Gather"] if node.output[0].endswith(".rounded"))
        scales = self._makers[rounded.output[0].removesuffix("rounded") + "scales"]
        table, first, _ = self._nodes["Slice"][0].input
        positions = arrays[table][arrays[first][0] :]
        segments = arrays.get("encoder.model.embeddings.token_type_embeddings.weight", 0 * positions[:1])
        return _unrounded(arrays[rounded.input[0]]) * arrays[scales.input[0]], positions, segments

    def _in_order(self, nodes: list[NodeProto]) -> Iterator[Product]:
        """The matrix products, whether they are int8 or were left exact."""
        exact = {product.output: product for product in find_products(Graph(nodes, self._arrays))}
        for output in (node.output[0] for node in nodes):
            if f"{output}.scale" in self._arrays:
                weight = _unrounded(self._arrays[f"{output}.weight"]) * self._arrays[f"{output}.scale"]
                weight *= np.reshape(self._arrays.get(f"{output}.smoothing", 1), (-1, 1))
                if (outliers := self._arrays.get(f"{output}.outliers")) is not None:
                    weight[outliers] = self._arrays[f"{output}.outlier_weight"]
                yield Product("", output, weight, self._arrays[f"{output}.bias"])
            elif output in exact and not output.endswith(".exact"):  # that is the outliers' own product
                yield exact[output]

    def _constants(self, node: NodeProto) -> Sequence[Floats]:
        return [self._arrays[name] for name in node.input[1:]]

    def _attribute(self, operator: str, name: str) -> object:
        return helper.get_node_attr_value(self._nodes[operator][0], name)


def _array(tensor: onnx.TensorProto, folder: Path) -> np.ndarray:
    """ONNX's own reader refuses the links of which Hugging Face's cache is made."""
    if not (place := {each.key: each.value for each in tensor.external_data}):
        return numpy_helper.to_array(tensor)
    kind, count = helper.tensor_dtype_to_np_dtype(tensor.data_type), int(np.prod(tensor.dims))
    flat = np.fromfile(folder / Path(place["location"]).name, kind, count, offset=int(place["offset"]))
    return flat.reshape(tensor.dims)


def _unrounded(levels: np.ndarray) -> Floats:
    """Each somewhere in the range that rounds to it, and the same place every time.

    Training moves most weights by under half a level. From the level itself, the next export would round
    them back, and so undo what was learnt.
    """
    lots = np.random.default_rng(zlib.crc32(levels.tobytes()))
    return np.asarray(levels + lots.random(levels.shape, np.float32) - 0.5)


def _parts(product: Product, count: int) -> list[Sequence[Floats]]:
    """The weight and bias of each linear layer that the product joins."""
    return list(zip(np.split(product.weight.T, count), np.split(product.bias, count), strict=True))


def _fill(module: nn.Module | None, arrays: Sequence[Floats]) -> None:
    assert module is not None
    module.load_state_dict(dict(zip(("weight", "bias"), map(torch.tensor, arrays), strict=False)))


def _hub_tokenizer(definition: str) -> PreTrainedTokenizerFast:
    tokenizer = tokenizers.Tokenizer.from_str(definition)
    added = {token.content for token in tokenizer.get_added_tokens_decoder().values()}
    named = {role: name for role, names in _SPECIAL_TOKENS.items() for name in names if name in added}
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, **named)
