import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from foldlens.atlas.atlas import Atlas
from foldlens.atlas.showcase.hairpin_story import hairpins
from foldlens.proteins.geometry import CA, distances


@pytest.fixture(scope="module")
def edits():
    return {}


@pytest.fixture(scope="module")
def atlas(edits):
    return Atlas(None, SimpleNamespace(current=lambda _: dict(edits)))


def story(atlas, name):
    return next(one for one in atlas.showcase.gallery().stories if one.name == name)


def test_a_hairpin_is_found_once_and_a_helix_has_none():
    out = [[3.3 * at, 0, at % 2] for at in range(7)]
    back = [[x, 4.8, z] for x, _, z in reversed(out)]
    (rungs,) = hairpins(np.array([*out, [23.2, 0.5, 1], [23.2, 4.3, 1], *back]))
    assert rungs == [(7 - step, 10 + step) for step in range(6)]
    turn = np.radians(100) * np.arange(30)
    assert not list(hairpins(np.stack([2.3 * np.cos(turn), 2.3 * np.sin(turn), 1.5 * np.arange(30)], 1)))


def test_the_opening_feature_lies_in_a_call_of_its_own_name(atlas):
    opening = atlas.showcase.opening()
    regions = atlas.findings.of(opening.protein.id).regions
    named = [one for one in regions if opening.feature.label.startswith(one.name)]
    assert any(one.start <= opening.activations.i[0] <= one.end for one in named)


def test_the_gallery_is_varied_and_lights_what_was_called(atlas):
    gallery = atlas.showcase.gallery()
    assert len({call.kind for call in gallery.calls}) >= 5
    assert len({call.protein.id for call in gallery.calls}) == len({call.name for call in gallery.calls}) == 8
    for call in gallery.calls:
        findings = atlas.findings.of(call.protein.id)
        called = [one for one in [*findings.regions, *findings.sites] if one.type == call.kind]
        assert (call.start, call.end) in [(one.start, one.end) for one in called]
        assert all(any(one.start <= at <= one.end for one in called) for at in call.drawing.lit)
    assert len({gallery.features[one.feature].category for one in gallery.examples}) == 4


def test_a_drawing_is_the_fold_turned_and_never_its_mirror_image(atlas):
    for call in atlas.showcase.gallery().calls:
        ca = atlas.proteins.atoms(call.protein.id)[:, CA]
        trace = np.array(call.drawing.trace)
        assert np.abs(distances(trace) - distances(ca)).max() < 0.2
        assert np.linalg.det((trace - trace.mean(0)).T @ (ca - ca.mean(0))) > 0


def test_the_site_story_names_the_residues_that_were_called(atlas):
    step = story(atlas, "site").steps[1]
    sequence = atlas.proteins.as_input(step.protein).sequence
    scores = {site.start: site.score for site in atlas.findings.of(step.protein).sites if site.type == "metal_binding"}
    named = [(letter, int(at)) for letter, at in re.findall(r"\b([A-Z])(\d+)\b", step.text)]
    assert named == [(sequence[at - 1], at) for at in step.marks[0].positions]
    assert 0 <= min(scores[at] for _, at in named) - float(re.search(r"at least (\d\.\d\d)", step.text)[1]) < 0.0101


def test_the_hairpin_story_follows_edges_that_raise_its_feature(atlas):
    first, _, feeding, _ = story(atlas, "hairpin").steps
    apart = distances(atlas.proteins.atoms(first.protein)[:, CA])
    assert all(apart[i - 1, j - 1] < 6 for i, j in first.marks[0].pairs)
    assert len(feeding.features) > 1
    for source, target in zip(feeding.features, feeding.features[1:], strict=False):
        assert atlas.circuits.edge(source, target).weight == max(
            e.weight for e in atlas.circuits.edges(target, "in").items
        )


def test_the_mutation_story_sets_a_buried_residue_against_an_exposed_one(atlas):
    step = story(atlas, "mutation").steps[-1]
    protein = atlas.proteins.folded(step.protein)
    core, control = (mark.positions[0] for mark in step.marks)
    assert step.variants == [f"{protein.sequence[at - 1]}{at}D" for at in (core, control)]
    crowding = (distances(np.array(protein.ca)) < 10).sum(1)
    assert crowding[core - 1] > np.median(crowding) > crowding[control - 1]


def test_an_edited_label_shows_at_once(atlas, edits):
    opening = atlas.showcase.opening().feature.id
    example = atlas.showcase.gallery().examples[0].feature
    edits |= {opening: "mine", example: "mine"}
    shown = [atlas.showcase.opening().feature.label, atlas.showcase.gallery().features[example].label]
    edits.clear()
    assert shown == ["mine", "mine"]


def test_an_atlas_without_findings_or_good_labels_shows_what_it_has():
    atlas = Atlas(Path(__file__).parents[1] / "released/atlas")
    gallery = atlas.showcase.gallery()
    assert atlas.showcase.opening().activations.values
    assert (gallery.calls, len(gallery.examples)) == ([], 8)
    assert [one.name for one in gallery.stories] == ["mutation"]
