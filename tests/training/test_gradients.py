"""Each objective's gradient against the papers' equations, rewritten in NumPy and differenced in float64."""

from contextlib import suppress

import numpy as np
import pytest
import torch

from deadpan.data.labels import LabelSet
from deadpan.data.tasks import Split, Task
from deadpan.text.tokens import Tokens
from deadpan.training.batch import Batch, Part
from deadpan.training.encoders.base import Encoder
from deadpan.training.hardware import Hardware
from deadpan.training.methods import find_method
from deadpan.training.network import Network
from deadpan.training.settings import HeadSettings

TOKENS = np.array([0, 1, 2, 3, 4, 1])
CLASSES = np.array([0, 1, 1, 0, 1, 0])
TASKS = np.array([0, 0, 0, 1, 1, 1])
PROGRESS = 0.15
REVERSAL = 0.7 * np.tanh(5 * PROGRESS)  # the paper's 2 / (1 + exp(-10 p)) - 1


class Toy(Encoder):
    """z = tanh(table[token])."""

    def __init__(self):
        super().__init__(None, size=4)
        self.table = torch.nn.Parameter(torch.randn(5, 4))
        self.texts_read = 0

    def read(self, ids, mask):
        self.texts_read += len(ids)
        return self.table[ids[:, 0]].tanh()


def make_network(dropout=0.0):
    torch.manual_seed(0)
    labels = LabelSet(("no", "yes"), True)
    tasks = [Task(role, role, labels, Split()) for role in ("target", "source")]
    network = Network(Toy(), tasks, HeadSettings(dropout=dropout), Hardware(torch.device("cpu")))
    for weight in network.parameters():
        torch.nn.init.normal_(weight, std=0.8)
    return network.double()


def make_batch(rows=range(6)):
    def part(task):
        own = [row for row in rows if TASKS[row] == task]
        texts = [Tokens([token], [0]) for token in TOKENS[own].tolist()]
        return Part(task, "ts"[task], texts, torch.tensor(CLASSES[own]), len(own))

    return Batch([part(0), part(1)])


def losses(method, network, batch, look_ahead):
    return find_method(method)(reversal=0.7, look_ahead=look_ahead).losses(network, batch, PROGRESS)


def run(method, look_ahead=0.0, *, network=None, batches=None, only=None):
    """The gradients, terms and gauges of one step."""
    network, values = network or make_network(), {}
    for batch in batches or [make_batch()]:
        for terms, gauges in losses(method, network, batch, look_ahead):
            sum(term for name, term in terms.items() if only in (None, name)).backward()
            values |= {name: value.item() for name, value in {**terms, **gauges}.items()}
    zero = torch.zeros_like
    return {
        name: (zero(w) if w.grad is None else w.grad).numpy() for name, w in network.named_parameters()
    }, values


# The reference: no torch, no reversal layer, no autograd.

W = {name: weight.detach().numpy() for name, weight in make_network().named_parameters()}


def linear(w, name, x):
    return x @ w[f"{name}.weight"].T + w[f"{name}.bias"]


def cross_entropies(w, name, x, truth):
    logits = linear(w, f"{name}.output", np.maximum(linear(w, f"{name}.hidden", x), 0))
    return np.log(np.exp(logits).sum(axis=1)) - logits[np.arange(len(x)), truth]


def encode(w):
    return np.tanh(w["encoder.table"][TOKENS])


def domain_losses(w, z):
    return cross_entropies(w, "discriminator", np.tanh(linear(w, "shared", z)), TASKS)


def task_losses(w, z):
    def under(head):
        features = np.hstack([np.tanh(linear(w, f"{head}.private", z)), np.tanh(linear(w, "shared", z))])
        return cross_entropies(w, f"{head}.classifier", features, CLASSES)

    return np.where(TASKS == 0, under("heads.0"), under("heads.1"))


def task_loss(w, z):
    """L_t + L_s."""
    return task_losses(w, z)[:3].mean() + task_losses(w, z)[3:].mean()


def slope(function, x):
    result = np.zeros_like(x)
    for index in np.ndindex(x.shape):
        nudge = np.zeros_like(x)
        nudge[index] = 1e-6
        result[index] = (function(x + nudge) - function(x - nudge)) / 2e-6
    return result


def gradient(loss, at=W):
    return {name: slope(lambda value, name=name: loss(at | {name: value}), at[name]) for name in at}


PLAIN_DOMAIN = gradient(lambda w: domain_losses(w, encode(w)).mean())


def plus_domain(task_gradient):
    """The discriminator descends L_d, and every other weight ascends λ · L_d."""
    sign = {name: 1 if name.startswith("discriminator") else -REVERSAL for name in W}
    return {name: task_gradient[name] + sign[name] * PLAIN_DOMAIN[name] for name in W}


def assert_close(found, expected, tolerance=1e-7):
    assert found.keys() == expected.keys()
    for name in expected:
        np.testing.assert_allclose(found[name], expected[name], atol=tolerance, rtol=0, err_msg=name)


def test_reversal_scales_the_encoders_gradient_and_leaves_the_discriminators():
    found, _ = run("ant", only="(domain)")
    assert np.abs(PLAIN_DOMAIN["encoder.table"]).max() > 0.01
    assert_close(found, plus_domain(dict.fromkeys(W, 0)))


def test_mtl_descends_the_sum_of_the_task_losses():
    assert_close(run("mtl")[0], gradient(lambda w: task_loss(w, encode(w))))


def test_ant_adds_the_reversed_domain_loss():
    assert_close(run("ant")[0], plus_domain(gradient(lambda w: task_loss(w, encode(w)))))


@pytest.mark.parametrize("dropout", [0.0, 0.3])
def test_loant_without_a_step_is_ant(dropout):
    found, _ = run("loant", 0.0, network=make_network(dropout))
    assert_close(found, run("ant", network=make_network(dropout))[0], 1e-15)


def test_loant_follows_the_first_order_formula():
    step = 0.4 * slope(lambda z: domain_losses(W, z).sum(), encode(W))
    found, values = run("loant", 0.4)
    assert_close(found, plus_domain(gradient(lambda w: task_loss(w, encode(w) + step))))
    assert np.abs(found["encoder.table"] - run("ant")[0]["encoder.table"]).max() > 0.01
    relative = np.linalg.norm(step, axis=1) / np.linalg.norm(encode(W), axis=1)
    assert values["look_ahead"] == pytest.approx(relative.mean())


def test_mtl_lo_follows_the_first_order_formula():
    step = -0.2 * slope(lambda z: task_losses(W, z).sum(), encode(W))
    assert_close(run("mtl-lo", 0.2)[0], gradient(lambda w: task_loss(w, encode(w) + step)))


def test_the_mtl_lo_step_lowers_its_own_loss():
    (_, before), (_, after) = run("mtl"), run("mtl-lo", 0.05)
    assert after["t"] < before["t"]
    assert after["s"] < before["s"]


def test_ant_maml_takes_the_task_gradient_at_the_moved_weights():
    moved = W | {"encoder.table": W["encoder.table"] + 0.9 * PLAIN_DOMAIN["encoder.table"]}
    found, _ = run("ant-maml", 0.9)
    assert_close(found, plus_domain(gradient(lambda w: task_loss(w, encode(w)), at=moved)))
    assert np.abs(found["encoder.table"] - run("ant")[0]["encoder.table"]).max() > 0.001


@pytest.mark.parametrize("interrupted", [False, True])
def test_ant_maml_restores_the_weights_exactly(interrupted):
    network = make_network()
    with suppress(KeyboardInterrupt):
        for terms, _ in losses("ant-maml", network, make_batch(), 1e6):
            if "t" in terms:
                assert not np.allclose(network.encoder.table.detach(), W["encoder.table"])
                if interrupted:
                    raise KeyboardInterrupt
    assert_close({name: weight.detach().numpy() for name, weight in network.named_parameters()}, W, 0)


@pytest.mark.parametrize(
    ("method", "passes"), [("mtl", 1), ("mtl-lo", 1), ("ant", 1), ("loant", 1), ("ant-maml", 2)]
)
def test_the_encoder_runs_once_for_each_text(method, passes):
    network = make_network()
    run(method, 0.4, network=network)
    assert network.encoder.texts_read == passes * len(TOKENS)


@pytest.mark.parametrize("method", ["loant", "mtl-lo", "ant-maml"])
def test_the_inner_gradient_leaves_nothing_in_grad(method):
    network = make_network()
    list(losses(method, network, make_batch(), 0.4))
    assert [name for name, weight in network.named_parameters() if weight.grad is not None] == []


@pytest.mark.parametrize("method", ["loant", "mtl-lo"])
def test_the_size_of_the_step_does_not_change_with_the_batch_size(method):
    _, whole = run(method, 0.4)
    _, larger = run(method, 0.4, batches=[make_batch([*range(6)] * 16)])
    alone = [run(method, 0.4, batches=[make_batch([row])])[1]["look_ahead"] for row in range(6)]
    assert whole["look_ahead"] > 0.01
    assert larger == pytest.approx(whole, abs=1e-12)
    assert np.mean(alone) == pytest.approx(whole["look_ahead"], abs=1e-12)


@pytest.mark.parametrize("method", ["mtl", "mtl-lo", "ant", "loant"])
def test_the_pieces_of_a_batch_add_up_to_the_whole(method):
    pieces = [make_batch().piece(index, 2) for index in range(2)]
    assert_close(run(method, 0.4, batches=pieces)[0], run(method, 0.4)[0], 1e-12)


def test_every_piece_of_a_balanced_batch_has_each_task_and_class():
    batch = make_batch([0, 1, 0, 1, 3, 4, 3, 4])
    for piece in (batch.piece(index, 2) for index in range(2)):
        assert [(part.task, part.labels.tolist()) for part in piece.parts] == [(0, [0, 1]), (1, [0, 1])]


@pytest.mark.parametrize("method", ["mtl", "mtl-lo", "ant", "loant", "ant-maml"])
def test_a_task_with_no_row_in_the_batch_has_a_zero_term(method):
    found, values = run(method, 0.4, batches=[make_batch([0, 1])])
    assert values["s"] == 0
    assert all(np.isfinite(each).all() for each in found.values())
    assert not found["heads.1.private.weight"].any()
