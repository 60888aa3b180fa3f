"""The atlas's estimate of edges beside an exact run, and beside Captum on `transformers`' blocks.

It takes about a quarter of an hour: `python -m benchmarks.attribution TARGETS PROTEINS` runs a smaller one.
"""

import sys
import time
from functools import partial

import numpy as np
import torch
from captum.attr import IntegratedGradients
from torch.utils.checkpoint import checkpoint
from transformers.models.esm.configuration_esm import TrunkConfig
from transformers.models.esm.modeling_esmfold import EsmFoldTriangularSelfAttentionBlock

import foldlens
from benchmarks.timing import AUTO, best_seconds, best_seconds_of, header, row
from benchmarks.trunk import our_block, states, their_block
from foldlens.circuits.attribution import AttributionPath, Target, gauss_legendre, midpoints
from foldlens.circuits.edge_estimates import FEWEST_PROTEINS, STEPS, choose_proteins, estimate_edges
from foldlens.models.trunk import State, run_blocks
from foldlens.proteins.sequences import Protein
from foldlens.taps import TRUNK_TRACKS, Tap

SOURCE_BLOCK = 2
TARGET_BLOCK = 4
EXACT_STEPS = 16
STRONGEST = 100
LENGTH = 40


def captum_seconds(encoder, encoded, source, target) -> tuple[float, float]:
    """Captum's time for one target: by the paper's recipe, and at its best settings. The weights do not matter."""
    widths = encoder.model.widths
    real = encoded.fold.states
    config = TrunkConfig(
        sequence_state_dim=widths.single,
        pairwise_state_dim=widths.pair,
        sequence_head_width=widths.single_head,
        pairwise_head_width=widths.pair_head,
    )
    block = EsmFoldTriangularSelfAttentionBlock(config).eval().requires_grad_(False).to(encoder.model.device)

    code = encoded.codes[source]
    decoder = encoder.dictionaries[source].W_dec
    dense = code.values.new_zeros(*code.values.shape[:-1], len(decoder)).scatter_(-1, *code)[None]

    def function(run, codes):
        tracks = {
            track: real[f"{track}.{SOURCE_BLOCK}"][None].repeat_interleave(len(codes), 0) for track in TRUNK_TRACKS
        }
        tracks[source.track] = tracks[source.track] + (codes - dense) @ decoder
        for _ in range(TARGET_BLOCK - SOURCE_BLOCK):
            tracks = dict(zip(TRUNK_TRACKS, run(*tracks.values()), strict=True))
        reader = encoder.dictionaries[target.tap].encoder[target.feature]
        return tracks[target.tap.track][:, target.sites].sum(1) @ reader

    def attribute(run, batch):
        return partial(
            IntegratedGradients(partial(function, run)).attribute, dense, n_steps=EXACT_STEPS, internal_batch_size=batch
        )

    works = {batch: attribute(block, batch) for batch in (1, 4, 16)}
    times = best_seconds(works | {"paper": attribute(partial(checkpoint, block, use_reentrant=False), 1)}, 2)
    return times["paper"], min(times.values())


def compare(encoder, proteins, source, tap, count) -> None:
    size = encoder.dictionaries[tap].features
    totals = np.stack([one.codes[tap].matrix(size).sum(0) for one in proteins]).T
    features = np.random.default_rng(0).permutation(np.flatnonzero((totals > 0).sum(1) >= FEWEST_PROTEINS))[:count]

    def trace(chosen, points):
        start = time.perf_counter()
        found = {feature: [] for feature in features}
        for number, one in enumerate(proteins):
            if here := [feature for feature in features if number in chosen[feature]]:
                targets = [Target.where_it_fires(tap, feature, one.codes[tap]) for feature in here]
                path = AttributionPath(encoder.model.blocks, encoder.dictionaries, one.fold.states, source, targets)
                for feature, edges in zip(here, path.edges(points).cpu().numpy(), strict=True):
                    found[feature].append(edges)
        estimates = [estimate_edges(np.stack(found[one]), chosen[one], totals[one]) for one in features]
        return estimates, time.perf_counter() - start

    everywhere = {feature: np.flatnonzero(totals[feature]) for feature in features}
    exact, exact_seconds = trace(everywhere, midpoints(EXACT_STEPS))
    some = {feature: choose_proteins(totals[feature], np.full(len(proteins), LENGTH), 16) for feature in features}
    quick, quick_seconds = trace(some, gauss_legendre(STEPS[source.track]))

    rankings = (
        [one.weights for one in exact],
        [one.weights * one.clear for one in quick],
        [one.weights for one in quick],
    )
    best, *found = (set(np.argsort(-np.abs(weights), axis=None)[:STRONGEST]) for weights in rankings)

    cases = [(number, feature) for feature in features for number in everywhere[feature]]
    number, feature = cases[0]
    typical = Target.where_it_fires(tap, feature, proteins[number].codes[tap])
    paper, tuned = (len(cases) * seconds for seconds in captum_seconds(encoder, proteins[number], source, typical))
    row(
        f"{source.track} to {tap.track}",
        *(f"{len(best & some) / STRONGEST:.0%}" for some in found),
        *(f"{seconds:.1f}" for seconds in (quick_seconds, exact_seconds, paper, tuned)),
        f"{paper / quick_seconds:.0f}x",
        f"{tuned / exact_seconds:.1f}x",
    )


def time_wide_pass(length: int = 48, span: int = 12, rounds: int = 3) -> None:
    """At ESMFold's widths, on random weights: one target's backward pass over a span of its blocks."""
    block = our_block(their_block(), AUTO)
    single, pair = states(length)
    pair = pair.requires_grad_()
    reached = run_blocks([block] * span, State(single, pair), range(span))[0].pair
    backward = partial(torch.autograd.grad, reached[0, 0, 1].sum(), pair, retain_graph=True)
    seconds = best_seconds_of(backward, rounds)
    print(f"\nAt ESMFold's widths, {AUTO}: {seconds:.2f} s a backward pass, over {span} blocks of {length} residues.")


if __name__ == "__main__":
    targets, count = map(int, sys.argv[1:] or (64, 24))
    atlas = foldlens.open_atlas(precision="float32")
    encoder = atlas.analyzer.encoder
    long_enough = [one for one in atlas.stores.proteins.sequences() if len(one[1]) >= LENGTH]
    shortest = sorted(long_enough, key=lambda one: len(one[1]))[:count]
    encoded = [encoder.encode(Protein(name, sequence[-LENGTH:])) for name, sequence in shortest]
    print(
        f"Blocks {SOURCE_BLOCK} to {TARGET_BLOCK}, fp32. "
        "Captum's times are scaled up from one case, since all have one length.\n"
    )
    header(
        "route",
        "strongest edges found",
        "before the test for noise",
        "estimate (s)",
        "exact",
        "the paper's recipe",
        "Captum at its best",
        "estimate against the paper's",
        "exact against Captum",
    )
    for source_track in TRUNK_TRACKS:
        for track in TRUNK_TRACKS:
            compare(encoder, encoded, Tap(source_track, SOURCE_BLOCK), Tap(track, TARGET_BLOCK), targets // 2)
    time_wide_pass()
