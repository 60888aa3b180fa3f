"""Read an atlas's circuit."""

from functools import cached_property
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pyarrow as pa

from foldlens.atlas.rows import Groups, numbered, read_whole, take
from foldlens.atlas.tables import Tables
from foldlens.errors import NotFound
from foldlens.results.circuit import Edge, Flow, FlowFilters, Graph, Link, Node, Route, Verdict
from foldlens.results.features import Page
from foldlens.results.labels import UNEXPLAINED

_VERDICTS = {name: number for number, name in enumerate(get_args(Verdict))}
_ROUTES: tuple[Route, ...] = get_args(Route)


class _Edges(NamedTuple):
    table: pa.Table
    sources: np.ndarray
    targets: np.ndarray
    """Like `sources`, features' places."""
    weights: np.ndarray
    verdicts: np.ndarray
    out_of: Groups
    into: Groups


class _Concepts(NamedTuple):
    nodes: list[Node]
    of_feature: np.ndarray
    links: np.ndarray
    """Each link's two nodes, as one number."""
    of_edge: np.ndarray
    by_link: Groups


class CircuitReader(Tables):
    @cached_property
    def _edges(self) -> _Edges:
        table = read_whole(self._edge_file, repetitive=["source", "target", "example", "verdict", "rule"])
        ends = [numbered(table[end], self._places) for end in ("source", "target")]
        groups = (Groups(places, len(self._places)) for places in ends)
        return _Edges(
            table, ends[0], ends[1], table["weight"].to_numpy(), numbered(table["verdict"], _VERDICTS), *groups
        )

    @cached_property
    def _concepts(self) -> _Concepts:
        columns = self._table(
            f"SELECT track, block, coalesce(concept, '{UNEXPLAINED}') FROM own_features ORDER BY rowid"
        )
        keys = list(zip(*columns.to_pydict().values(), strict=True))
        numbers = {key: number for number, key in enumerate(sorted(set(keys)))}
        of_feature = np.array([numbers[key] for key in keys])
        joined = of_feature[self._edges.sources] * len(numbers) + of_feature[self._edges.targets]
        links, of_edge = np.unique(joined, return_inverse=True)
        nodes = [Node(track=track, block=block, concept=concept) for track, block, concept in numbers]
        return _Concepts(nodes, of_feature, links, of_edge.astype(np.int32), Groups(of_edge, len(links)))

    def _edge_records(self, rows: np.ndarray) -> list[Edge]:
        edges, labels = self._edges, self._shown_features()["label"]
        ends = (labels.take(places[rows]).to_pylist() for places in (edges.sources, edges.targets))
        return [
            Edge(**row, source_label=source, target_label=target)
            for row, source, target in zip(take(edges.table, rows), *ends, strict=True)
        ]

    def _edge_page(self, rows: np.ndarray, limit: int) -> Page[Edge]:
        """Heaviest first."""
        order = np.argsort(-np.abs(self._edges.weights[rows]), kind="stable")
        return Page[Edge](items=self._edge_records(rows[order[:limit]]), total=len(rows))

    def _passing(self, rows: np.ndarray, verdict: Verdict | None, min_weight: float) -> np.ndarray:
        rows = rows[np.abs(self._edges.weights[rows]) >= np.float64(min_weight)]
        if verdict:
            rows = rows[self._edges.verdicts[rows] == _VERDICTS[verdict]]
        return np.asarray(rows)

    def edges(self, feature: str, direction: Literal["in", "out"] | None = None, limit: int = 200) -> Page[Edge]:
        """The edges into and out of a feature, heaviest first."""
        place, sides = self._place(feature), {"in": self._edges.into, "out": self._edges.out_of}
        return self._edge_page(
            np.concatenate([sides[side].of(place) for side in sides if direction in (side, None)]), limit
        )

    def edge(self, source: str, target: str) -> Edge:
        rows = self._edges.into.of(self._place(target))
        if not len(rows := rows[self._edges.sources[rows] == self._place(source)]):
            raise NotFound(f"This atlas has no edge from {source} to {target}.")
        return self._edge_records(rows)[0]

    def graph(self, features: list[str], limit: int = 2000) -> Graph:
        places = list(map(self._place, dict.fromkeys(features)))
        rows = self._edges.into.of(*places)
        found = self._edge_page(rows[np.isin(self._edges.sources[rows], places)], limit)
        return Graph(nodes=self._features_at(places), edges=found.items, total=found.total)

    def edges_between(
        self, source: Node, target: Node, verdict: Verdict | None = None, min_weight: float = 0, limit: int = 200
    ) -> Page[Edge]:
        """The edges behind one link of the flow, heaviest first."""
        nodes, _, links, _, by_link = self._concepts
        joined = nodes.index(source) * len(nodes) + nodes.index(target) if source in nodes and target in nodes else -1
        return self._edge_page(self._passing(by_link.of(*np.flatnonzero(links == joined)), verdict, min_weight), limit)

    def edge_rows(self) -> list[dict[str, Any]]:
        """Every edge, flat."""
        return self._shown(
            """SELECT * EXCLUDE ablation, unnest(ablation), ? AS model FROM (
                SELECT edges.*, a.label AS source_label, b.label AS target_label
                FROM edges JOIN features a ON a.id = source JOIN features b ON b.id = target
            ) ORDER BY target, abs(weight) DESC""",
            self.model.name,
        )

    @cached_property
    def _link_routes(self) -> np.ndarray:
        nodes = self._concepts.nodes
        ends = zip(*np.divmod(self._concepts.links, len(nodes)), strict=True)
        return np.array([_ROUTES.index(f"{nodes[first].track} to {nodes[last].track}") for first, last in ends], int)

    @cached_property
    def _striking_edges(self) -> np.ndarray:
        edges, concepts = self._edges, self._concepts
        names = np.unique([UNEXPLAINED, *(node.concept for node in concepts.nodes)], return_inverse=True)[1]
        first, last = (names[1:][concepts.of_feature[end]] for end in (edges.sources, edges.targets))
        rows = np.flatnonzero((first != last) & (first != names[0]) & (last != names[0]))
        untested, unsupported = edges.table["ablation"].is_null().to_numpy(), edges.verdicts != _VERDICTS["supported"]
        rows = rows[np.lexsort([-np.abs(edges.weights[rows]), unsupported[rows], untested[rows]])]
        return np.asarray(rows[np.unique(self._link_routes[concepts.of_edge[rows]], return_index=True)[1]])

    def flow(self, route: Route | None = None, verdict: Verdict | None = None, min_weight: float = 0) -> Flow:
        """Edges summed by block and concept, heaviest first."""
        (nodes, _, links, of_edge, _), weights = self._concepts, self._edges.weights
        rows = self._passing(np.arange(len(weights)), verdict, min_weight)
        totals, signed, counts = (
            np.bincount(of_edge[rows], values, len(links)) for values in (np.abs(weights[rows]), weights[rows], None)
        )
        kept = np.flatnonzero((counts > 0) & (route is None or self._link_routes == _ROUTES.index(route)))
        kept = kept[np.argsort(-totals[kept], kind="stable")]
        columns = *np.divmod(links[kept], len(nodes)), totals[kept], signed[kept], counts[kept]
        by_route = np.bincount(self._link_routes, totals, len(_ROUTES))
        into = np.tile(by_route.reshape(2, 2).sum(0), 2)
        return Flow(
            links=[
                Link(source=nodes[first], target=nodes[last], weight=total, signed=net, edges=count)
                for first, last, total, net, count in zip(*(column.tolist() for column in columns), strict=True)
            ],
            shares={name: by_route[at] / into[at] for at, name in enumerate(_ROUTES) if into[at]},
            filters=FlowFilters(route=route, verdict=verdict, min_weight=min_weight),
        )
