"""Edges are held to interventions in the model's own fold, which uses no gradients."""

from dataclasses import replace

import pytest
import torch
from captum.attr import IntegratedGradients

import foldlens
from foldlens.circuits import attribution
from foldlens.circuits.attribution import AttributionPath, Target, gauss_legendre, midpoints
from foldlens.dictionaries.dictionary import Code, Dictionary
from foldlens.taps import Tap
from tests.samples import PEPTIDES, relative_error

TRACKS = ("single", "pair")
SEQUENCE = PEPTIDES["P01501"][1]
TAPS = [Tap(track, block) for track in ("single", "pair") for block in (2, 4)]
ROUTES = [(source, target) for source in TAPS[::2] for target in TAPS[1::2]]


@pytest.fixture(scope="module")
def states(esmfold):
    return esmfold.fold(SEQUENCE, 0, map(str, TAPS)).states


@pytest.fixture(scope="module")
def dictionaries(states):
    return {tap: foldlens.train_dictionary(states[str(tap)], 16, 3, 64, 5, "float32") for tap in TAPS}


def integrated_gradients(blocks, dictionaries, states, source, features, points):
    codes = {tap: dictionaries[tap].encode(states[str(tap)]) for tap, _ in features}
    targets = [Target.where_it_fires(tap, feature, codes[tap]) for tap, feature in features]
    return AttributionPath(blocks, dictionaries, states, source, targets).edges(points)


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
        return integrated_gradients(esmfold.blocks, dictionaries, states, source, [(tap, feature)], midpoints(steps))[0]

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
    edges = integrated_gradients(esmfold.blocks, silenced, states, TAPS[0], [(TAPS[1], 0)], midpoints(2))
    assert edges.tolist() == [[0] * 16]


def test_an_edge_cannot_run_backwards(esmfold, states, dictionaries):
    with pytest.raises(foldlens.Refusal, match="later block"):
        integrated_gradients(esmfold.blocks, dictionaries, states, TAPS[1], [(TAPS[0], 0)], midpoints(2))


@pytest.mark.parametrize(("source", "tap"), ROUTES, ids=str)
def test_edges_equal_captums_on_transformers_own_blocks(esmfold, reference, states, dictionaries, source, tap):
    code, later = dictionaries[source].encode(states[str(source)]), dictionaries[tap].encode(states[str(tap)])
    dense = torch.stack([code.of(feature) for feature in range(16)], dim=-1)[None]
    feature = int(later.indices.flatten()[later.values.argmax()])

    def target(codes):
        tracks = {track: states[f"{track}.2"].expand(len(codes), *states[f"{track}.2"].shape) for track in TRACKS}
        tracks[source.track] = tracks[source.track] + (codes - dense) @ dictionaries[source].W_dec
        for block in reference.trunk.blocks[3:5]:
            tracks = dict(zip(TRACKS, block(*tracks.values()), strict=True))
        return tracks[tap.track][:, later.of(feature) > 0.01].sum(1) @ dictionaries[tap].encoder[feature]

    expected = IntegratedGradients(target).attribute(dense, n_steps=5).flatten(0, -2).sum(0).float()
    found = integrated_gradients(esmfold.blocks, dictionaries, states, source, [(tap, feature)], gauss_legendre(5))
    assert relative_error(found[0], expected) < 1e-3


def test_targets_that_share_a_pass_or_a_checkpoint_get_the_edges_that_they_get_alone(
    esmfold, states, dictionaries, monkeypatch
):
    def edges(features):
        return integrated_gradients(esmfold.blocks, dictionaries, states, TAPS[2], features, midpoints(1))

    features = [(tap, feature) for feature in range(4) for tap in TAPS[1::2]]
    alone = torch.cat([edges([one]) for one in features])
    assert relative_error(edges(features), alone) < 1e-4
    monkeypatch.setattr(attribution, "available_bytes", lambda _: 0)
    assert relative_error(edges(features), alone) < 1e-4


def test_a_planted_edge_on_each_route_is_found_alone_and_with_its_sign():
    def wired(single, pair, _):
        """Channel 0 of each track drives channel 2 of one track up, and channel 3 of the other down."""
        from_single, from_pair, wire = single[..., :1].square(), pair[..., :1].square(), torch.eye(4)
        single = single + from_single * wire[2] - 0.1 * from_pair.mean(2) * wire[3]
        return single, pair + from_pair * wire[2] - 0.1 * from_single[:, None] * wire[3]

    generator = torch.Generator().manual_seed(0)
    before = [1 + torch.rand(shape, generator=generator) for shape in ((1, 5, 4), (1, 5, 5, 4))]
    states = {
        f"{track}.{block}": state[0]
        for block, both in enumerate([before, wired(*before, None)])
        for track, state in zip(TRACKS, both, strict=True)
    }
    channels = dict.fromkeys(
        map(Tap.parse, states), Dictionary(torch.eye(4), torch.zeros(4), torch.eye(4), torch.zeros(4), 4)
    )
    for source, other in (TRACKS, TRACKS[::-1]):
        features = [(Tap(source, 1), 2), (Tap(other, 1), 3)]
        edges = integrated_gradients([None, wired], channels, states, Tap(source, 0), features, midpoints(2))
        assert edges.sign().tolist() == [[1, 0, 1, 0], [-1, 0, 0, 0]]  # Channel 2 also carries straight through.
        assert float(edges[0, 0]) == pytest.approx(float(states[f"{source}.0"][..., 0].square().sum()))
