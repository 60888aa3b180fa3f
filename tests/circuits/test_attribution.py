"""Edges are held to interventions in the model's own fold, which uses no gradients."""

from dataclasses import replace

import pytest
import torch

import foldlens
from foldlens.circuits.attribution import integrated_gradients
from foldlens.dictionaries.dictionary import Code
from foldlens.results.taps import Tap
from tests.samples import PEPTIDES

SEQUENCE = PEPTIDES["P01501"][1]
TAPS = [Tap(track, block) for track in ("single", "pair") for block in (2, 4)]
ROUTES = [(source, target) for source in TAPS[::2] for target in TAPS[1::2]]


@pytest.fixture(scope="module")
def states(esmfold):
    return esmfold.fold(SEQUENCE, 0, map(str, TAPS)).states


@pytest.fixture(scope="module")
def dictionaries(states):
    return {tap: foldlens.train_dictionary(states[str(tap)], 16, 3, 64, 5, "float32") for tap in TAPS}


@pytest.mark.parametrize(("source", "tap"), ROUTES, ids=str)
def test_edges_match_interventions_on_every_route(esmfold, states, dictionaries, source, tap):
    code, later = dictionaries[source].encode(states[str(source)]), dictionaries[tap].encode(states[str(tap)])
    feature = int(later.indices.flatten()[later.values.argmax()])
    sites = ((later.indices == feature) & (later.values > 0.01)).any(-1)

    def target(scales):
        """The target's pre-activation, with each source feature scaled."""
        change = dictionaries[source].write(Code(code.indices, code.values * (scales[code.indices] - 1)))
        moved = esmfold.resume(SEQUENCE, 2, states | {str(source): states[str(source)] + change}, [str(tap)])
        return float(moved.states[str(tap)][sites].double().sum(0) @ dictionaries[tap].encoder[feature].double())

    def edges(steps):
        return integrated_gradients(esmfold.blocks, dictionaries, states, source, [(tap, feature)], steps)[0]

    whole = edges(32)
    assert float(whole.sum()) == pytest.approx(
        target(torch.ones(16)) - target(torch.zeros(16)), abs=0.01 * float(whole.abs().sum())
    )

    # In one step, an edge is the slope at the path's midpoint.
    midpoint = edges(1)
    nudge = 0.02 * torch.eye(16)[midpoint.abs().argmax()]
    slope = (target(0.5 + nudge) - target(0.5 - nudge)) / 0.04
    assert float(midpoint[midpoint.abs().argmax()]) == pytest.approx(slope, rel=0.03)


def test_a_target_that_never_fires_has_no_edges(esmfold, states, dictionaries):
    silenced = dictionaries | {TAPS[1]: replace(dictionaries[TAPS[1]], b_enc=torch.full((16,), -1e6))}
    assert not integrated_gradients(esmfold.blocks, silenced, states, TAPS[0], [(TAPS[1], 0)], 2).any()


def test_an_edge_cannot_run_backwards(esmfold, states, dictionaries):
    with pytest.raises(foldlens.Refusal, match="later block"):
        integrated_gradients(esmfold.blocks, dictionaries, states, TAPS[1], [(TAPS[0], 0)], 2)
