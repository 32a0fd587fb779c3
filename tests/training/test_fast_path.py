"""Each shortcut gives the outputs and gradients of the encoder's own forward pass."""

import numpy as np
import pytest
import torch
from transformers import AutoModel

from deadpan.text.tokens import Tokens
from deadpan.training.encoders import kernels, packed
from deadpan.training.encoders.base import length_buckets
from deadpan.training.encoders.hub import load_pretrained
from deadpan.training.encoders.packed import PackedEncoder
from deadpan.training.encoders.transformer import TransformerEncoder
from tests.tiny import make_encoder

_random = np.random.default_rng(0)
LENGTHS = [7, 60, 2, 33, 7, 12, 3, 58, 21, 2, 5]
TEXTS = [Tokens(_random.integers(5, 60, n).tolist(), [0] * (n - n // 3) + [1] * (n // 3)) for n in LENGTHS]
DIRECTIONS = torch.tensor(_random.normal(size=(len(TEXTS), 32)))


@pytest.fixture(scope="module", params=["bert", "roberta", "xlm-roberta", "distilbert", "modernbert"])
def folder(request, tmp_path_factory):
    return make_encoder(tmp_path_factory.mktemp(request.param), request.param, layers=3)


def load(folder, kind=PackedEncoder, **options):
    return kind(load_pretrained(AutoModel, str(folder), None, None), **options).double().eval()


def outcome(z, model):
    (z * DIRECTIONS).sum().backward()
    return z.detach(), {name: each.grad for name, each in model.named_parameters() if each.grad is not None}


def states_of(model, text):
    segments = {"token_type_ids": torch.tensor([text.segments])} if model.config.model_type == "bert" else {}
    return model(input_ids=torch.tensor([text.ids]), **segments)[0][0]


def plain(folder, pool=lambda states: states[0]):
    """transformers itself, on one unpadded text at a time."""
    model = AutoModel.from_pretrained(folder).double().eval()
    return outcome(torch.stack([pool(states_of(model, text)) for text in TEXTS]), model)


def assert_same(found, expected):
    torch.testing.assert_close(found, expected, atol=1e-10, rtol=0)


def assert_as_transformers(found, expected, folder):
    """transformers rotates ModernBERT's queries and keys in fp32, whatever their type."""
    torch.testing.assert_close(found, expected, atol=1e-4 if "modernbert" in folder.name else 1e-10, rtol=0)


def test_the_texts_span_several_buckets():
    assert len(length_buckets(LENGTHS, torch.device("cpu"))) > 2


@pytest.mark.parametrize("kind", [PackedEncoder, TransformerEncoder])
def test_packing_and_bucketing_change_nothing(folder, kind):
    encoder = load(folder, kind)
    assert_as_transformers(outcome(encoder(TEXTS), encoder.model), plain(folder), folder)


@pytest.mark.parametrize("kind", [PackedEncoder, TransformerEncoder])
def test_mean_pooling_averages_the_real_tokens(folder, kind):
    encoder, expected = load(folder, kind, pooling="mean"), plain(folder, lambda states: states.mean(dim=0))
    assert_as_transformers(outcome(encoder(TEXTS), encoder.model), expected, folder)


def test_training_attention_changes_nothing_but_dropout(folder, monkeypatch):
    monkeypatch.setattr(kernels, "dropout", lambda values, share: values)
    encoder = load(folder).train()
    assert_as_transformers(outcome(encoder(TEXTS), encoder.model), plain(folder), folder)


def test_no_linear_layer_sees_padding_and_the_last_sees_only_cls(folder, monkeypatch):
    linear, rows = torch.nn.functional.linear, []
    monkeypatch.setattr(
        "torch.nn.functional.linear", lambda x, *rest: rows.append(len(x)) or linear(x, *rest)
    )
    load(folder)(TEXTS)
    short = 3 if "modernbert" in folder.name else 4  # its queries share a matrix with its keys
    assert rows[-short:] == [len(TEXTS)] * short
    assert {count - sum(LENGTHS) for count in rows[:-short]} <= set(range(32))


@pytest.mark.parametrize(("frozen", "recomputes"), [(0, False), (1, True), (2, False)])
def test_what_a_gpu_does_differently_changes_nothing(folder, tmp_path, monkeypatch, frozen, recomputes):
    """It casts all weights at once, and runs frozen layers without their cache."""

    def in_bf16(cache):
        encoder = load(folder).float()
        if frozen:
            encoder.freeze(frozen, tmp_path / cache)
        if recomputes:
            encoder.recompute_activations()
        with torch.autocast("cpu", torch.bfloat16):
            z = encoder(TEXTS)
        z, gradients = outcome(z, encoder.model)
        return z.double(), {name: gradient.double() for name, gradient in gradients.items()}

    def flat(z, gradients, names):
        return z.flatten(), torch.cat([gradients[name].flatten() for name in names])

    on_cpu = in_bf16("cpu")
    monkeypatch.setattr(packed, "_is_gpu", lambda device: True)
    on_gpu = in_bf16("gpu")
    assert not (tmp_path / "gpu").exists()
    assert on_gpu[1].keys() == on_cpu[1].keys()
    for found, exact in zip(flat(*on_gpu, on_cpu[1]), flat(*plain(folder), on_cpu[1]), strict=True):
        assert 0 < (found - exact).norm() < 0.03 * exact.norm()


@pytest.mark.parametrize("kind", [PackedEncoder, TransformerEncoder])
def test_checkpointing_keeps_little_and_repeats_the_same_dropout(folder, kind):
    def run(encoder):
        kept = []
        torch.manual_seed(0)
        with torch.autograd.graph.saved_tensors_hooks(
            lambda each: kept.append(each) or each, lambda each: each
        ):
            z = encoder.train()(TEXTS)
        return outcome(z, encoder.model), sum(each.nbytes for each in kept)

    recomputing = load(folder, kind)
    recomputing.recompute_activations()
    (found, few), (expected, many) = run(recomputing), run(load(folder, kind))
    assert few < many / 5
    assert_same(found, expected)
    assert not torch.allclose(found[0], plain(folder)[0], atol=0.01)


def test_frozen_layers_run_once_and_change_nothing_above_them(folder, tmp_path):
    z, gradients = plain(folder)
    upper = {name: gradient for name, gradient in gradients.items() if ".2." in name or "final" in name}
    for seen_before in (0, 4, len(TEXTS)):
        encoder, lookups = load(folder), []
        encoder.freeze(2, tmp_path / str(seen_before))
        if seen_before:
            other_run = load(folder)
            other_run.freeze(2, tmp_path / str(seen_before))
            other_run(TEXTS[:seen_before])
        encoder.model.get_input_embeddings().register_forward_hook(lambda *_, calls=lookups: calls.append(1))
        assert_as_transformers(outcome(encoder(TEXTS), encoder.model), (z, upper), folder)
        assert bool(lookups) == (seen_before < len(TEXTS))


def test_a_cache_never_serves_other_weights_or_another_depth(folder, tmp_path):
    for layers, shift in [(2, 0.0), (1, 0.0), (2, 0.1)]:
        pretrained = load_pretrained(AutoModel, str(folder), None, None)
        pretrained.model.get_input_embeddings().weight.data[:, 0] += shift
        encoder = PackedEncoder(pretrained).double().eval()
        expected = encoder(TEXTS)
        encoder.freeze(layers, tmp_path)
        assert_same(encoder(TEXTS), expected)


def test_a_cache_tells_segments_apart(encoder, tmp_path):
    texts = [Tokens([2, 7, 8, 3], segments) for segments in ([0, 0, 0, 0], [0, 0, 1, 1])]
    frozen = load(encoder)
    expected = frozen(texts)
    frozen.freeze(1, tmp_path)
    assert not torch.allclose(*expected, atol=1e-3)
    assert_same(frozen(texts), expected)


def test_training_only_the_seen_embeddings_gives_the_same_weights(folder):
    def trained(encoder):
        optimiser = torch.optim.Adam(encoder.parameters(), lr=0.01, eps=1e-4)
        for rows in (slice(0, 2), slice(2, None), slice(0, 1)):
            optimiser.zero_grad()
            (encoder(TEXTS[rows]) * DIRECTIONS[rows]).sum().backward()
            optimiser.step()

    whole, compact = load(folder), load(folder)
    trained(whole)
    with compact.reading_only(TEXTS):
        assert len(compact.model.get_input_embeddings().weight) < 60
        trained(compact)
    assert_same(compact.state_dict(), whole.state_dict())


@pytest.mark.parametrize("kind", [PackedEncoder, TransformerEncoder])
def test_adapters_start_at_nothing_train_alone_and_merge_into_plain_weights(folder, kind, tmp_path):
    encoder, original = load(folder, kind), load(folder, kind)
    encoder.freeze(1, tmp_path / "cache")
    encoder.adapt(2)
    assert_same(encoder(TEXTS), original(TEXTS))
    assert {name.split(".")[0] for name in outcome(encoder(TEXTS), encoder)[1]} == {"adapters"}
    torch.optim.Adam(encoder.parameters(), lr=0.01).step()
    adapted = encoder(TEXTS)
    assert not torch.allclose(adapted, original(TEXTS), atol=0.01)

    encoder.merge_adapters()
    assert_same(encoder(TEXTS), adapted)
    before, after = original.state_dict(), encoder.state_dict()
    assert before.keys() == after.keys()
    changes = {name: after[name] - before[name] for name in after if not after[name].equal(before[name])}
    assert not any(".0." in name for name in changes)
    assert {int(torch.linalg.matrix_rank(change, atol=1e-9)) for change in changes.values()} <= {1, 2}


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    first, second = (kernels.dropout(torch.ones(501, 499), 0.1) for _ in range(2))
    assert first.unique().tolist() == pytest.approx([0, 1 / 0.9])
    assert (first == 0).float().mean() == pytest.approx(0.1, abs=0.003)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(0.01, abs=0.001)
