"""Where the circuit's weight runs, whether its edges act in the live pass, and whether biochemistry backs them."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from foldlens import bootstrap
from foldlens.circuits.biochemistry import EdgeEnd, judge_edge, read_edge_ends
from foldlens.circuits.edge_ablation import ablate, against_control
from foldlens.circuits.edge_tracks import ROUTES, route_of
from foldlens.circuits.records import Ablation
from foldlens.dictionaries.encoder import Encoder
from foldlens.proteins.sequences import Protein
from foldlens.studies.context import StudyContext
from foldlens.studies.findings import Finding, Findings, MissingData, PartResult, mean_and_range
from foldlens.studies.observations import Arrays
from foldlens.taps import parse_feature

_ABLATED_PROTEINS = 40
_CASES_PER_EDGE = 4
_STRONGEST_EDGES = 1000
_SHUFFLES = 5
_CONTROLS = {
    "matched": "matched write",
    "random": "random write",
    "matched_shift": "distogram, matched write",
    "random_shift": "distogram, random write",
}


class Edges(NamedTuple):
    sources: np.ndarray
    targets: np.ndarray
    sizes: np.ndarray
    """The weights' absolute values."""
    routes: np.ndarray

    @classmethod
    def from_rows(cls, rows: Sequence[Mapping[str, Any]]) -> "Edges":
        return cls(
            sources=np.array([row["source"] for row in rows]),
            targets=np.array([row["target"] for row in rows]),
            sizes=np.abs([row["weight"] for row in rows]),
            routes=np.array([route_of(row["source"], row["target"]) for row in rows]),
        )


def _edge_rows(context: StudyContext) -> list[dict[str, Any]]:
    rows = context.atlas.circuits.rows()
    if not rows:
        raise MissingData("It needs edges, from `foldlens trace`.")
    return rows


def _describe_edges(context: StudyContext, edges: Edges) -> str:
    reached = len(set(edges.targets))
    traced = context.atlas.manifest.circuit.targets
    return f"the atlas's {len(edges.targets):,} edges, into {reached:,} of the {traced:,} features that were traced"


def route_shares(edges: Edges) -> Findings:
    """Each route's share of the weight that enters its target track."""
    for route in ROUTES:
        into_track = np.strings.endswith(edges.routes, route.split()[-1])
        sizes = edges.sizes[into_track]
        on_route = edges.routes[into_track] == route
        yield Finding("routes", route, "", bootstrap.ratio(sizes * on_route, sizes, edges.targets[into_track]))


def routes(context: StudyContext) -> PartResult:
    edges = Edges.from_rows(_edge_rows(context))
    return PartResult(_describe_edges(context, edges), route_shares(edges), uses_proteins=False)


def ablation_ratios(cases: Sequence[tuple[str, str, Ablation]]) -> Findings:
    for route in ROUTES:
        on_route = [(target, case) for source, target, case in cases if route_of(source, target) == route]
        targets = [target for target, _ in on_route]
        ablations = [case for _, case in on_route]
        for control, series in _CONTROLS.items():
            if comparison := against_control(targets, ablations, control):
                yield Finding("ablation", route, series, comparison[0])
                if not control.endswith("shift"):
                    yield Finding("ablation_wins", route, series, comparison[1])


def _ablate_on(encoder: Encoder, protein: Protein, edges: Sequence[tuple[str, str]]) -> Arrays:
    _, fold, codes = encoder.encode(protein)
    found = {edge: ablate(encoder.model, encoder.dictionaries, fold, codes, *edge) for edge in edges}
    return {" ".join(edge): np.array(case.model_dump_json()) for edge, case in found.items() if case}


def _edges_due(case_counts: Mapping[tuple[str, str], int], step: int, steps: int) -> list[tuple[str, str]]:
    """Each edge's cases are spread evenly through the proteins, and different edges start at different proteins."""
    return [
        edge
        for offset, (edge, count) in enumerate(sorted(case_counts.items()))
        if count < _CASES_PER_EDGE and count * steps + offset % steps <= step * _CASES_PER_EDGE
    ]


def ablation(context: StudyContext) -> PartResult:
    case_counts = {(row["source"], row["target"]): 0 for row in _edge_rows(context) if row["effect"] is not None}
    proteins, description = context.select.from_any_input(_ABLATED_PROTEINS)
    cases = []
    for step, protein in enumerate(context.with_progress("Ablating", proteins)):
        due = _edges_due(case_counts, step, len(proteins))
        compute = partial(_ablate_on, context.analyzer.encoder, protein, due)
        for edge, case in context.cache.arrays(f"ablate {protein.sequence} {due}", compute).items():
            source, target = edge.split()
            case_counts[source, target] += 1
            cases.append((source, target, Ablation.model_validate_json(str(case))))
    return PartResult(f"{len(cases):,} cases of {len(case_counts):,} edges, on {description}", ablation_ratios(cases))


def support_rates(edges: Edges, ends: Mapping[str, EdgeEnd]) -> Findings:
    """How often biochemistry supports a route's strongest edges, and the same edges with their targets shuffled."""
    verdict = cache(lambda source, target: judge_edge(ends[source], ends[target])[0])
    random = np.random.default_rng(0)

    def supported_and_judged(sources: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        verdicts = np.array(list(map(verdict, sources, targets)))
        return verdicts == "supported", verdicts != "no claim"

    for route in np.unique(edges.routes):
        rows = np.flatnonzero(edges.routes == route)
        rows = rows[np.argsort(-edges.sizes[rows], kind="stable")[:_STRONGEST_EDGES]]
        blocks = np.array([parse_feature(target)[0].block for target in edges.targets[rows]])
        rows = rows[np.argsort(blocks)]
        sources = edges.sources[rows]
        targets = edges.targets[rows]
        yield Finding("biochemistry", route, "edges", bootstrap.ratio(*supported_and_judged(sources, targets), targets))

        rates = []
        for _ in range(_SHUFFLES):
            within_blocks = np.lexsort([random.random(len(rows)), np.sort(blocks)])
            supported, judged = supported_and_judged(sources, targets[within_blocks])
            if judged.any():
                rates.append(supported.sum() / judged.sum())
        if rates:
            yield Finding("biochemistry", route, "shuffled edges", mean_and_range(rates))


def biochemistry(context: StudyContext) -> PartResult:
    edges = Edges.from_rows(_edge_rows(context))
    findings = support_rates(edges, read_edge_ends(context.atlas.folder))
    return PartResult(_describe_edges(context, edges), findings, uses_proteins=False)


PARTS = {routes: ["routes"], ablation: ["ablation", "ablation_wins"], biochemistry: ["biochemistry"]}
