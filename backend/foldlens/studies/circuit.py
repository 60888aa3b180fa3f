"""Where the circuit's weight runs, whether its edges act in the live pass, and whether biochemistry backs them."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, get_args

import numpy as np

from foldlens import bootstrap
from foldlens.annotation.annotator import Annotator
from foldlens.circuits.ablation import ablate, against_control
from foldlens.circuits.biochemistry import End, judge, read_ends
from foldlens.proteins.sequences import Protein
from foldlens.results.circuit import Ablation, Route
from foldlens.results.taps import parse_feature
from foldlens.studies.bench import Bench
from foldlens.studies.findings import Finding, Findings, Lacking, spread
from foldlens.studies.observing import Arrays

_ABLATED_PROTEINS, _CASES_AN_EDGE = 40, 4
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


def _edge_rows(bench: Bench) -> list[dict[str, Any]]:
    if not (rows := bench.atlas.edge_rows()):
        raise Lacking("It needs edges, from `foldlens trace`.")
    reached = len({row["target"] for row in rows})
    traced = bench.atlas.manifest.circuit.targets
    bench.data = f"the atlas's {len(rows):,} edges, into {reached:,} of the {traced:,} features that were traced"
    return rows


def route_shares(edges: Edges) -> Findings:
    for route in get_args(Route):
        into = np.strings.endswith(edges.routes, route.split()[-1])
        sizes = edges.sizes[into]
        yield Finding(
            "routes", route, "", bootstrap.ratio(sizes * (edges.routes[into] == route), sizes, edges.targets[into])
        )


def routes(bench: Bench) -> Findings:
    yield from route_shares(Edges.of(_edge_rows(bench)))


def ablation_ratios(cases: Sequence[tuple[str, str, Ablation]]) -> Findings:
    for route in get_args(Route):
        own = [(target, case) for source, target, case in cases if route_of(source, target) == route]
        for control, series in _CONTROLS.items():
            if found := against_control([target for target, _ in own], [case for _, case in own], control):
                yield Finding("ablation", route, series, found[0])
                if not control.endswith("shift"):
                    yield Finding("ablation_wins", route, series, found[1])


def _ablate_on(annotator: Annotator, protein: Protein, edges: Sequence[tuple[str, str]]) -> Arrays:
    _, fold, codes = annotator.encode(protein)
    found = {edge: ablate(annotator.model, annotator.dictionaries, fold, codes, *edge) for edge in edges}
    return {" ".join(edge): np.array(case.model_dump_json()) for edge, case in found.items() if case}


def ablation(bench: Bench) -> Findings:
    tested = {(row["source"], row["target"]): 0 for row in _edge_rows(bench) if row["effect"] is not None}
    cases, proteins = [], bench.any_proteins(_ABLATED_PROTEINS)
    for place, protein in enumerate(bench.each("Ablating", proteins)):
        # An edge is due another case at even steps through the proteins, each edge starting at its own.
        due = [
            edge
            for start, (edge, done) in enumerate(sorted(tested.items()))
            if done * len(proteins) + start % len(proteins) <= place * _CASES_AN_EDGE and done < _CASES_AN_EDGE
        ]
        found = bench.kept(f"ablate {protein.sequence} {due}", partial(_ablate_on, bench.atlas.annotator, protein, due))
        for name, case in found.items():
            source, target = name.split()
            tested[source, target] += 1
            cases.append((source, target, Ablation.model_validate_json(str(case))))
    bench.data = f"{len(cases):,} cases of {len(tested):,} edges, on {bench.data}"
    yield from ablation_ratios(cases)


def support(edges: Edges, ends: Mapping[str, End]) -> Findings:
    verdict, random = cache(lambda source, target: judge(ends[source], ends[target])[0]), np.random.default_rng(0)

    def counted(rows: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        verdicts = np.array(list(map(verdict, edges.sources[rows], targets)))
        return verdicts == "supported", verdicts != "no claim"

    for route in np.unique(edges.routes):
        own = np.flatnonzero(edges.routes == route)
        rows = own[np.argsort(-edges.sizes[own], kind="stable")[:_STRONGEST]]
        rows = rows[np.argsort(blocks := np.array([parse_feature(one)[0].block for one in edges.targets[rows]]))]
        targets, rates = edges.targets[rows], []
        yield Finding("biochemistry", route, "edges", bootstrap.ratio(*counted(rows, targets), targets))
        for _ in range(_SHUFFLES):
            supported, claimed = counted(rows, targets[np.lexsort([random.random(len(rows)), np.sort(blocks)])])
            rates += [supported.sum() / claimed.sum()] if claimed.any() else []
        if rates:
            yield Finding("biochemistry", route, "shuffled edges", spread(rates))


def biochemistry(bench: Bench) -> Findings:
    yield from support(Edges.of(_edge_rows(bench)), read_ends(bench.atlas.folder))


PARTS = {routes: ["routes"], ablation: ["ablation", "ablation_wins"], biochemistry: ["biochemistry"]}
