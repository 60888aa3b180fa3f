"""Where the circuit's weight runs, whether its edges act in the live pass, and whether biochemistry backs them."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, get_args

import numpy as np

from foldlens import bootstrap
from foldlens.circuits.ablation import ablate, against_control
from foldlens.circuits.biochemistry import EdgeEnd, judge_edge, read_edge_ends
from foldlens.circuits.records import Ablation, Route
from foldlens.dictionaries.encoder import Encoder
from foldlens.proteins.sequences import Protein
from foldlens.studies.context import StudyContext
from foldlens.studies.findings import Finding, Findings, Lacking, spread
from foldlens.studies.observations import Arrays
from foldlens.taps import parse_feature

_ABLATED_PROTEINS = 40
_CASES_AN_EDGE = 4
_STRONGEST = 1000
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
    def of(cls, rows: Sequence[Mapping[str, Any]]) -> "Edges":
        sources, targets, weights = (np.array([row[name] for row in rows]) for name in ("source", "target", "weight"))
        routes = [route_of(row["source"], row["target"]) for row in rows]
        return cls(sources, targets, np.abs(weights), np.array(routes))


def route_of(source: str, target: str) -> str:
    return f"{source.partition('.')[0]} to {target.partition('.')[0]}"


def _edge_rows(context: StudyContext) -> list[dict[str, Any]]:
    if not (rows := context.atlas.circuits.rows()):
        raise Lacking("It needs edges, from `foldlens trace`.")
    reached = len({row["target"] for row in rows})
    traced = context.atlas.manifest.circuit.targets
    context.data = f"the atlas's {len(rows):,} edges, into {reached:,} of the {traced:,} features that were traced"
    return rows


def route_shares(edges: Edges) -> Findings:
    for route in get_args(Route):
        into = np.strings.endswith(edges.routes, route.split()[-1])
        sizes = edges.sizes[into]
        yield Finding(
            "routes", route, "", bootstrap.ratio(sizes * (edges.routes[into] == route), sizes, edges.targets[into])
        )


def routes(context: StudyContext) -> Findings:
    yield from route_shares(Edges.of(_edge_rows(context)))


def ablation_ratios(cases: Sequence[tuple[str, str, Ablation]]) -> Findings:
    for route in get_args(Route):
        own = [(target, case) for source, target, case in cases if route_of(source, target) == route]
        for control, series in _CONTROLS.items():
            if found := against_control([target for target, _ in own], [case for _, case in own], control):
                yield Finding("ablation", route, series, found[0])
                if not control.endswith("shift"):
                    yield Finding("ablation_wins", route, series, found[1])


def _ablate_on(encoder: Encoder, protein: Protein, edges: Sequence[tuple[str, str]]) -> Arrays:
    _, fold, codes = encoder.encode(protein)
    found = {edge: ablate(encoder.model, encoder.dictionaries, fold, codes, *edge) for edge in edges}
    return {" ".join(edge): np.array(case.model_dump_json()) for edge, case in found.items() if case}


def ablation(context: StudyContext) -> Findings:
    tested = {(row["source"], row["target"]): 0 for row in _edge_rows(context) if row["effect"] is not None}
    cases = []
    proteins = context.any_proteins(_ABLATED_PROTEINS)
    for place, protein in enumerate(context.each("Ablating", proteins)):
        # An edge is due another case at even steps through the proteins, each edge starting at its own.
        due = [
            edge
            for start, (edge, done) in enumerate(sorted(tested.items()))
            if done * len(proteins) + start % len(proteins) <= place * _CASES_AN_EDGE and done < _CASES_AN_EDGE
        ]
        found = context.kept(
            f"ablate {protein.sequence} {due}", partial(_ablate_on, context.analyzer.encoder, protein, due)
        )
        for name, case in found.items():
            source, target = name.split()
            tested[source, target] += 1
            cases.append((source, target, Ablation.model_validate_json(str(case))))
    context.data = f"{len(cases):,} cases of {len(tested):,} edges, on {context.data}"
    yield from ablation_ratios(cases)


def support(edges: Edges, ends: Mapping[str, EdgeEnd]) -> Findings:
    verdict = cache(lambda source, target: judge_edge(ends[source], ends[target])[0])
    random = np.random.default_rng(0)

    def counted(rows: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        verdicts = np.array(list(map(verdict, edges.sources[rows], targets)))
        return verdicts == "supported", verdicts != "no claim"

    for route in np.unique(edges.routes):
        own = np.flatnonzero(edges.routes == route)
        rows = own[np.argsort(-edges.sizes[own], kind="stable")[:_STRONGEST]]
        rows = rows[np.argsort(blocks := np.array([parse_feature(one)[0].block for one in edges.targets[rows]]))]
        targets = edges.targets[rows]
        rates = []
        yield Finding("biochemistry", route, "edges", bootstrap.ratio(*counted(rows, targets), targets))
        for _ in range(_SHUFFLES):
            supported, claimed = counted(rows, targets[np.lexsort([random.random(len(rows)), np.sort(blocks)])])
            rates += [supported.sum() / claimed.sum()] if claimed.any() else []
        if rates:
            yield Finding("biochemistry", route, "shuffled edges", spread(rates))


def biochemistry(context: StudyContext) -> Findings:
    yield from support(Edges.of(_edge_rows(context)), read_edge_ends(context.atlas.folder))


PARTS = {routes: ["routes"], ablation: ["ablation", "ablation_wins"], biochemistry: ["biochemistry"]}
