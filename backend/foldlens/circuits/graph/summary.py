"""A graph's groups, and its answer in words. Every figure in it is one of the graph's own."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from foldlens.circuits.graph.gradients import substitute
from foldlens.circuits.graph.records import HEADS, AttributionGraph, GraphNode, NodeGroup, Step
from foldlens.circuits.site_names import site_name
from foldlens.circuits.wording import listed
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


def _shown_probability(log_odds: float) -> str:
    probability = (1 + math.tanh(log_odds / 2)) / 2
    return "over 0.99" if probability > 0.995 else "under 0.01" if probability < 0.005 else f"{probability:.2f}"


def _feature(sequence: str, node: GraphNode) -> str:
    """By as much of its label as holds there, or else by what is true at its strongest site."""
    if node.label_here:
        return f"“{node.label_here}” at {site_name(sequence, node.sites[0])}"
    site, _, facts = node.description.partition(";")[0].partition(", ")
    return f"something unnamed at {site} ({facts})"


def _outcome(graph: AttributionGraph) -> Step:
    target = graph.target
    model = graph.provenance.model.name
    if target.probability is None:
        return Step(stage="", text=f"In {model}, {target.description} has a pre-activation of {graph.value:+.2f}.")
    if target.kind == "contacts":
        chance = f"a mean probability of {target.probability:.2f} (mean log-odds {graph.value:+.2f})"
    else:
        chance = f"a probability of {_shown_probability(graph.value)} (log-odds {graph.value:+.2f})"
    if target.kind == "call":
        return Step(stage="", text=f"The atlas's head on {model} reads {target.description}, with {chance}.")
    verb = "makes" if graph.value >= 0 else "does not make"
    return Step(stage="", text=f"The model ({model}) {verb} {target.description}, with {chance}.")


def _mutation(graph: AttributionGraph, node: GraphNode, measured: float) -> str:
    """What the one mutation that does most really does."""
    (position, *_) = node.sites[0]
    name = site_name(graph.sequence, (position,)) + substitute(graph.sequence[position - 1])
    after = graph.value - measured
    if graph.target.probability is None:
        return f"The mutation {name} takes it to {after:+.2f}."
    figure = (
        f"mean log-odds {after:+.2f}" if graph.target.kind == "contacts" else f"probability {_shown_probability(after)}"
    )
    if (after >= 0) != (graph.value >= 0):
        return f"The mutation {name} alone reverses the outcome ({figure})."
    return f"No mutation that was tried reverses the outcome: {name} comes nearest ({figure})."


def _residues(graph: AttributionGraph, nodes: Sequence[GraphNode]) -> Iterator[Step]:
    """A mutation is too large a step for a gradient to predict well, so residues are ranked by measured effect."""

    def size(node: GraphNode) -> float:
        return (node.attribution if node.measured is None else node.measured) * (1 if graph.value >= 0 else -1)

    if leading := [node for node in sorted(nodes, key=size, reverse=True) if size(node) > 0][:_NAMED]:
        text = f"It depends most on {listed([site_name(graph.sequence, node.sites[0]) for node in leading])}."
        if leading[0].measured is not None:
            text += f" {_mutation(graph, leading[0], leading[0].measured)}"
        yield Step(stage="Sequence", text=text, nodes=[node.id for node in leading])


def _attention(graph: AttributionGraph, heads: Sequence[GraphNode]) -> Iterator[Step]:
    total = sum(node.attribution for node in graph.nodes if node.tap == HEADS)
    for head in heads[:1]:
        text = (
            f"The language model's attention links {site_name(graph.sequence, head.sites[0])}, above all in "
            f"{head.label.lower()}. All its heads together give {total:+.2f}."
        )
        yield Step(stage="Attention", text=text, nodes=[head.id])


def _speaker(nodes: Sequence[GraphNode]) -> GraphNode:
    """The one of a block's nodes, which come strongest first, that says most of those that are not much weaker.

    "These residues are near each other" explains no contact, so any other label that holds is preferred.
    """
    strong = [node for node in nodes if abs(node.attribution) >= _MUCH_WEAKER * abs(nodes[0].attribution)]
    return min(strong, key=lambda node: (node.label_here is None, node.geometric))


def _trunk(graph: AttributionGraph, nodes: Sequence[GraphNode]) -> Iterator[Step]:
    """A step for each block. Successive blocks that say the same share one."""

    def block(node: GraphNode) -> int:
        return Tap.parse(node.tap).block

    speakers = [_speaker(list(some)) for _, some in groupby(sorted(nodes, key=block), key=block)]
    named = sorted(_strongest_first(speakers)[:_BLOCKS_NAMED], key=block)
    for words, alike in groupby(named, key=lambda node: _feature(graph.sequence, node)):
        blocks = {str(block(node)): node.id for node in alike}
        stage = f"{'Blocks' if len(blocks) > 1 else 'Block'} {listed(list(blocks))}"
        yield Step(stage=stage, text=f"It recognises {words}.", nodes=list(blocks.values()))


def _language(graph: AttributionGraph, nodes: Sequence[GraphNode]) -> Iterator[Step]:
    for node in nodes[:1]:
        yield Step(stage="Language model", text=f"It recognises {_feature(graph.sequence, node)}.", nodes=[node.id])


def _against(graph: AttributionGraph, nodes: Sequence[GraphNode]) -> Iterator[Step]:
    for node in nodes[:1]:
        text = f"The strongest pull the other way is {_feature(graph.sequence, node)}."
        yield Step(stage="Against it", text=text, nodes=[node.id])


def _check(graph: AttributionGraph) -> Iterator[Step]:
    if graph.agreement is not None:
        count = sum(node.kind == "feature" and node.measured is not None for node in graph.nodes)
        text = f"Over {count} features taken out for real, prediction and effect agree at r = {graph.agreement:.2f}."
        yield Step(stage="Check", text=text)


def answer(graph: AttributionGraph) -> list[Step]:
    """The outcome, and each step from the sequence on, through the nodes that push the target the way that it went."""
    ranked = _strongest_first([node for node in graph.nodes if node.kind != "remainder"])
    along = [node for node in ranked if (node.attribution > 0) == (graph.value >= 0)]
    against = [node for node in ranked if node not in along and node.kind == "feature"]
    features = [node for node in along if node.kind == "feature"]
    language = [node for node in features if node.tap.startswith("lm")]
    return [
        _outcome(graph),
        *_residues(graph, [node for node in ranked if node.kind == "residue"]),
        *_attention(graph, [node for node in along if node.kind == "head"]),
        *_language(graph, language),
        *_trunk(graph, [node for node in features if node not in language]),
        *_against(graph, against),
        *_check(graph),
    ]


def summarise(steps: Sequence[Step], nodes: Sequence[GraphNode]) -> str:
    """A line for each step, which ends with its nodes and their effects."""
    effects = {
        node.id: f"predicted {node.attribution:+.2f}" if node.measured is None else f"measured {node.measured:+.2f}"
        for node in nodes
    }
    lines = []
    for step in steps:
        line = f"{step.stage}: {step.text}" if step.stage else step.text
        figures = "; ".join(f"{name}, {effects[name]}" for name in step.nodes)
        lines.append(f"{line} [{figures}]" if figures else line)
    return "\n".join(lines)
