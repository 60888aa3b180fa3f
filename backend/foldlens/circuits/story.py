"""The circuit in sentences: which concepts appear at which depth, and what feeds what.

Every figure is a share of the weight at one tap, since weights at different taps are in different units.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from foldlens.circuits.edge_tracks import ROUTES, route_of
from foldlens.circuits.records import TRACED_LENGTHS, Link, Node, Statement, Story
from foldlens.circuits.wording import listed
from foldlens.features.concepts import OTHER
from foldlens.features.label_records import UNEXPLAINED
from foldlens.storage.manifest import Circuit
from foldlens.taps import TRUNK_TRACKS

_NAMED = 2
_ARRIVALS_A_TRACK = 2
_LEAST_TREND = 0.03
"""A smaller change in a concept's share of its track is not mentioned."""


def _is_named(node: Node) -> bool:
    return node.concept not in (UNEXPLAINED, OTHER)


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"


def _shares(weighted: Iterable[tuple[Node, float]]) -> Counter[Node]:
    """Each node's part of the total."""
    sums: dict[Node, float] = {}
    for node, weight in weighted:
        sums[node] = sums.get(node, 0) + weight
    total = sum(sums.values()) or 1
    return Counter({node: weight / total for node, weight in sums.items()})


def _opening(track: str, links: Sequence[Link]) -> Iterator[Statement]:
    first = min((link.source.block for link in links if link.source.track == track), default=None)
    shares = _shares((link.source, link.share) for link in links if link.source.tap == f"{track}.{first}")
    if leading := [node for node, _ in shares.most_common() if _is_named(node)][:_NAMED]:
        named = listed([f"“{node.concept}” ({_percent(shares[node])})" for node in leading])
        text = f"At block {first}, the {track} track starts out with {named}."
        yield Statement(text=text, source=leading[0])


def _trend(track: str, links: Sequence[Link]) -> Iterator[Statement]:
    """The concepts that gain and lose most of the track's weight, from the first block that has any to the last."""
    blocks = sorted({link.target.block for link in links if link.target.track == track})
    if len(blocks) < 2:
        return
    early, late = (
        _shares((link.target, link.share) for link in links if link.target.tap == f"{track}.{block}")
        for block in (blocks[0], blocks[-1])
    )
    before, after = (Counter({node.concept: share for node, share in one.items()}) for one in (early, late))
    nodes = {node.concept: node for node in (*early, *late) if _is_named(node)}
    ranked = sorted(nodes, key=lambda concept: after[concept] - before[concept])
    changes = [(concept, "grows") for concept in ranked[-1:] if after[concept] - before[concept] >= _LEAST_TREND]
    changes += [(concept, "falls") for concept in ranked[:1] if before[concept] - after[concept] >= _LEAST_TREND]
    if changes:
        told = [f"“{name}” {verb} from {_percent(before[name])} to {_percent(after[name])}" for name, verb in changes]
        text = f"Between blocks {blocks[0]} and {blocks[-1]}, {listed(told)} of the {track} track's weight."
        yield Statement(text=text, target=nodes[changes[0][0]])


def _arrivals(track: str, features: Mapping[Node, int]) -> list[list[Node]]:
    """The concepts that no earlier block has, for each of the blocks where they have most features."""
    nodes = sorted((node for node in features if node.track == track), key=lambda node: (node.block, -features[node]))
    firsts = {node.concept: node for node in reversed(nodes)}
    by_block: dict[int, list[Node]] = {}
    for node in nodes:
        if node == firsts[node.concept] and node.block > nodes[0].block and _is_named(node):
            by_block.setdefault(node.block, []).append(node)
    largest = sorted(by_block, key=lambda block: -sum(features[node] for node in by_block[block]))
    return [by_block[block][: _NAMED + 1] for block in sorted(largest[:_ARRIVALS_A_TRACK])]


def _arrival(nodes: Sequence[Node], features: Mapping[Node, int]) -> Statement:
    named = listed([f"“{node.concept}” ({features[node]} feature{'s' * (features[node] > 1)})" for node in nodes])
    verb = "first appear" if len(nodes) > 1 else "first appears"
    return Statement(text=f"{named} {verb} at block {nodes[0].block}.", target=nodes[0])


def _origin(target: Node, links: Sequence[Link]) -> Iterator[Statement]:
    entering = [link for link in links if link.target == target]
    shares = _shares((link.source, link.weight) for link in entering)
    if feeding := [link.source for link in entering if link.signed > 0 and _is_named(link.source)][:_NAMED]:
        named = listed([f"“{node.concept}” ({_percent(shares[node])})" for node in feeding])
        text = f"“{target.concept}” at block {target.block} draws most on block {feeding[0].block}'s {named}."
        yield Statement(text=text, source=feeding[0], target=target)


def _strongest(route: str, links: Sequence[Link]) -> Iterator[Statement]:
    """The route's largest link between two different concepts."""
    for link in links:
        source = link.source
        target = link.target
        is_news = _is_named(source) and _is_named(target) and source.concept != target.concept
        if is_news and route_of(source.track, target.track) == route:
            share = link.weight / sum(other.weight for other in links if other.target == target)
            verb = "feeds" if link.signed > 0 else "suppresses"
            text = (
                f"{route.capitalize()}: “{source.concept}” at block {source.block} {verb} "
                f"“{target.concept}” at block {target.block}, with {_percent(share)} of its input."
            )
            yield Statement(text=text, source=source, target=target)
            return


def _traced_on(circuit: Circuit) -> str:
    shortest, longest = TRACED_LENGTHS
    return (
        f"The edges were traced on {circuit.proteins:,} unrelated proteins from the atlas and its reference, "
        f"as near to {shortest} to {longest} residues long as could be had, "
        f"and each feature on up to {circuit.proteins_a_target} of them. Chains so short have few long-range contacts."
    )


def tell_story(links: Sequence[Link], features: Mapping[Node, int], circuit: Circuit) -> Story:
    """`links` are all the flow's, largest share first, and `features` counts each node's features."""
    depth: list[Statement] = []
    feeds: list[Statement] = []
    for track in reversed(TRUNK_TRACKS):
        arrivals = _arrivals(track, features)
        depth += [*_opening(track, links), *(_arrival(nodes, features) for nodes in arrivals), *_trend(track, links)]
        feeds += [statement for nodes in arrivals for statement in _origin(nodes[0], links)]
    feeds += [statement for route in reversed(ROUTES) for statement in _strongest(route, links)]
    return Story(depth=depth, feeds=feeds, traced_on=_traced_on(circuit))
