"""Read an atlas's circuit."""

from typing import Any, Literal

from foldlens.atlas.tables import Tables
from foldlens.errors import NotFound
from foldlens.results.circuit import Edge, Flow, Graph, Link, Node, Route, Verdict
from foldlens.results.features import Page
from foldlens.results.labels import UNEXPLAINED

_EDGES = """SELECT edges.*, a.label AS source_label, b.label AS target_label
    FROM edges JOIN features a ON a.id = source JOIN features b ON b.id = target"""


class CircuitReader(Tables):
    def edges(self, feature: str, direction: Literal["in", "out"] | None = None, limit: int = 200) -> Page[Edge]:
        """The edges into and out of a feature, heaviest first."""
        self._feature_row(feature)
        ends = {"in": "target", "out": "source", None: "source, target"}[direction]
        return self._edge_page(f"? IN ({ends})", feature, limit)

    def _edge_page(self, where: str, *parameters: object) -> Page[Edge]:
        rows = self._shown(
            f"""SELECT *, count(*) OVER () AS total FROM ({_EDGES}) WHERE {where}
            ORDER BY abs(weight) DESC, source, target LIMIT ?""",
            *parameters,
        )
        return Page[Edge](items=[Edge(**row) for row in rows], total=rows[0]["total"] if rows else 0)

    def graph(self, features: list[str], limit: int = 2000) -> Graph:
        nodes = self.features_by_id(features)
        if unknown := [name for name in features if name not in nodes]:
            raise NotFound(f"No feature {unknown[0]!r} fires in this atlas.")
        among = "IN (SELECT unnest(?::TEXT[]))"
        found = self._edge_page(f"source {among} AND target {among}", features, features, limit)
        return Graph(nodes=[nodes[name] for name in dict.fromkeys(features)], edges=found.items, total=found.total)

    def _striking_edges(self) -> list[Edge]:
        rows = self._shown(
            f"""{_EDGES} WHERE ? NOT IN (a.label, b.label) AND a.concept IS DISTINCT FROM b.concept
            QUALIFY row_number() OVER (
                PARTITION BY a.track, b.track ORDER BY ablation IS NULL, verdict <> 'supported', abs(weight) DESC
            ) = 1 ORDER BY a.track DESC, b.track DESC""",
            UNEXPLAINED,
        )
        return [Edge(**row) for row in rows]

    def edge(self, source: str, target: str) -> Edge:
        if not (rows := self._shown(f"{_EDGES} WHERE source = ? AND target = ?", source, target)):
            raise NotFound(f"This atlas has no edge from {source} to {target}.")
        return Edge(**rows[0])

    def edges_between(
        self, source: Node, target: Node, verdict: Verdict | None = None, min_weight: float = 0, limit: int = 200
    ) -> Page[Edge]:
        """The edges behind one link of the flow, heaviest first."""
        within = (
            f"(SELECT id FROM own_features WHERE track = ? AND block = ? AND coalesce(concept, '{UNEXPLAINED}') = ?)"
        )
        where = f"source IN {within} AND target IN {within} AND verdict = coalesce(?, verdict) AND abs(weight) >= ?"
        return self._edge_page(where, *dict(source).values(), *dict(target).values(), verdict, min_weight, limit)

    def edge_rows(self) -> list[dict[str, Any]]:
        """Every edge, flat."""
        return self._shown(
            f"""SELECT * EXCLUDE ablation, unnest(ablation), ? AS model FROM ({_EDGES})
            ORDER BY target, abs(weight) DESC""",
            self.model.name,
        )

    def flow(self, route: Route | None = None, verdict: Verdict | None = None, min_weight: float = 0) -> Flow:
        """Edges summed by block and concept, heaviest first. The routes' shares are of all edges."""
        joined = "edges JOIN own_features a ON a.id = source JOIN own_features b ON b.id = target"
        name = "a.track || ' to ' || b.track"
        source, target = (
            f"{{track: {end}.track, block: {end}.block, concept: coalesce({end}.concept, '{UNEXPLAINED}')}}"
            for end in "ab"
        )
        links = self._rows(
            f"""SELECT {source} AS start, {target} AS stop, sum(abs(weight)) AS total, sum(weight) AS signed,
                count(*) AS count
            FROM {joined} WHERE {name} = coalesce(?, {name}) AND verdict = coalesce(?, verdict) AND abs(weight) >= ?
            GROUP BY start, stop ORDER BY total DESC, start, stop""",
            route,
            verdict,
            min_weight,
        )
        shares = self._rows(
            f"""SELECT {name} AS route, sum(abs(weight)) / sum(sum(abs(weight))) OVER (PARTITION BY b.track) AS share
            FROM {joined} GROUP BY a.track, b.track ORDER BY route"""
        )
        return Flow(
            links=[
                Link(
                    source=Node(**row["start"]),
                    target=Node(**row["stop"]),
                    weight=row["total"],
                    signed=row["signed"],
                    edges=row["count"],
                )
                for row in links
            ],
            shares={row["route"]: row["share"] for row in shares},
        )
