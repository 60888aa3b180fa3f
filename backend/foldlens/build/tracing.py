"""Trace edges into each tap's strongest features, on the short proteins where they are strongest."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from foldlens.atlas import layout
from foldlens.build.plan import Plan
from foldlens.build.sampling import Advance
from foldlens.circuits.attribution import integrated_gradients
from foldlens.dictionaries.dictionary import Dictionary
from foldlens.dictionaries.firing import Firing
from foldlens.files import atomic, write_text
from foldlens.models.model import FoldingModel
from foldlens.results.taps import TRUNK_TRACKS, Tap

PROTEINS_PER_TARGET = 2
_SOURCES_PER_ROUTE = 8

Targets = list[list[tuple[str, int]]]
"""For each traced protein, the taps and indices of the features to trace on it."""


def trace_path(plan: Plan, protein: int) -> Path:
    return plan.work / "edges" / f"{protein}.npz"


def choose_targets(plan: Plan, model: FoldingModel, dictionaries: Mapping[Tap, Dictionary]) -> Targets:
    path = plan.work / "targets.json"
    if not path.exists():
        taps = [Tap(track, block) for _, block in plan.spans for track in TRUNK_TRACKS]
        peaks = {tap: np.zeros((len(plan.traced), dictionaries[tap].features)) for tap in taps}
        sequences = [protein.sequence for protein in plan.traced] if taps else []
        for index, fold in model.fold_many(sequences, plan.recycles, map(str, taps)):
            for tap in taps:
                peaks[tap][index] = Firing(
                    dictionaries[tap].encode(fold.states[str(tap)]), dictionaries[tap].features
                ).peaks
        chosen: Targets = [[] for _ in plan.traced]
        for tap, by_protein in peaks.items():
            best = np.argsort(-by_protein, axis=0, kind="stable")[:PROTEINS_PER_TARGET]
            strength = np.take_along_axis(by_protein, best, axis=0).sum(0)
            for feature in np.argsort(-strength, kind="stable")[: max(0, plan.options.edge_targets)]:
                for protein in best[:, feature][by_protein[best[:, feature], feature] > 0]:
                    chosen[protein].append((str(tap), int(feature)))
        write_text(path, json.dumps(chosen))
    targets: Targets = json.loads(path.read_bytes())
    return targets


def trace_protein(
    plan: Plan,
    model: FoldingModel,
    dictionaries: Mapping[Tap, Dictionary],
    targets: Targets,
    protein: int,
    advance: Advance,
) -> None:
    edges = {}
    fold = model.fold(plan.traced[protein].sequence, plan.recycles, plan.taps)
    for first, last in plan.spans:
        reached = [(tap, index) for name, index in targets[protein] if (tap := Tap.parse(name)).block == last]
        for source in (Tap(track, first) for track in TRUNK_TRACKS if reached):
            weights = integrated_gradients(
                model.blocks, dictionaries, fold.states, source, reached, plan.options.edge_steps
            )
            for (tap, index), row in zip(reached, weights.cpu().numpy(), strict=True):
                edges[f"{source} {tap.feature(index)}"] = row
        for _ in reached:
            advance()
    with atomic(trace_path(plan, protein)) as partial, partial.open("wb") as file:
        np.savez_compressed(file, **edges)


def merge_edges(plan: Plan) -> None:
    """Average over proteins, and keep each target's heaviest sources on each route."""
    found: dict[str, list[np.ndarray]] = {}
    for path in (trace_path(plan, protein) for protein in range(len(plan.traced))):
        with np.load(path) as stored:
            for route in stored:
                found.setdefault(route, []).append(stored[route])
    # Rounding can make a feature fire faintly here and not in the indexing pass; the atlas has no page for such a one.
    live = set(pq.read_table(plan.folder / layout.FEATURES, columns=["id"])["id"].to_pylist())
    rows = []
    for route, by_protein in sorted(found.items()):
        source, target = route.split()
        weights = np.mean(by_protein, axis=0)
        for index in np.argsort(-np.abs(weights), kind="stable")[:_SOURCES_PER_ROUTE]:
            if weights[index] and {target, feature := Tap.parse(source).feature(index)} <= live:
                rows.append(
                    {"source": feature, "target": target, "weight": weights[index], "proteins": len(by_protein)}
                )
    layout.write_table(plan.folder / layout.EDGES, pa.Table.from_pylist(rows, layout.EDGE_SCHEMA))
