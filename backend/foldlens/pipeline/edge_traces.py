"""Trace edges into as many features as the time allows, each on short proteins where it fires."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from foldlens.circuits import attribution
from foldlens.circuits.edge_estimates import FEWEST_PROTEINS, STEPS, choose_proteins, estimate_edges
from foldlens.dictionaries.dictionary import Dictionary
from foldlens.files import write_arrays, write_text
from foldlens.models.model import FoldingModel
from foldlens.pipeline.plan import Plan
from foldlens.pipeline.state_samples import Advance
from foldlens.taps import TRUNK_TRACKS, Tap, parse_feature

_SURVEYED_TOGETHER = 8
_PROBE_TARGETS = 8
_STORED_SOURCES = 256  # For one target on one protein. The weaker sources count as zero.
_SOURCES_PER_ROUTE = 16
_TRACING_SHARE = 0.7  # The share of the time budget. Surveying, folding and ablation take the rest.


class TargetChoice(NamedTuple):
    """Which features are traced on which proteins."""

    by_protein: list[list[str]]
    """For each of the plan's traced proteins, the features to trace on it."""
    possible: int
    """How many features fire on enough proteins to be traced."""
    proteins_a_target: int


def survey_parts(plan: Plan) -> dict[int, int]:
    """The number of proteins in each part of the survey, by the index of its first protein."""
    count = len(plan.surveyed)
    return {first: min(_SURVEYED_TOGETHER, count - first) for first in range(0, count, _SURVEYED_TOGETHER)}


def survey_path(plan: Plan, first: int) -> Path:
    return plan.work / "survey" / f"{first}.npz"


def targets_path(plan: Plan) -> Path:
    return plan.work / "targets.json"


def trace_path(plan: Plan, protein: int) -> Path:
    return plan.work / "traces" / f"{protein}.npz"


def _target_taps(plan: Plan) -> list[Tap]:
    return [Tap(track, block) for _, block in plan.spans for track in TRUNK_TRACKS]


def _source_taps(plan: Plan) -> list[Tap]:
    return [Tap(track, block) for block, _ in plan.spans for track in TRUNK_TRACKS]


def survey(
    plan: Plan, model: FoldingModel, dictionaries: Mapping[Tap, Dictionary], first: int, advance: Advance
) -> None:
    """Write each feature's summed activation on the proteins of the part that starts at `first`."""
    sequences = [protein.sequence for protein in plan.surveyed[first : first + _SURVEYED_TOGETHER]]
    taps = _source_taps(plan) + _target_taps(plan)
    totals = {tap: np.zeros((len(sequences), dictionaries[tap].features), np.float32) for tap in taps}
    for index, fold in model.fold_many(sequences, plan.recycles, map(str, totals)):
        for tap, rows in totals.items():
            rows[index] = dictionaries[tap].encode(fold.states[str(tap)]).matrix(rows.shape[1]).sum(0)
        advance()
    write_arrays(survey_path(plan, first), {str(tap): rows for tap, rows in totals.items()})


def _read_survey(plan: Plan) -> dict[Tap, np.ndarray]:
    """Summed activations by tap: a row for each feature, and a column for each of `plan.surveyed`."""
    parts = defaultdict(list)
    for first in survey_parts(plan):
        with np.load(survey_path(plan, first)) as stored:
            for name, rows in stored.items():
                parts[Tap.parse(name)].append(rows)
    return {tap: np.concatenate(rows).T for tap, rows in parts.items()}


def _trace_routes(
    plan: Plan, model: FoldingModel, dictionaries: Mapping[Tap, Dictionary], protein: int, features: list[str]
) -> Iterator[tuple[Tap, list[str], torch.Tensor]]:
    """Fold one protein, and yield each source tap with the ids of its targets and their edges from it."""
    fold = model.fold(plan.traced[protein].protein.sequence, plan.recycles, plan.taps)
    codes = {tap: dictionaries[tap].encode(fold.states[str(tap)]) for tap in _target_taps(plan)}
    for first, last in plan.spans:
        names = [name for name in features if parse_feature(name)[0].block == last]
        targets = [
            attribution.Target.where_it_fires(tap, index, codes[tap]) for tap, index in map(parse_feature, names)
        ]
        if not targets:
            continue
        for track in TRUNK_TRACKS:
            source = Tap(track, first)
            path = attribution.AttributionPath(model.blocks, dictionaries, fold.states, source, targets)
            yield source, names, path.edges(attribution.gauss_legendre(STEPS[source.track]))


def _seconds_per_case(plan: Plan, model: FoldingModel, dictionaries: Mapping[Tap, Dictionary]) -> float:
    """The measured time to trace one target on a protein of median length, from both source tracks."""
    by_length = sorted(range(len(plan.traced)), key=lambda protein: len(plan.traced[protein].protein.sequence))
    names = [tap.feature(0) for tap in _target_taps(plan) for _ in range(_PROBE_TARGETS)]
    passes = _trace_routes(plan, model, dictionaries, by_length[len(by_length) // 2], names)
    next(passes)  # It folds the protein, and prepares the kernels.
    start = time.perf_counter()
    done = sum(len(edges.cpu()) for _, _, edges in passes)
    return len(TRUNK_TRACKS) * (time.perf_counter() - start) / done


def _ranked_targets(plan: Plan) -> list[tuple[Tap, int, np.ndarray]]:
    """The features that can be traced, with their activations on the traced proteins.

    Every tap's strongest feature comes first, then every tap's second, and so on.
    """
    surveyed = _read_survey(plan)
    if not surveyed:
        return []
    ranked = []
    for tap in _target_taps(plan):
        totals = surveyed[tap][:, : len(plan.traced)]
        for rank, index in enumerate(np.argsort(-totals.sum(1), kind="stable")):
            if np.count_nonzero(totals[index]) >= FEWEST_PROTEINS:
                ranked.append((rank, tap, int(index), totals[index]))
    return [(tap, index, activations) for _, tap, index, activations in sorted(ranked)]


def _choose_within_budget(plan: Plan, model: FoldingModel, dictionaries: Mapping[Tap, Dictionary]) -> TargetChoice:
    ranked = _ranked_targets(plan)
    seconds = _seconds_per_case(plan, model, dictionaries) if ranked else 1
    cases_left = int(60 * plan.options.edge_minutes * _TRACING_SHARE / seconds)
    affordable = cases_left // max(1, len(ranked))
    proteins_per_target = min(plan.options.edge_proteins, max(2 * FEWEST_PROTEINS, affordable))

    lengths = np.array([len(one.protein.sequence) for one in plan.traced])
    by_protein: list[list[str]] = [[] for _ in plan.traced]
    for tap, index, activations in ranked:
        chosen = choose_proteins(activations, lengths, proteins_per_target)
        cases_left -= len(chosen)
        if cases_left < 0:
            break
        for protein in chosen:
            by_protein[protein].append(tap.feature(index))
    return TargetChoice(by_protein, len(ranked), proteins_per_target)


def choose_targets(plan: Plan, model: FoldingModel, dictionaries: Mapping[Tap, Dictionary]) -> TargetChoice:
    """Which features to trace on which proteins. The choice depends on a timing, so it is stored for a resumed build.

    With little time, each feature is traced on fewer proteins. With less still, each tap's weakest are left out.
    """
    path = targets_path(plan)
    if not path.exists():
        write_text(path, json.dumps(_choose_within_budget(plan, model, dictionaries)))
    return TargetChoice(*json.loads(path.read_bytes()))


def trace_protein(
    plan: Plan,
    model: FoldingModel,
    dictionaries: Mapping[Tap, Dictionary],
    features: list[str],
    protein: int,
    advance: Advance,
) -> None:
    """Trace the edges into `features` on one protein, and write each target's heaviest sources to the work folder."""
    arrays: dict[str, Any] = {}
    for source, names, edges in _trace_routes(plan, model, dictionaries, protein, features) if features else ():
        heaviest = edges.abs().topk(min(_STORED_SOURCES, edges.shape[1])).indices
        arrays[f"{source} targets"] = np.array(names)
        arrays[f"{source} sources"] = heaviest.int().cpu().numpy()
        arrays[f"{source} weights"] = edges.gather(1, heaviest).cpu().numpy()
        if source.track == "pair":  # The second of a target's two source tracks, so the target is done.
            for _ in names:
                advance()
    write_arrays(trace_path(plan, protein), arrays)


def _read_traces(plan: Plan, source: Tap) -> dict[str, list[tuple[int, np.ndarray, np.ndarray]]]:
    """For each target, its traces from this source tap: the protein, the source features and their weights."""
    found = defaultdict(list)
    for protein in range(len(plan.traced)):
        with np.load(trace_path(plan, protein)) as stored:
            if f"{source} targets" in stored:
                columns = (stored[f"{source} {name}"] for name in ("targets", "sources", "weights"))
                for target, indices, weights in zip(*columns, strict=True):
                    found[str(target)].append((protein, indices, weights))
    return found


def _where_both_fire(plan: Plan, source: np.ndarray, target: np.ndarray) -> str | None:
    """The id of the surveyed atlas protein where two features fire most together, given their summed activations."""
    first = len(plan.traced)
    together = source[first:] * target[first:] / [len(protein.sequence) ** 2 for protein in plan.shown]
    return plan.shown[together.argmax()].id if together.any() else None


def estimated_edges(plan: Plan) -> list[dict[str, Any]]:
    """Each target's heaviest clear sources on each route. `cases` holds an edge's best proteins, with its weights."""
    totals = _read_survey(plan)
    rows = []
    for source in _source_taps(plan):
        for target, traces in sorted(_read_traces(plan, source).items()):
            proteins = np.array([protein for protein, _, _ in traces])
            tap, feature = parse_feature(target)
            dense = np.zeros((len(traces), plan.dictionaries[source].features))
            for row, (_, indices, values) in zip(dense, traces, strict=True):
                row[indices] = values
            weights, errors, clear = estimate_edges(dense, proteins, totals[tap][feature, : len(plan.traced)])

            heaviest = np.argsort(-np.abs(weights) * clear, kind="stable")[: min(_SOURCES_PER_ROUTE, clear.sum())]
            for index in heaviest:
                best = np.argsort(-dense[:, index] * weights[index], kind="stable")
                cases = [(int(proteins[at]), float(dense[at, index])) for at in best if dense[at, index]]
                agreeing = (plan.traced[at] for at, weight in cases if weight * weights[index] > 0)
                example = next((one.protein.id for one in agreeing if one.in_corpus), None)
                example = example or _where_both_fire(plan, totals[source][index], totals[tap][feature])
                rows.append(
                    {
                        "source": source.feature(index),
                        "target": target,
                        "weight": float(weights[index]),
                        "error": float(errors[index]),
                        "proteins": len(traces),
                        "example": example,
                        "cases": cases[:FEWEST_PROTEINS],
                    }
                )
    return rows
