"""How much of a state its dictionary keeps, how that grows with k, and what the loss does to the fold."""

from collections.abc import Mapping, Sequence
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
from foldlens.studies.findings import Finding, Findings, MissingData, PartResult, means_over_proteins
from foldlens.studies.observations import Arrays
from foldlens.studies.probes import require_groups, split
from foldlens.taps import TRUNK_TRACKS, Tap

_SWEPT_K = (16, 32, 64, 128)
_BATCH = 2048
_SPLICED_PROTEINS = 30


def explained_variance(dictionary: Dictionary, states: np.ndarray, groups: np.ndarray) -> Estimate:
    rebuilt = dictionary.decode(dictionary.encode(torch.from_numpy(states))).cpu().numpy()
    errors = np.square(rebuilt - states).sum(1)
    variances = np.square(states - states.mean(0)).sum(1)
    return bootstrap.ratio(variances - errors, variances, groups)


def _uniform_sample(cohort: Cohort, tap: Tap) -> tuple[np.ndarray, np.ndarray]:
    """The states of the residues or pairs that were drawn at random, and their homology clusters."""
    if tap.track == "pair":
        rows = cohort.pairs_of("any")
        groups = cohort.groups("ends")
    else:
        rows = cohort["even"]
        groups = cohort.groups("even")
    return cohort[f"{tap} state"][rows], groups[rows]


def _variances(context: StudyContext, cohort: Cohort) -> Findings:
    for tap, dictionary in context.analyzer.encoder.dictionaries.items():
        if dictionary.standardised:
            yield MissingData(f"The dictionary at {tap} rebuilds z-scores, not the state.")
        else:
            states, groups = _uniform_sample(cohort, tap)
            yield Finding("variance", tap, "these proteins", explained_variance(dictionary, states, groups))
        in_build = context.atlas.manifest.dictionaries[str(tap)].explained_variance
        if in_build is not None:
            yield Finding("variance", tap, "held out in the build", Estimate(in_build))


def variance(context: StudyContext) -> PartResult:
    proteins, description = context.select.from_any_input()
    return PartResult(description, _variances(context, context.cohort(proteins)))


def sweep_at(
    tap: Tap, states: np.ndarray, groups: np.ndarray, features: int, steps: int, device: str | None = None
) -> Findings:
    held = split(groups, 4) == 0
    require_groups("the sweep's held-out quarter", groups[held])
    training = torch.from_numpy(states[~held])
    epochs = max(10, steps * min(_BATCH, len(training)) / len(training))
    for k in _SWEPT_K:
        if 2 * k > states.shape[1] or k > features:
            yield MissingData(f"k = {k} is not sparse in a state {states.shape[1]} wide, with {features:,} features.")
        else:
            rate = learning_rate_for(features)
            trained = train_dictionary(training, features, k, _BATCH, epochs, learning_rate=rate, device=device)
            yield Finding("sweep", tap, f"k = {k}", explained_variance(trained, states[held], groups[held]))


def _sweeps(context: StudyContext, cohort: Cohort, taps: Sequence[Tap]) -> Findings:
    steps = context.atlas.manifest.options.min_steps
    device = str(context.analyzer.encoder.model.device)
    for tap in context.with_progress("Training", taps):
        states, groups = _uniform_sample(cohort, tap)
        yield from sweep_at(tap, states, groups, context.sizes[tap], steps, device)


def sweep(context: StudyContext) -> PartResult:
    taps = context.taps("single")
    proteins, description = context.select.from_any_input()
    return PartResult(description, _sweeps(context, context.cohort(proteins), taps))


def splice_in(encoder: Encoder, dictionaries: Mapping[Tap, Dictionary], protein: Protein) -> Arrays:
    """At each tap, two lDDTs to the plain fold: with the state replaced by its reconstruction, and by its mean."""
    _, fold, _ = encoder.encode(protein)
    found = {}
    for tap, dictionary in dictionaries.items():
        state = fold.states[str(tap)]
        replacements = dictionary.decode(dictionary.encode(state)), dictionary.mean.expand_as(state)
        folds = (encoder.model.resume(fold.sequence, tap.block, fold.states | {str(tap): one}) for one in replacements)
        found[str(tap)] = np.array([lddt(one.ca.numpy(), fold.ca.numpy()).mean() for one in folds])
    return found


def splicing(context: StudyContext) -> PartResult:
    taps = [tap for tap in context.sizes if tap.track in TRUNK_TRACKS]
    if not taps:
        raise MissingData("The atlas has no dictionary in the trunk.")
    encoder = context.analyzer.encoder
    dictionaries = {tap: encoder.dictionaries[tap] for tap in taps}
    proteins, description = context.select.from_any_input(_SPLICED_PROTEINS)
    scores = [
        context.cache.arrays(f"splice {protein.sequence}", partial(splice_in, encoder, dictionaries, protein))
        for protein in context.with_progress("Splicing", proteins)
    ]
    return PartResult(description, means_over_proteins("splice", taps, ("reconstruction", "mean alone"), scores))


PARTS = {variance: ["variance"], sweep: ["sweep"], splicing: ["splice"]}
