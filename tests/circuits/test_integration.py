import pytest
import torch

from foldlens.circuits.integration import integrate


def path(function, visited):
    """Of two entries, each of which adds one of the function's values to the target."""

    def point(place):
        visited.append(place)
        at = torch.tensor(place, dtype=torch.float64)
        return float(function(at).sum()), torch.autograd.functional.jacobian(function, at)

    return point


def test_points_go_where_a_path_is_steep_and_none_is_computed_twice():
    steep, smooth = [], []
    step, cubic = integrate(
        [
            path(lambda a: torch.stack([torch.tanh(30 * (a - 0.15)), a]), steep),
            path(lambda a: torch.stack([a**3, -2 * a]), smooth),
        ]
    )
    assert (step.shares.tolist(), cubic.shares.tolist()) == (pytest.approx([2, 1], abs=0.08), pytest.approx([1, -2]))
    assert (len(set(steep)), len(steep), len(smooth)) == (step.steps, step.steps, 3)
    assert sum(place > 0.5 for place in steep) == 2 < step.steps / 4
