"""Attribution graphs, against folds that are really spliced or mutated."""

from functools import partial

import numpy as np
import pytest
import torch

import foldlens
from foldlens.circuits.graph import gradients
from foldlens.circuits.graph.descriptions import SiteDescriber
from foldlens.circuits.graph.gradients import substitute
from foldlens.dictionaries.encoder import Encoder
from foldlens.models.trunk import run_blocks
from foldlens.proteins.sequences import Protein
from foldlens.sites.head import load_head
from foldlens.taps import Tap, parse_feature
from tests.samples import PEPTIDES

SEQUENCE = "GSAWKELVTDPYRF"
CONTACT = (3, 11)
WW_DOMAIN = "KLPPGWEKRMSRSSGRVYYFNHITNASQWERPSG"


def log_odds(fold, contact=CONTACT):
    return float(fold.contacts[contact[0] - 1, contact[1] - 1].double().logit())


def removal(atlas, sequence, node, share=1.0):
    """A splice that takes out a share of a feature node."""
    tap, index = parse_feature(node.feature)
    dictionary = atlas.analyzer.encoder.dictionaries[tap]

    def splice(state):
        activations = dictionary.encode(state).of(index)
        state = state.clone()
        for site in node.sites:
            at = tuple(position - 1 for position in site)
            state[at] -= share * activations[at] * dictionary.W_dec[index]
        return state

    return {node.tap: splice}


def slope(fold_at, step=0.03):
    """The fall in the contact's log-odds for each unit of `fold_at`'s argument, by central differences."""
    return (log_odds(fold_at(-step)) - log_odds(fold_at(step))) / (2 * step)


@pytest.fixture(scope="module")
def graph(small_atlas):
    return small_atlas.why(SEQUENCE, contact=CONTACT, checks=40)


@pytest.fixture(scope="module")
def fold(esmfold):
    return partial(esmfold.fold, SEQUENCE, 0)


def test_the_value_is_the_logit_of_the_contacts_probability(graph, fold):
    assert graph.value == pytest.approx(log_odds(fold()), abs=1e-4)


def test_esmfolds_graph_covers_every_tap_and_has_no_heads(graph, small_atlas):
    assert {node.kind for node in graph.nodes} == {"residue", "feature", "remainder"}
    assert set(graph.taps) == {"residues", *small_atlas.manifest.dictionaries}
    assert [node.tap for node in graph.nodes if node.kind == "remainder"] == graph.taps
    shown = [node.id for node in graph.nodes if node.kind != "remainder"]
    assert len(shown) == len(set(shown)) == 40
    assert sorted(member for group in graph.groups for member in group.members) == sorted(shown)


def test_a_nodes_prediction_is_the_slope_and_its_measurement_the_effect_of_a_real_splice(graph, small_atlas, fold):
    by_tap = {node.tap: node for node in reversed(graph.nodes) if node.feature}
    assert "lm.2" in by_tap
    assert min(abs(node.attribution) for node in by_tap.values()) > 1e-3
    for node in by_tap.values():
        spliced = partial(removal, small_atlas, SEQUENCE, node)
        assert node.measured == pytest.approx(graph.value - log_odds(fold(splices=spliced())), abs=1e-4)
        expected = slope(lambda share, spliced=spliced: fold(splices=spliced(share)))
        assert node.attribution == pytest.approx(expected, rel=0.05, abs=2e-4)


def test_a_taps_nodes_and_remainder_add_up_to_the_slope_along_its_whole_state(graph, fold):
    for tap in graph.taps[1:]:
        expected = slope(lambda share, tap=tap: fold(splices={tap: lambda state: state * (1 - share)}), 0.01)
        total = sum(node.attribution for node in graph.nodes if node.tap == tap)
        assert total == pytest.approx(expected, rel=0.05, abs=1e-3)


def test_a_residue_is_measured_by_mutating_it(graph, esmfold):
    residues = {node.sites[0][0]: node for node in graph.nodes if node.kind == "residue"}
    assert set(CONTACT) < set(residues)
    for position, node in residues.items():
        mutant = SEQUENCE[: position - 1] + ("G" if SEQUENCE[position - 1] == "A" else "A") + SEQUENCE[position:]
        assert node.measured == pytest.approx(graph.value - log_odds(esmfold.fold(mutant, 0)), abs=1e-4)
        assert node.attribution == pytest.approx(graph.residues[position - 1])


def test_a_residues_prediction_is_the_slope_toward_its_substitute(graph, esmfold):
    mutant = SEQUENCE[:10] + "A" + SEQUENCE[11:]
    inputs = esmfold.prepare([SEQUENCE], 0, [])
    toward = esmfold.language.embedding(mutant) - esmfold.language.embedding(SEQUENCE)
    direct = esmfold.start(inputs._replace(sequences=[mutant])).single - esmfold.start(inputs).single

    @torch.no_grad()
    def value(share):
        start = esmfold.start(esmfold.splice_language(inputs, {Tap("lm", 0): lambda state: state + share * toward}))
        end, _ = run_blocks(esmfold.blocks, start._replace(single=start.single + share * direct), range(6))
        return float(esmfold.distogram(end.pair[0]).log_odds(8.0)[2, 10])

    assert abs(graph.residues[10]) > 1e-3
    assert graph.residues[10] == pytest.approx((value(-0.01) - value(0.01)) / 0.02, rel=0.05, abs=2e-4)


def test_an_edge_is_what_its_target_loses_times_that_targets_slope(graph, small_atlas, fold):
    nodes = {node.id: node for node in graph.nodes}
    between = [edge for edge in graph.edges if nodes[edge.source].feature and nodes[edge.target].feature]
    for edge in sorted(between, key=lambda edge: -abs(edge.weight))[:4]:
        target = nodes[edge.target]
        tap, index = parse_feature(target.feature)
        dictionary = small_atlas.analyzer.encoder.dictionaries[tap]
        real = fold([target.tap]).states[target.tap]
        without = fold([target.tap], removal(small_atlas, SEQUENCE, nodes[edge.source])).states[target.tap]
        lost = torch.zeros_like(real)
        for site in target.sites:
            at = tuple(position - 1 for position in site)
            lost[at] = ((real - without)[at] @ dictionary.encoder[index]) * dictionary.W_dec[index]
        expected = slope(lambda share: fold(splices={target.tap: real - share * lost}), 0.1)  # noqa: B023
        assert abs(expected) > 1e-3
        assert edge.weight == pytest.approx(expected, rel=0.05, abs=1e-4)


def test_edges_run_forward_and_lead_from_the_residues_to_the_last_tap(graph):
    places = {node.id: graph.taps.index(node.tap) for node in graph.nodes}
    assert all(places[edge.source] < places[edge.target] for edge in graph.edges)
    reached = {node.id for node in graph.nodes if node.kind == "residue"}
    for edge in sorted(graph.edges, key=lambda edge: places[edge.source]):
        if edge.source in reached:
            reached.add(edge.target)
    assert len(graph.taps) - 1 in {places[name] for name in reached}


def test_the_nodes_come_first_and_are_the_same_when_memory_is_short(graph, small_atlas, monkeypatch):
    monkeypatch.setitem(gradients._KEPT_BYTES, "cpu", 0)
    early = []
    shares = []
    frugal = small_atlas.why(SEQUENCE, CONTACT, checks=0, on_nodes=early.append, on_progress=shares.append)
    assert [(one.complete, bool(one.edges)) for one in (*early, frugal)] == [(False, False), (True, True)]
    assert [node.id for node in early[0].nodes] == [node.id for node in graph.nodes]
    expected = [node.attribution for node in graph.nodes]
    assert [node.attribution for node in frugal.nodes] == pytest.approx(expected, abs=1e-5)
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_with_recycles_the_last_pass_is_explained(small_atlas, esmfold, monkeypatch):
    own = small_atlas.analyzer.encoder
    recycling = Encoder(own.model, own.dictionaries, own.provenance.model_copy(update={"recycles": 2}))
    monkeypatch.setattr(small_atlas.analyzer, "encoder", recycling)
    graph = small_atlas.why(SEQUENCE, CONTACT, checks=40)
    assert graph.value == pytest.approx(log_odds(esmfold.fold(SEQUENCE, 2)), abs=1e-4)
    node = next(node for node in graph.nodes if node.tap == "lm.2")
    spliced = esmfold.fold(SEQUENCE, 2, splices=removal(small_atlas, SEQUENCE, node))
    assert node.measured == pytest.approx(graph.value - log_odds(spliced), abs=1e-4)


def test_a_set_of_contacts_is_explained_by_their_mean(small_atlas, fold):
    both = small_atlas.why(SEQUENCE, contacts=[CONTACT, (1, 14)], nodes_only=True)
    apart = [small_atlas.why(SEQUENCE, one, nodes_only=True).residues for one in (CONTACT, (1, 14))]
    assert both.residues == pytest.approx(np.mean(apart, axis=0), abs=1e-5)
    between = small_atlas.why(SEQUENCE, segments=((9, 14), (1, 4)), nodes_only=True).target.sites
    assert all(i <= 4 and j >= 9 for i, j in between)
    assert max(float(fold().contacts[i - 1, j - 1]) for i, j in between) == float(fold().contacts[:4, 8:].max())
    assert all(2 in site for site in small_atlas.why(SEQUENCE, around=[2], nodes_only=True).target.sites)


@pytest.mark.parametrize(("tap", "site"), [("pair.3", (2, 9)), ("single.3", (4,)), ("lm.2", (4,))])
def test_a_feature_at_a_site_is_explained_by_what_comes_before_it(small_atlas, fold, tap, site):
    strongest = next(one for one in small_atlas.inspect(SEQUENCE, site=site).site if one.id.startswith(tap))
    graph = small_atlas.why(SEQUENCE, feature=strongest.id, site=site, nodes=12)
    assert graph.value == pytest.approx(strongest.value, abs=1e-4)
    earlier = {"lm.2", "single.0", "pair.0", "single.2", "pair.2"} if tap != "lm.2" else set()
    assert set(graph.taps) == {"residues", *earlier}
    assert all(node.measured for node in graph.nodes if node.kind != "remainder")


def test_splicing_an_early_layer_changes_the_later_ones_and_an_unchanged_state_changes_nothing(fold):
    taps = ["lm.0", "lm.1", "lm.2"]
    real = fold(taps)
    for name in taps:
        assert fold(splices={name: real.states[name]}).ca.equal(real.ca)
    flipped = fold(taps, {"lm.1": real.states["lm.1"].flip(0)})
    assert flipped.states["lm.0"].equal(real.states["lm.0"])
    assert flipped.states["lm.1"].equal(real.states["lm.1"].flip(0))
    assert not flipped.states["lm.2"].allclose(real.states["lm.2"], atol=0.01)


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ({"contact": (3, 3)}, "two different residues"),
        ({"contact": (0, 5)}, "no position 0"),
        ({"contacts": [(1, 5), (2, 15)]}, "run from 1 to 14"),
        ({"contact": (1, 2, 3)}, "contact: "),
        ({}, "one target"),
        ({"call": ("disulfide", 3)}, "No head of this atlas"),
        ({"contact": CONTACT, "feature": "pair.2.1"}, "one target"),
        ({"contact": CONTACT, "site": (3,)}, "give the feature"),
        ({"contact": CONTACT, "nodes": 0}, "1 to 400 nodes"),
        ({"segments": ((1, 6), (6, 9))}, "overlap"),
        ({"feature": "pair.1.1"}, "no feature pair.1.1"),
        ({"feature": "pair.2.1", "site": (3,)}, "2 position"),
    ],
)
def test_a_bad_question_is_refused_before_the_model_loads(small_atlas, question, cause):
    atlas = foldlens.open_atlas(small_atlas.folder)
    with pytest.raises(foldlens.Refusal, match=cause):
        atlas.why(SEQUENCE, **question)
    assert "encoder" not in vars(atlas.analyzer)


def test_a_label_is_held_to_the_sites_of_its_node(sapling):
    protein = Protein("G", PEPTIDES["P06654"][1])
    describer = SiteDescriber(protein, sapling.fold(protein.sequence), [(5, 52), (5, 6)])
    assert describer.site((52,)) == "F52, in a strand, buried"
    fits, here, note, _ = describer.fit("Glycine with positive φ", [(52,)], [1])
    assert (fits, here) == (False, None)
    assert '"glycine"' in note
    assert describer.fit("Buried aromatic residue in a strand", [(52,)], [1]).label_fits
    assert describer.fit("Buried glycine", [(52,)], [1])[:2] == (False, "Buried residue")
    assert describer.fit("Residue at an active site", [(52,)], [1]).label_fits is None
    label = "Pairs between hydrophobic residues, 1 forward in sequence"
    assert describer.fit(label, [(5, 52), (5, 6)], [1, 3]).label_fits
    assert describer.fit(label, [(5, 52), (5, 6)], [3, 1])[:2] == (False, "Pairs between hydrophobic residues")


def test_saplings_graph_reaches_its_heads_and_says_why_not(sapling):
    atlas = foldlens.open_atlas(precision="float32", device="cpu")
    graph = atlas.why(WW_DOMAIN, (7, 20), checks=10)
    assert graph.agreement > 0.9
    assert "makes the contact E7-F20" in graph.summary
    kinds = {node.id: node.kind for node in graph.nodes}
    routes = {(kinds[edge.source], kinds[edge.target]) for edge in graph.edges}
    assert {("residue", "head"), ("residue", "feature"), ("head", "feature")} <= routes

    # Every head's writes, with the biases, are what the trunk really reads.
    inputs = sapling.prepare([WW_DOMAIN], 0, [])
    written = torch.cat([sapling.projection.bias, sapling.language.esm.contact_head.regression.bias])
    layers = []
    sapling.language.states([WW_DOMAIN], lambda layer, maps: layers.append(sapling.head_writes(layer, maps[0])))
    written = written + sum(torch.einsum("hpij,hpc->ijc", *writes) for writes in layers)
    torch.testing.assert_close(written, inputs.language.channels[0], atol=1e-3, rtol=1e-3)

    head = next(node for node in graph.nodes if node.kind == "head")
    layer, index = (int(number) - 1 for number in head.id.split(".")[1:])
    write = torch.zeros_like(written)
    for i, j in head.sites:
        write[i - 1, j - 1] = layers[layer].strengths[index, :, i - 1, j - 1] @ layers[layer].directions[index]

    def without(share):
        language = inputs.language._replace(channels=inputs.language.channels - share * write)
        return log_odds(sapling.finish(inputs._replace(language=language), [], {})[0], (7, 20))

    assert head.measured == pytest.approx(graph.value - without(1), abs=1e-3)
    assert head.attribution == pytest.approx((without(-0.05) - without(0.05)) / 0.1, rel=0.05)

    # The residues' attributions come through the heads as well as the last layer.
    toward = torch.zeros_like(inputs.language.layers[0][0])
    toward[7] = (sapling.language.embedding("A") - sapling.language.embedding("K"))[0]
    direct = (
        sapling.start(inputs._replace(sequences=[WW_DOMAIN.replace("EKR", "EAR")])).single
        - sapling.start(inputs).single
    )

    @torch.no_grad()
    def moved(share):
        start = sapling.start(sapling.splice_language(inputs, {Tap("lm", 0): lambda state: state + share * toward}))
        end, _ = run_blocks(sapling.blocks, start._replace(single=start.single + share * direct), range(8))
        return float(sapling.distogram(end.pair[0]).log_odds(8.0)[6, 19])

    assert graph.residues[7] == pytest.approx((moved(-0.02) - moved(0.02)) / 0.04, rel=0.1)

    apart = atlas.why(WW_DOMAIN, (12, 33), nodes_only=True)
    assert "does not make the contact R12-S33" in apart.summary
    assert sum(node.attribution for node in apart.nodes if node.feature) < 0


def test_a_calls_graph_ends_at_its_head_and_a_mutation_is_measured_as_the_call_changes(sapling):
    atlas = foldlens.open_atlas(precision="float32", device="cpu")
    finger = "MERPYACPVESCDRRFSRSDELTRHIRIHTGQKP"
    protein = atlas.annotate(finger).proteins[0]
    ligand = min((site for site in protein.sites if site.type == "metal_binding"), key=lambda site: site.score)
    graph = atlas.why(finger, call=("metal_binding", ligand.start), nodes=10, checks=4)
    assert graph.target.probability == pytest.approx(ligand.score, abs=2e-3)
    assert graph.taps[-1] == atlas.stores.sites.heads.tap
    assert {node.id for node in graph.nodes} & {feature.id for feature in ligand.features}
    heads = atlas.stores.sites.heads
    output = [(one.type, one.ligand) for one in heads.sites].index((ligand.type, ligand.ligand))
    row = ligand.start - 1
    mutant = finger[:row] + substitute(finger[row]) + finger[row + 1 :]
    head = load_head(atlas.stores.sites.head_weights(heads), "sites")
    states = sapling.language_states([finger, mutant], Tap.parse(heads.tap).block)
    before, after = (head.logits(state)[row, output] for state in states)
    measured = next(node for node in graph.nodes if node.id == f"residue.{ligand.start}").measured
    assert measured == pytest.approx(heads.sites[output].slope * (before - after), abs=0.02)

    region = protein.regions[0]
    graph = atlas.why(finger, call=(region.type, region.end), nodes_only=True)
    assert graph.target.probability == pytest.approx(region.score, abs=0.05)
    with pytest.raises(foldlens.Refusal, match="calls no metal binding at position 1 "):
        atlas.why(finger, call=("metal_binding", 1))
