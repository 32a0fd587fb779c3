import json
import sys

import numpy as np
import pytest

from deadpan.studies.extragradient import METHODS, STEPS, descend, loss

TURN = np.radians(30)
ALONG, ACROSS = np.array([np.cos(TURN), np.sin(TURN)]), np.array([-np.sin(TURN), np.cos(TURN)])


@pytest.mark.parametrize(
    ("method", "power"),
    [("gradient descent", 0), ("first-order extragradient", 1), ("full extragradient", 2)],
)
def test_paths_follow_the_closed_form(method, power):
    # Along an eigenvector of curvature λ, each step multiplies by 1 - ηλ(1 - γλ)^power.
    start, steps = np.array([0, -0.15]), np.arange(STEPS + 1)
    expected = sum(
        np.outer((1 - 0.025 * curvature * (1 - 0.005 * curvature) ** power) ** steps, (start @ axis) * axis)
        for curvature, axis in [(1.9, ALONG), (76, ACROSS)]
    )
    np.testing.assert_allclose(descend(method).path, expected, atol=1e-12)


def test_the_full_step_is_the_gradient_of_the_loss_after_looking_ahead():
    def slope(function, w):
        return np.array([function(w + nudge) - function(w - nudge) for nudge in 1e-3 * np.eye(2)]) / 2e-3

    w = np.array([0.3, -0.2])
    expected = slope(lambda w: loss(w - 0.005 * slope(loss, w)), w)
    np.testing.assert_allclose(METHODS["full extragradient"](w), expected, rtol=1e-6)


def test_looking_ahead_damps_the_zigzag(cli, tmp_path):
    outcome = cli("analyse", "extragradient", "--json", "--plot", tmp_path / "paths.png")
    plain, first_order, full = json.loads(outcome.out)["descents"]
    assert [descent["crossings"] for descent in (plain, first_order, full)] == [STEPS, 2, 0]
    assert plain["path_length"] > 5 * first_order["path_length"] > 5 * full["path_length"]
    assert plain["final_loss"] > max(first_order["final_loss"], full["final_loss"])
    assert (tmp_path / "paths.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("name", "advice"), [("paths.docx", ".png"), ("nowhere/paths.png", "no folder")])
def test_a_plot_that_cannot_be_written_is_refused_first(cli, tmp_path, name, advice):
    outcome = cli("analyse", "extragradient", "--plot", tmp_path / name)
    assert (outcome.status, outcome.out) == (2, "")
    assert advice in outcome.err


def test_only_the_plot_needs_matplotlib(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    monkeypatch.delitem(sys.modules, "deadpan.studies.plots", raising=False)
    monkeypatch.delattr("deadpan.studies.plots", raising=False)
    assert "full extragradient" in cli("analyse", "extragradient").out
    assert ".[train]" in cli("analyse", "extragradient", "--plot", tmp_path / "paths.png").err
