"""The circuit's sentences on planted links, and an attribution graph's on planted nodes."""

from types import SimpleNamespace

import pytest

from foldlens.circuits.graph.records import GraphNode, GraphTarget
from foldlens.circuits.graph.summary import answer, summarise
from foldlens.circuits.records import Link, Node
from foldlens.circuits.story import tell_story


def pair(block, concept):
    return Node(track="pair", block=block, concept=concept)


def link(source, target, share, sign=1):
    weight = share * 10**target.block  # Each block has units of its own.
    return Link(source=source, target=target, weight=weight, share=share, signed=sign * weight, edges=1)


def test_the_story_finds_a_planted_arrival_its_source_and_its_growth():
    links = [
        link(pair(0, "Separation"), pair(2, "Separation"), 0.7),
        link(pair(2, "Contacts"), pair(4, "Hairpins"), 0.6),
        link(pair(0, "unexplained"), pair(2, "Contacts"), 0.3),
        link(pair(2, "Separation"), pair(4, "Separation"), 0.2),
        link(pair(2, "Separation"), pair(4, "Hairpins"), 0.2, sign=-1),
    ]
    features = {node: 3 for one in links for node in (one.source, one.target)} | {pair(0, "Contacts"): 1}
    story = tell_story(links, features, SimpleNamespace(proteins=1200, proteins_a_target=8))
    assert [one.text for one in story.depth] == [
        "At block 0, the pair track starts out with “Separation” (70%).",
        "“Hairpins” (3 features) first appears at block 4.",
        "Between blocks 2 and 4, “Hairpins” grows from under 1% to 80% and “Separation” falls from 70% to 20% of the "
        "pair track's weight.",
    ]
    assert [one.text for one in story.feeds] == [
        "“Hairpins” at block 4 draws most on block 2's “Contacts” (75%).",
        "Pair to pair: “Contacts” at block 2 feeds “Hairpins” at block 4, with 75% of its input.",
    ]
    assert (story.feeds[0].source, story.feeds[0].target) == (links[1].source, links[1].target)
    assert "1,200 unrelated proteins" in story.traced_on


@pytest.mark.parametrize(
    ("fall", "words"),
    [
        (4.0, "The mutation W2A alone reverses the outcome (probability 0.12)."),
        (1.0, "No mutation that was tried reverses the outcome: W2A comes nearest (probability 0.73)."),
    ],
)
def test_an_answer_says_whether_one_mutation_breaks_the_contact(fall, words):
    def feature(name, label):
        tap = name.rpartition(".")[0]
        return GraphNode(id=name, kind="feature", tap=tap, sites=[(2, 4)], label=label, label_here=label, attribution=1)

    residue = {"kind": "residue", "tap": "residues", "label": ""}
    graph = SimpleNamespace(
        provenance=SimpleNamespace(model=SimpleNamespace(name="tiny")),
        sequence="GWKF",
        target=GraphTarget(kind="contact", description="the contact W2-F4", feature=None, sites=[], probability=0.88),
        value=2.0,
        agreement=None,
        nodes=[
            GraphNode(id="residue.3", sites=[(3,)], attribution=5, measured=0.5, **residue),
            GraphNode(id="residue.2", sites=[(2,)], attribution=0.1, measured=fall, **residue),
            feature("pair.2.1", "Paired strands"),
            feature("pair.4.1", "Paired strands"),
        ],
    )
    assert summarise(answer(graph), graph.nodes).splitlines() == [
        "The model (tiny) makes the contact W2-F4, with a probability of 0.88 (log-odds +2.00).",
        f"Sequence: It depends most on W2 and K3. {words} [residue.2, measured +{fall:.2f}; residue.3, measured +0.50]",
        "Blocks 2 and 4: It recognises “Paired strands” at W2-F4. "
        "[pair.2.1, predicted +1.00; pair.4.1, predicted +1.00]",
    ]
