"""Build an attribution graph.

1. One backward pass gives every feature's, head's and residue's attribution to the target.
2. The strongest become nodes, and the rest of each tap becomes its remainder. This much is reported at once.
3. Each node is taken out for real, which gives its edges and, for the strongest, its measured effect.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from foldlens.circuits.graph import nodes
from foldlens.circuits.graph.calls import call_readout
from foldlens.circuits.graph.descriptions import SiteDescriber
from foldlens.circuits.graph.gradients import gradients, substitute
from foldlens.circuits.graph.interventions import Interventions, Outcome, remainder_id
from foldlens.circuits.graph.nodes import Attributions, HeadCollector, Source
from foldlens.circuits.graph.records import HEADS, RESIDUES, AttributionGraph, GraphNode, GraphQuestion
from foldlens.circuits.graph.summary import answer, group_nodes, summarise
from foldlens.circuits.graph.targets import readout_for
from foldlens.circuits.replay import Replay, pass_order
from foldlens.circuits.site_names import site_name
from foldlens.dictionaries.encoder import Encoder
from foldlens.features.concepts import OTHER
from foldlens.features.label_records import UNEXPLAINED
from foldlens.features.store import FeatureStore
from foldlens.proteins.sequences import Protein
from foldlens.sites.store import SiteStore

_FEATURES_PER_HEAD_CHECKED = 10  # A head costs a whole pass to check, so fewer of them are.
_TRUNK_DONE = 0.2
_NODES_DONE = 0.3


def _node(features: FeatureStore, describer: SiteDescriber, sequence: str, source: Source) -> GraphNode:
    places = source.places
    node = GraphNode(
        id=source.id,
        kind=source.kind,
        tap=source.tap,
        sites=places,
        site_attributions=source.shares.tolist(),
        label=UNEXPLAINED,
        description=describer.sites(places),
        attribution=source.attribution,
    )
    if source.kind == "head":
        return node.model_copy(update={"label": f"Head {source.index + 1} of layer {source.layer + 1}"})
    if source.kind == "residue":
        label = f"{site_name(sequence, places[0])}, rather than {substitute(sequence[source.index])}"
        return node.model_copy(update={"label": label})
    if source.id not in features.places:
        return node.model_copy(update={"feature": source.id})
    fit = describer.fit(features.labels(source.id)[0].label, places, source.shares.abs().tolist())
    label = features.shown_labels([source.id])[source.id]
    return node.model_copy(update={"feature": source.id, "label": label, **fit._asdict()})


def _remainder(tap: str, found: Attributions, shown: Sequence[Source]) -> GraphNode:
    others = f"other {tap if tap in (HEADS, RESIDUES) else 'features'}"
    unshown = found.total - sum(source.attribution for source in shown if source.tap == tap)
    parts = {others: unshown, **found.unexplained}
    return GraphNode(
        id=remainder_id(tap),
        kind="remainder",
        tap=tap,
        label=", ".join(parts).capitalize(),
        attribution=sum(parts.values()),
        parts=parts,
    )


def _concepts(features: FeatureStore, graph_nodes: Sequence[GraphNode]) -> dict[str, str]:
    """A concept comes from its features' labels, so it is not used where nothing of the label holds."""
    known = features.by_id(node.id for node in graph_nodes if node.label_fits is not False or node.label_here)
    concepts = {node.id: {"head": "Attention", "residue": "Sequence"}.get(node.kind, OTHER) for node in graph_nodes}
    return concepts | {name: feature.concept for name, feature in known.items() if feature.concept}


def _to_check(shown: Sequence[Source], checks: int) -> set[Source]:
    ranked = nodes.strongest_first(shown)
    counts = {"feature": checks, "head": checks // _FEATURES_PER_HEAD_CHECKED, "residue": checks}
    return {one for kind, count in counts.items() for one in [one for one in ranked if one.kind == kind][:count]}


def _agreement(graph_nodes: Sequence[GraphNode]) -> float | None:
    checked = [(one.attribution, one.measured) for one in graph_nodes if one.feature and one.measured is not None]
    if len(checked) < 3 or not np.ptp(checked, axis=0).all():
        return None
    return float(np.corrcoef(np.transpose(checked))[0, 1])


def _with_outcomes(graph: AttributionGraph, outcomes: Mapping[str, Outcome]) -> AttributionGraph:
    measured = [
        node.model_copy(update={"measured": outcomes[node.id].measured}) if node.id in outcomes else node
        for node in graph.nodes
    ]
    edges = [edge for outcome in outcomes.values() for edge in outcome.edges]
    update = {"nodes": measured, "edges": edges, "agreement": _agreement(measured), "complete": True}
    return _summarised(graph.model_copy(update=update))


def _summarised(graph: AttributionGraph) -> AttributionGraph:
    steps = answer(graph)
    return graph.model_copy(update={"answer": steps, "summary": summarise(steps, graph.nodes)})


def attribution_graph(
    encoder: Encoder,
    features: FeatureStore,
    sites: SiteStore,
    protein: Protein,
    question: GraphQuestion,
    on_progress: Callable[[float], None],
    on_nodes: Callable[[AttributionGraph], None] | None = None,
) -> AttributionGraph:
    """`on_nodes` is given the graph as soon as it has its nodes."""
    replay = Replay(encoder, protein)
    target = call_readout(replay, sites, features, question.call) if question.call else readout_for(replay, question)
    heads = HeadCollector(nodes.reserved(HEADS, question.nodes))
    found = gradients(replay, target, heads.read, lambda share: on_progress(_TRUNK_DONE * share))

    by_tap = {RESIDUES: nodes.of_residues(found, target, nodes.reserved(RESIDUES, question.nodes))}
    if found.channels is not None:
        by_tap[HEADS] = heads.found
    for tap in sorted(found.states, key=pass_order):
        by_tap[str(tap)] = nodes.of_tap(replay, tap, found.states[tap], question.nodes // 2 + 1)
    shown = nodes.prune(by_tap, question.nodes, target.value)

    fold = replay.encoded.fold
    describer = SiteDescriber(protein, fold, [place for source in shown for place in source.places])
    graph_nodes = []
    for name, attributions in by_tap.items():
        graph_nodes += [_node(features, describer, fold.sequence, source) for source in shown if source.tap == name]
        graph_nodes.append(_remainder(name, attributions, shown))
    graph = AttributionGraph(
        provenance=encoder.provenance,
        protein=protein.id,
        sequence=fold.sequence,
        question=question,
        target=target.record,
        value=target.value,
        answer=[],
        summary="",
        taps=list(by_tap),
        nodes=graph_nodes,
        edges=[],
        groups=group_nodes(fold.sequence, graph_nodes, _concepts(features, graph_nodes)),
        residues=found.residues.tolist(),
        agreement=None,
        complete=False,
        notes=[*protein.notes, *fold.notes],
    )
    graph = _summarised(graph)
    if on_nodes:
        on_nodes(graph)
    if question.nodes_only:
        on_progress(1)
        return graph

    interventions = Interventions(replay, target, found, shown)
    checked = _to_check(shown, question.checks)
    outcomes: dict[str, Outcome] = {}
    for source in shown:
        outcomes[source.id] = interventions.take_out(source, source in checked)
        on_progress(1 - (1 - _NODES_DONE) * (1 - len(outcomes) / len(shown)))
    return _with_outcomes(graph, outcomes)
