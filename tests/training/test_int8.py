"""Rounding one product, and choosing how many to round."""

import numpy as np
import pytest

from deadpan.model.runtime import open_session
from deadpan.training.export.graph import Graph
from deadpan.training.export.int8 import find_products, quantise, with_int8
from deadpan.training.export.search import most_that_hold


def test_a_few_huge_tokens_do_not_hide_the_ruin_of_the_rest(tmp_path):
    """As in RoBERTa-large's upper layers, where one channel of `<s>` dwarfs everything else."""
    random = np.random.default_rng(0)
    inputs, weight = (random.normal(size=shape).astype(np.float32) for shape in [(500, 100), (100, 32)])
    huge = np.arange(500) % 20 == 0
    inputs[huge, 7] = 300
    weight[7] *= 20

    graph = Graph()
    looked_up = graph.add("Gather", graph.constant(inputs), "input_ids")
    graph.outputs[graph.add("Flatten", graph.add("MatMul", looked_up, graph.constant(weight)))] = 32
    (product,) = find_products(graph)
    rounded = quantise(product, inputs)
    with_int8(graph, [rounded]).save(tmp_path / "graph.onnx", {})
    (found,) = open_session(tmp_path / "graph.onnx").run(None, {"input_ids": np.arange(500)[:, None]})

    exact = (inputs @ weight)[~huge]
    miss, size = (np.median(np.linalg.norm(each, axis=1)) for each in (found[~huge] - exact, exact))
    error = miss / size
    assert error < 0.02
    assert rounded.error == pytest.approx(error, rel=0.2)


def test_a_product_that_few_tokens_dominate_reports_the_error_of_the_rest():
    random = np.random.default_rng(0)
    inputs, weight = (random.normal(size=shape).astype(np.float32) for shape in [(500, 100), (100, 32)])
    inputs[::20] = 300  # in every channel, so that no split can help
    graph = Graph()
    graph.add("MatMul", "x", graph.constant(weight))
    assert quantise(find_products(graph)[0], inputs).error > 0.2


@pytest.mark.parametrize(
    ("limit", "truly_holding", "expected", "most_verdicts"),
    [(101, 100, 100, 1), (80.5, 100, 80, 1), (101, 70, 63, 3), (51, 100, None, 0), (101, 0, None, 4)],
)
def test_the_search_asks_few_questions(limit, truly_holding, expected, most_verdicts):
    estimates, verdicts = [], []

    def drift(count):
        estimates.append(count)
        return count

    def holds(count):
        verdicts.append(count)
        return count <= truly_holding

    assert most_that_hold(range(51, 101), drift, limit, holds) == expected
    assert len(verdicts) <= most_verdicts
    assert len(estimates) <= 7 * max(len(verdicts), 1)


def test_a_widening_product_shrinks_its_large_channels_in_place_of_splitting_them_off(tmp_path):
    random = np.random.default_rng(0)
    inputs, weight = (random.normal(size=shape).astype(np.float32) for shape in [(500, 100), (100, 200)])
    inputs[:, :3] *= 40
    weight[:3] /= 40
    graph = Graph()
    looked_up = graph.add("Gather", graph.constant(inputs), "input_ids")
    graph.outputs[graph.add("Flatten", graph.add("MatMul", looked_up, graph.constant(weight)))] = 200
    rounded = quantise(find_products(graph)[0], inputs)
    with_int8(graph, [rounded]).save(tmp_path / "graph.onnx", {})
    (found,) = open_session(tmp_path / "graph.onnx").run(None, {"input_ids": np.arange(500)[:, None]})

    assert "MatMul" not in [node.op_type for node in rounded.nodes()]
    assert np.linalg.norm(found - inputs @ weight) < 0.04 * np.linalg.norm(inputs @ weight)
