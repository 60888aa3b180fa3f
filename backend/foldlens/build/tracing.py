"""Trace edges into as many features as the time allows, each on short proteins where it fires."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from foldlens.build.plan import Plan
from foldlens.build.sampling import Advance
from foldlens.circuits import attribution
from foldlens.circuits.estimates import FEWEST_PROTEINS, STEPS, choose_proteins, estimate_edges
from foldlens.dictionaries.dictionary import Dictionary
from foldlens.files import write_arrays, write_text
from foldlens.models.model import FoldingModel
from foldlens.results.taps import TRUNK_TRACKS, Tap, parse_feature

_SURVEYED_TOGETHER = 8
_PROBE_TARGETS = 8
_STORED_SOURCES = 256  # Of one target on one protein; the others count as zero.
_SOURCES_A_ROUTE = 16
_TRACING_SHARE = 0.7  # Of the budget. Surveying, folding and ablation take the rest.


class Choice(NamedTuple):
    by_protein: list[list[str]]
    """For each of the plan's traced proteins, the features to trace on it."""
    possible: int
    proteins_a_target: int


def survey_parts(plan: Plan) -> dict[int, int]:
    """How many proteins each part of the survey has, by its first."""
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
    """Each feature's summed activation on some of the proteins."""
    sequences = [protein.sequence for protein in plan.surveyed[first : first + _SURVEYED_TOGETHER]]
    taps = _source_taps(plan) + _target_taps(plan)
    totals = {tap: np.zeros((len(sequences), dictionaries[tap].features), np.float32) for tap in taps}
    for index, fold in model.fold_many(sequences, plan.recycles, map(str, totals)):
        for tap, rows in totals.items():
            rows[index] = dictionaries[tap].encode(fold.states[str(tap)]).matrix(rows.shape[1]).sum(0)
        advance()
    write_arrays(survey_path(plan, first), {str(tap): rows for tap, rows in totals.items()})


def _surveyed(plan: Plan) -> dict[Tap, np.ndarray]:
    """A row for each feature, and a column for each of `plan.surveyed`."""
    parts = defaultdict(list)
    for first in survey_parts(plan):
        with np.load(survey_path(plan, first)) as stored:
            for name, rows in stored.items():
                parts[Tap.parse(name)].append(rows)
    return {tap: np.concatenate(rows).T for tap, rows in parts.items()}


def _edges_on(
    plan: Plan, model: FoldingModel, dictionaries: Mapping[Tap, Dictionary], protein: int, features: list[str]
) -> Iterator[tuple[Tap, list[str], torch.Tensor]]:
    fold = model.fold(plan.traced[protein].protein.sequence, plan.recycles, plan.taps)
    codes = {tap: dictionaries[tap].encode(fold.states[str(tap)]) for tap in _target_taps(plan)}
    for first, last in plan.spans:
        names = [name for name in features if parse_feature(name)[0].block == last]
        targets = [
            attribution.Target.where_it_fires(tap, index, codes[tap]) for tap, index in map(parse_feature, names)
        ]
        for source in (Tap(track, first) for track in TRUNK_TRACKS if targets):
            path = attribution.Path(model.blocks, dictionaries, fold.states, source, targets)
            yield source, names, path.edges(attribution.gauss_legendre(STEPS[source.track]))


def _seconds_a_case(plan: Plan, model: FoldingModel, dictionaries: Mapping[Tap, Dictionary]) -> float:
    """Of one target on one typical protein, from both its sources."""
    by_length = sorted(range(len(plan.traced)), key=lambda protein: len(plan.traced[protein].protein.sequence))
    names = [tap.feature(0) for tap in _target_taps(plan) for _ in range(_PROBE_TARGETS)]
    passes = _edges_on(plan, model, dictionaries, by_length[len(by_length) // 2], names)
    next(passes)  # It folds the protein, and prepares the kernels.
    start = time.perf_counter()
    done = sum(len(edges.cpu()) for _, _, edges in passes)
    return len(TRUNK_TRACKS) * (time.perf_counter() - start) / done


def choose_targets(plan: Plan, model: FoldingModel, dictionaries: Mapping[Tap, Dictionary]) -> Choice:
    """A short budget first gives each target fewer proteins, and then leaves out each tap's weakest features."""
    path = targets_path(plan)
    if not path.exists():
        surveyed = _surveyed(plan)
        lengths = np.array([len(one.protein.sequence) for one in plan.traced])
        ranked = sorted(
            (rank, tap, int(index), totals[index])
            for tap, totals in ((tap, surveyed[tap][:, : len(lengths)]) for tap in _target_taps(plan) if surveyed)
            for rank, index in enumerate(np.argsort(-totals.sum(1), kind="stable"))
            if np.count_nonzero(totals[index]) >= FEWEST_PROTEINS
        )
        seconds = _seconds_a_case(plan, model, dictionaries) if ranked else 1
        cases = int(60 * plan.options.edge_minutes * _TRACING_SHARE / seconds)
        most = plan.options.edge_proteins
        each = min(most, max(2 * FEWEST_PROTEINS, cases // max(1, len(ranked))))
        by_protein: list[list[str]] = [[] for _ in plan.traced]
        for _, tap, index, totals in ranked:
            chosen = choose_proteins(totals, lengths, each)
            if (cases := cases - len(chosen)) < 0:
                break
            for protein in chosen:
                by_protein[protein].append(tap.feature(index))
        write_text(path, json.dumps(Choice(by_protein, len(ranked), each)))
    return Choice(*json.loads(path.read_bytes()))


def trace_protein(
    plan: Plan,
    model: FoldingModel,
    dictionaries: Mapping[Tap, Dictionary],
    features: list[str],
    protein: int,
    advance: Advance,
) -> None:
    arrays: dict[str, Any] = {}
    for source, names, edges in _edges_on(plan, model, dictionaries, protein, features) if features else ():
        heaviest = edges.abs().topk(min(_STORED_SOURCES, edges.shape[1])).indices
        arrays[f"{source} targets"] = np.array(names)
        arrays[f"{source} sources"] = heaviest.int().cpu().numpy()
        arrays[f"{source} weights"] = edges.gather(1, heaviest).cpu().numpy()
        for _ in names if source.track == "pair" else ():
            advance()
    write_arrays(trace_path(plan, protein), arrays)


def _traces_from(plan: Plan, source: Tap) -> dict[str, list[tuple[int, np.ndarray, np.ndarray]]]:
    found = defaultdict(list)
    for protein in range(len(plan.traced)):
        with np.load(trace_path(plan, protein)) as stored:
            if f"{source} targets" in stored:
                columns = (stored[f"{source} {name}"] for name in ("targets", "sources", "weights"))
                for target, indices, weights in zip(*columns, strict=True):
                    found[str(target)].append((protein, indices, weights))
    return found


def _where_both_fire(plan: Plan, source: np.ndarray, target: np.ndarray) -> str | None:
    """Of the atlas's surveyed proteins, by two features' summed activations."""
    first = len(plan.traced)
    together = source[first:] * target[first:] / [len(protein.sequence) ** 2 for protein in plan.shown]
    return plan.shown[together.argmax()].id if together.any() else None


def estimated_edges(plan: Plan) -> list[dict[str, Any]]:
    """Each target's heaviest clear sources on each route. `cases` holds an edge's best proteins, with its weights."""
    totals = _surveyed(plan)
    rows = []
    for source in _source_taps(plan):
        for target, traces in sorted(_traces_from(plan, source).items()):
            proteins = np.array([trace[0] for trace in traces])
            (tap, feature) = parse_feature(target)
            dense = np.zeros((len(traces), plan.dictionaries[source].features))
            for row, (_, indices, values) in zip(dense, traces, strict=True):
                row[indices] = values
            weights, errors, clear = estimate_edges(dense, proteins, totals[tap][feature, : len(plan.traced)])
            for index in np.argsort(-np.abs(weights) * clear, kind="stable")[: min(_SOURCES_A_ROUTE, clear.sum())]:
                best = np.argsort(-dense[:, index] * weights[index], kind="stable")
                cases = [(int(proteins[at]), float(dense[at, index])) for at in best if dense[at, index]]
                own = (plan.traced[at] for at, weight in cases if weight * weights[index] > 0)
                rows.append(
                    {
                        "source": source.feature(index),
                        "target": target,
                        "weight": float(weights[index]),
                        "error": float(errors[index]),
                        "proteins": len(traces),
                        "example": next((one.protein.id for one in own if one.in_corpus), None)
                        or _where_both_fire(plan, totals[source][index], totals[tap][feature]),
                        "cases": cases[:FEWEST_PROTEINS],
                    }
                )
    return rows
