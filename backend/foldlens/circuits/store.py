"""An atlas's edges: one by one, among chosen features, and summed by concept."""

from collections import Counter
from functools import cached_property
from typing import Literal, NamedTuple, get_args

import numpy as np
import pyarrow as pa

from foldlens.circuits.edge_tracks import ROUTES, route_of
from foldlens.circuits.records import ConceptFeatures, Edge, Flow, FlowFilters, Graph, Link, Node, Route, Story, Verdict
from foldlens.circuits.story import tell_story
from foldlens.circuits.view_records import MAX_NODES
from foldlens.errors import NotFound
from foldlens.features.label_records import UNEXPLAINED
from foldlens.features.store import FeatureStore
from foldlens.records import Page
from foldlens.storage.database import Database
from foldlens.storage.folder import AtlasFolder
from foldlens.storage.rows import Groups, Row, numbered, read_whole, take

_VERDICTS = {name: number for number, name in enumerate(get_args(Verdict))}
_PARTNERS_A_SIDE = 15


class _Edges(NamedTuple):
    """The table of edges, with the columns that are searched as arrays."""

    table: pa.Table
    sources: np.ndarray
    targets: np.ndarray
    """Like `sources`, features' places."""
    weights: np.ndarray
    shares: np.ndarray
    verdicts: np.ndarray
    by_source: Groups
    by_target: Groups


class _Links(NamedTuple):
    """A node is a concept at a tap, and a link is all the edges from one node to another."""

    nodes: list[Node]
    node_of_feature: np.ndarray
    ends: np.ndarray
    """Each link's two nodes, as the one number `source * len(nodes) + target`."""
    routes: np.ndarray
    link_of_edge: np.ndarray
    edges_by_link: Groups


class CircuitStore:
    def __init__(self, folder: AtlasFolder, database: Database, features: FeatureStore) -> None:
        self._file = folder.edge_file()
        self._model = folder.manifest.provenance.model.name
        self._circuit = folder.manifest.circuit
        self._database = database
        self._features = features

    @cached_property
    def _edges(self) -> _Edges:
        table = read_whole(self._file, repetitive=["source", "target", "example", "verdict", "rule"])
        places = self._features.places
        sources = numbered(table["source"], places)
        targets = numbered(table["target"], places)
        weights = table["weight"].to_numpy()
        taps = self._features.tap_numbers[targets]
        into_tap = np.bincount(taps, np.abs(weights))
        return _Edges(
            table=table,
            sources=sources,
            targets=targets,
            weights=weights,
            shares=np.abs(weights) / np.where(into_tap, into_tap, 1)[taps],
            verdicts=numbered(table["verdict"], _VERDICTS),
            by_source=Groups(sources, len(places)),
            by_target=Groups(targets, len(places)),
        )

    @cached_property
    def _links(self) -> _Links:
        keys = self._features.concept_keys()
        numbers = {key: number for number, key in enumerate(sorted(set(keys)))}
        nodes = [Node(track=track, block=block, concept=concept) for track, block, concept in numbers]
        node_of_feature = np.array([numbers[key] for key in keys])
        ends_of_edge = node_of_feature[self._edges.sources] * len(nodes) + node_of_feature[self._edges.targets]
        ends, link_of_edge = np.unique(ends_of_edge, return_inverse=True)
        routes = [
            ROUTES.index(route_of(nodes[source].track, nodes[target].track))
            for source, target in zip(*np.divmod(ends, len(nodes)), strict=True)
        ]
        return _Links(
            nodes=nodes,
            node_of_feature=node_of_feature,
            ends=ends,
            routes=np.array(routes, int),
            link_of_edge=link_of_edge.astype(np.int32),
            edges_by_link=Groups(link_of_edge, len(ends)),
        )

    def _records(self, rows: np.ndarray) -> list[Edge]:
        edges = self._edges
        labels = self._features.table()["label"]
        ends = (labels.take(places[rows]).to_pylist() for places in (edges.sources, edges.targets))
        return [
            Edge(**row, share=share, source_label=source, target_label=target)
            for row, share, source, target in zip(take(edges.table, rows), edges.shares[rows], *ends, strict=True)
        ]

    def _heaviest(self, rows: np.ndarray, limit: int, offset: int = 0) -> Page[Edge]:
        order = np.argsort(-self._edges.shares[rows], kind="stable")
        return Page[Edge](items=self._records(rows[order[offset : offset + limit]]), total=len(rows))

    def _passing(self, rows: np.ndarray, verdict: Verdict | None, min_weight: float) -> np.ndarray:
        rows = rows[np.abs(self._edges.weights[rows]) >= np.float64(min_weight)]
        if verdict:
            rows = rows[self._edges.verdicts[rows] == _VERDICTS[verdict]]
        return np.asarray(rows)

    def edges(self, feature: str, direction: Literal["in", "out"] | None = None, limit: int = 200) -> Page[Edge]:
        """The edges into and out of a feature, largest share first."""
        place = self._features.place(feature)
        sides = {"in": self._edges.by_target, "out": self._edges.by_source}
        rows = [groups.of(place) for side, groups in sides.items() if direction in (side, None)]
        return self._heaviest(np.concatenate(rows), limit)

    def edge(self, source: str, target: str) -> Edge:
        rows = self._edges.by_target.of(self._features.place(target))
        rows = rows[self._edges.sources[rows] == self._features.place(source)]
        if not len(rows):
            raise NotFound(f"This atlas has no edge from {source} to {target}.")
        return self._records(rows)[0]

    def graph(self, features: list[str], limit: int = 2000) -> Graph:
        """Some features, with the edges among them that have the largest shares."""
        places = [self._features.place(feature) for feature in dict.fromkeys(features)]
        rows = self._edges.by_target.of(*places)
        found = self._heaviest(rows[np.isin(self._edges.sources[rows], places)], limit)
        return Graph(nodes=self._features.at(places), edges=found.items, total=found.total)

    def concept(self, node: Node) -> ConceptFeatures:
        """One node of the flow, as features."""
        if node not in self._links.nodes:
            raise NotFound(f"No feature at {node.tap} belongs to the concept {node.concept!r}.")
        edges = self._edges
        own = np.flatnonzero(self._links.node_of_feature == self._links.nodes.index(node))
        carried = np.zeros(len(self._features.places))
        partners = []
        for rows, near, far in (
            (edges.by_target.of(*own), edges.targets, edges.sources),
            (edges.by_source.of(*own), edges.sources, edges.targets),
        ):
            np.add.at(carried, near[rows], edges.shares[rows])
            taken = np.bincount(far[rows], edges.shares[rows])
            partners += np.argsort(-taken, kind="stable")[: min(_PARTNERS_A_SIDE, np.count_nonzero(taken))].tolist()
        ranked = own[np.argsort(-carried[own], kind="stable")]
        return ConceptFeatures(
            features=self._features.at(ranked[: MAX_NODES - len(partners)]),
            total=len(own),
            partners=[feature.id for feature in self._features.at(partners)],
        )

    def edges_between(
        self,
        source: Node,
        target: Node,
        verdict: Verdict | None = None,
        min_weight: float = 0,
        limit: int = 200,
        offset: int = 0,
    ) -> Page[Edge]:
        """The edges behind one link of the flow, heaviest first."""
        links = self._links
        if source not in links.nodes or target not in links.nodes:
            return Page[Edge](items=[], total=0)
        ends = links.nodes.index(source) * len(links.nodes) + links.nodes.index(target)
        rows = links.edges_by_link.of(*np.flatnonzero(links.ends == ends))
        return self._heaviest(self._passing(rows, verdict, min_weight), limit, offset)

    def rows(self) -> list[Row]:
        """Every edge, flat."""
        self._features.table()
        return self._database.rows(
            """SELECT * EXCLUDE ablation, unnest(ablation), ? AS model FROM (
                SELECT edges.*, a.label AS source_label, b.label AS target_label,
                    a.concept AS source_concept, b.concept AS target_concept
                FROM read_parquet(?) edges JOIN features a ON a.id = source JOIN features b ON b.id = target
            ) ORDER BY target, abs(weight) DESC""",
            self._model,
            self._file,
        )

    @cached_property
    def _highlight_rows(self) -> np.ndarray:
        edges = self._edges
        links = self._links
        concepts = np.unique([UNEXPLAINED, *(node.concept for node in links.nodes)], return_inverse=True)[1]
        unexplained = concepts[0]
        first, last = (concepts[1:][links.node_of_feature[end]] for end in (edges.sources, edges.targets))
        rows = np.flatnonzero((first != last) & (first != unexplained) & (last != unexplained))
        untested = edges.table["ablation"].is_null().to_numpy()
        unsupported = edges.verdicts != _VERDICTS["supported"]
        rows = rows[np.lexsort([-edges.shares[rows], unsupported[rows], untested[rows]])]
        return np.asarray(rows[np.unique(links.routes[links.link_of_edge[rows]], return_index=True)[1]])

    def highlights(self) -> list[Edge]:
        """On each route, the heaviest edge between two named concepts, with ablated and supported ones first."""
        return self._records(self._highlight_rows)

    def _summed(self, rows: np.ndarray, route: Route | None = None) -> list[Link]:
        """The links that some edges add up to, largest share first."""
        links = self._links
        weights = self._edges.weights[rows]
        totals, shares, signed, counts = (
            np.bincount(links.link_of_edge[rows], values, len(links.ends))
            for values in (np.abs(weights), self._edges.shares[rows], weights, None)
        )
        kept = np.flatnonzero((counts > 0) & (route is None or links.routes == ROUTES.index(route)))
        sources, targets = np.divmod(links.ends, len(links.nodes))
        return [
            Link(
                source=links.nodes[sources[link]],
                target=links.nodes[targets[link]],
                weight=totals[link],
                share=shares[link],
                signed=signed[link],
                edges=counts[link],
            )
            for link in kept[np.argsort(-shares[kept], kind="stable")].tolist()
        ]

    @cached_property
    def _story(self) -> Story | None:
        if not len(self._edges.weights):
            return None
        features = Counter(self._links.nodes[node] for node in self._links.node_of_feature)
        return tell_story(self._summed(np.arange(len(self._edges.weights))), features, self._circuit)

    def flow(self, route: Route | None = None, verdict: Verdict | None = None, min_weight: float = 0) -> Flow:
        """Edges summed by block and concept, and what they show in sentences."""
        links = self._links
        rows = self._passing(np.arange(len(self._edges.weights)), verdict, min_weight)
        by_route = np.bincount(links.routes[links.link_of_edge[rows]], np.abs(self._edges.weights[rows]), len(ROUTES))
        into_track = np.tile(by_route.reshape(2, 2).sum(0), 2)
        return Flow(
            story=self._story,
            links=self._summed(rows, route),
            shares={name: by_route[at] / into_track[at] for at, name in enumerate(ROUTES) if into_track[at]},
            filters=FlowFilters(route=route, verdict=verdict, min_weight=min_weight),
        )
