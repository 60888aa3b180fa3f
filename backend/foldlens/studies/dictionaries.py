"""How much of a state its dictionary keeps, how that grows with k, and what the loss does to the fold."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import torch

from foldlens import bootstrap
from foldlens.bootstrap import Estimate
from foldlens.dictionaries.dictionary import Dictionary
from foldlens.dictionaries.encoder import Encoder
from foldlens.dictionaries.training import learning_rate_for, train_dictionary
from foldlens.proteins.geometry import lddt
from foldlens.proteins.sequences import Protein
from foldlens.studies.cohort import Cohort
from foldlens.studies.context import StudyContext
from foldlens.studies.findings import Finding, Findings, Lacking
from foldlens.studies.observations import Arrays
from foldlens.studies.probes import require_groups, split
from foldlens.taps import TRUNK_TRACKS, Tap

_SWEEP = (16, 32, 64, 128)
_BATCH = 2048
_SPLICED_PROTEINS = 30


def explained_variance(dictionary: Dictionary, states: np.ndarray, groups: np.ndarray) -> Estimate:
    errors = np.square(dictionary.decode(dictionary.encode(torch.from_numpy(states))).cpu().numpy() - states).sum(1)
    variances = np.square(states - states.mean(0)).sum(1)
    return bootstrap.ratio(variances - errors, variances, groups)


def _even_sample(cohort: Cohort, tap: Tap) -> tuple[np.ndarray, np.ndarray]:
    rows, name = (cohort.pairs_of("any"), "ends") if tap.track == "pair" else (cohort["even"], "even")
    return cohort[f"{tap} state"][rows], cohort.groups(name)[rows]


def variance(context: StudyContext) -> Findings:
    cohort = context.observed(context.any_proteins())
    for tap, dictionary in context.analyzer.encoder.dictionaries.items():
        if dictionary.standardised:
            yield Lacking(f"The dictionary at {tap} rebuilds z-scores, not the state.")
        else:
            yield Finding("variance", tap, "these proteins", explained_variance(dictionary, *_even_sample(cohort, tap)))
        if (held := context.atlas.manifest.dictionaries[str(tap)].explained_variance) is not None:
            yield Finding("variance", tap, "held out in the build", Estimate(held))


def sweep_at(
    tap: Tap, states: np.ndarray, groups: np.ndarray, features: int, steps: int, device: str | None = None
) -> Findings:
    held = split(groups, 4) == 0
    require_groups("the sweep's held-out quarter", groups[held])
    training = torch.from_numpy(states[~held])
    epochs = max(10, steps * min(_BATCH, len(training)) / len(training))
    for k in _SWEEP:
        if 2 * k > states.shape[1] or k > features:
            yield Lacking(f"k = {k} is not sparse in a state {states.shape[1]} wide, with {features:,} features.")
        else:
            rate = learning_rate_for(features)
            trained = train_dictionary(training, features, k, _BATCH, epochs, learning_rate=rate, device=device)
            yield Finding("sweep", tap, f"k = {k}", explained_variance(trained, states[held], groups[held]))


def sweep(context: StudyContext) -> Findings:
    taps = context.taps("single")
    cohort = context.observed(context.any_proteins())
    steps = context.atlas.manifest.options.min_steps
    device = str(context.analyzer.encoder.model.device)
    for tap in context.each("Training", taps):
        yield from sweep_at(tap, *_even_sample(cohort, tap), context.sizes[tap], steps, device)


def splice_in(encoder: Encoder, dictionaries: Mapping[Tap, Dictionary], protein: Protein) -> Arrays:
    """By tap: the lDDT, to the plain fold, of a fold with the reconstruction and of one with the mean alone."""
    _, fold, _ = encoder.encode(protein)
    found = {}
    for tap, dictionary in dictionaries.items():
        state = fold.states[str(tap)]
        stand_ins = dictionary.decode(dictionary.encode(state)), dictionary.mean.expand_as(state)
        folds = (encoder.model.resume(fold.sequence, tap.block, fold.states | {str(tap): one}) for one in stand_ins)
        found[str(tap)] = np.array([lddt(one.ca.numpy(), fold.ca.numpy()).mean() for one in folds])
    return found


def splicing(context: StudyContext) -> Findings:
    if not (taps := [tap for tap in context.sizes if tap.track in TRUNK_TRACKS]):
        raise Lacking("The atlas has no dictionary in the trunk.")
    encoder = context.analyzer.encoder
    dictionaries = {tap: encoder.dictionaries[tap] for tap in taps}
    scores = [
        context.kept(f"splice {protein.sequence}", partial(splice_in, encoder, dictionaries, protein))
        for protein in context.each("Splicing", context.any_proteins(_SPLICED_PROTEINS))
    ]
    for tap in taps:
        columns = np.stack([one[str(tap)] for one in scores]).T
        for series, column in zip(("reconstruction", "mean alone"), columns, strict=True):
            yield Finding("splice", tap, series, bootstrap.mean(column, np.arange(len(column))))


PARTS = {variance: ["variance"], sweep: ["sweep"], splicing: ["splice"]}
