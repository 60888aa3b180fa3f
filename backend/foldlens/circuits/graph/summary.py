"""A graph's groups, and its summary in words. Every figure in it is one of the graph's own."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from foldlens.circuits.graph.records import HEADS, AttributionGraph, GraphNode, NodeGroup
from foldlens.circuits.site_names import site_name
from foldlens.taps import Place, Tap

_NAMED = 3
_NEAR = 2
_MUCH_WEAKER = 1 / 8
_BLOCKS_NAMED = 5


def _strongest_first(nodes: Sequence[GraphNode]) -> list[GraphNode]:
    return sorted(nodes, key=lambda node: -abs(node.attribution))


def _are_near(one: Place, other: Place) -> bool:
    return len(one) == len(other) and all(abs(a - b) <= _NEAR for a, b in zip(one, other, strict=True))


def group_nodes(sequence: str, nodes: Sequence[GraphNode], concepts: Mapping[str, str]) -> list[NodeGroup]:
    """Strongest first. `concepts` has one for each node that is not a remainder."""
    members: dict[tuple[Place, str], list[GraphNode]] = {}
    for node in _strongest_first([node for node in nodes if node.sites]):
        first = node.sites[0]
        site: Place = (min(first), max(first)) if len(first) == 2 else first
        concept = concepts[node.id]
        near = (key for key in members if key[1] == concept and _are_near(key[0], site))
        members.setdefault(next(near, (site, concept)), []).append(node)
    return [
        NodeGroup(
            name=f"{site_name(sequence, site)}: {concept}",
            site=site,
            concept=concept,
            members=[node.id for node in some],
            attribution=some[0].attribution,
        )
        for (site, concept), some in members.items()
    ]


def _effect(node: GraphNode) -> str:
    return f"predicted {node.attribution:+.2f}" if node.measured is None else f"measured {node.measured:+.2f}"


def _feature(sequence: str, node: GraphNode) -> str:
    """By as much of its label as holds there, or else by what is true at its strongest site."""
    if node.label_here:
        return f'"{node.label_here}" at {site_name(sequence, node.sites[0])} ({node.id}, {_effect(node)})'
    return f"an unnamed feature at {node.description.partition(';')[0]} ({node.id}, {_effect(node)})"


def _outcome(graph: AttributionGraph) -> str:
    target = graph.target
    model = graph.provenance.model.name
    if target.probability is None:
        return f"In {model}, {target.description} has a pre-activation of {graph.value:+.2f}."
    mean = "mean " if target.kind == "contacts" else ""
    figures = f"{mean}probability {target.probability:.2f}, {mean}log-odds {graph.value:+.2f}"
    if graph.value >= 0:
        return f"The model ({model}) makes {target.description}: {figures}."
    return f"The model ({model}) does not make {target.description}: {figures}. Negative figures say why not."


def _residues(graph: AttributionGraph, nodes: Sequence[GraphNode]) -> str:
    """A mutation is too large a step for a gradient to predict well, so residues are ranked by measured effect."""

    def size(node: GraphNode) -> float:
        return (node.attribution if node.measured is None else node.measured) * (1 if graph.value >= 0 else -1)

    leading = [node for node in sorted(nodes, key=size, reverse=True) if size(node) > 0][:_NAMED]
    named = [f"{site_name(graph.sequence, node.sites[0])} ({_effect(node)})" for node in leading]
    return f"Residues, by mutation to alanine: {', '.join(named)}." if named else ""


def _attention(graph: AttributionGraph, heads: Sequence[GraphNode]) -> str:
    if not heads:
        return ""
    site = site_name(graph.sequence, heads[0].sites[0])
    total = sum(node.attribution for node in graph.nodes if node.tap == HEADS)
    return (
        f"Attention: the language model's heads give {total:+.2f} in all, "
        f"led by {heads[0].label.lower()} at {site} ({_effect(heads[0])})."
    )


def _speaker(nodes: Sequence[GraphNode]) -> GraphNode:
    """The one of a block's nodes, which come strongest first, that says most of those that are not much weaker.

    "These residues are near each other" explains no contact, so any other label that holds is preferred.
    """
    strong = [node for node in nodes if abs(node.attribution) >= _MUCH_WEAKER * abs(nodes[0].attribution)]
    return min(strong, key=lambda node: (node.label_here is None, node.geometric))


def _trunk(graph: AttributionGraph, nodes: Sequence[GraphNode]) -> list[str]:
    def block(node: GraphNode) -> int:
        return Tap.parse(node.tap).block

    speakers = [_speaker(list(some)) for _, some in groupby(sorted(nodes, key=block), key=block)]
    named = sorted(_strongest_first(speakers)[:_BLOCKS_NAMED], key=block)
    return [f"Block {block(node)}: {_feature(graph.sequence, node)}." for node in named]


def _check(graph: AttributionGraph) -> str:
    if graph.agreement is None:
        return ""
    count = sum(node.kind == "feature" and node.measured is not None for node in graph.nodes)
    return f"Check: over {count} features taken out for real, prediction and effect agree at r = {graph.agreement:.2f}."


def summarise(graph: AttributionGraph) -> str:
    """One line for each step from the sequence on, through the nodes that push the target the way that it went."""
    ranked = _strongest_first([node for node in graph.nodes if node.kind != "remainder"])
    along = [node for node in ranked if (node.attribution > 0) == (graph.value >= 0)]
    against = [node for node in ranked if node not in along and node.kind == "feature"]
    features = [node for node in along if node.kind == "feature"]
    language = [node for node in features if node.tap.startswith("lm")]
    lines = [
        _outcome(graph),
        _residues(graph, [node for node in ranked if node.kind == "residue"]),
        _attention(graph, [node for node in along if node.kind == "head"]),
        f"Language model: {_feature(graph.sequence, language[0])}." if language else "",
        *_trunk(graph, [node for node in features if node not in language]),
        f"Pulling the other way: {_feature(graph.sequence, against[0])}." if against else "",
        _check(graph),
    ]
    return "\n".join(filter(None, lines))
