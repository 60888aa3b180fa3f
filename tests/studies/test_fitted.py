import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from foldlens import Refusal
from foldlens.atlas.atlas import Atlas
from foldlens.atlas.fitted_proteins import read_fitted, sketches_of, write_sketches
from foldlens.pipeline.reuse import copy_fitted
from foldlens.proteins.sequences import Protein
from foldlens.proteins.sketches import CLASSES, digest, resembling, sketch
from foldlens.storage import layout
from foldlens.studies.exclusion import FittedProteins, fitted_proteins
from tests.samples import UBIQUITIN

LETTERS = list("".join(CLASSES))


def random_sequences(count, seed, letters=LETTERS):
    return ["".join(row) for row in np.random.default_rng(seed).choice(letters, (count, 150))]


def homologue(sequence):
    """About 70% identical, with a deletion."""
    random = np.random.default_rng(list(sequence.encode()))
    changed = [random.choice(LETTERS) if random.random() < 0.3 else letter for letter in sequence]
    return "".join(changed[:60] + changed[63:])


def atlas_of(sequences, folder, manifest):
    return SimpleNamespace(folder=folder, manifest=manifest, proteins=SimpleNamespace(sequences=lambda: sequences))


@pytest.fixture(scope="module")
def bundled():
    return Atlas()


def test_sketches_recognise_proteins_and_their_homologues_and_pass_others():
    fitted = random_sequences(40, 1)
    sketches = list(map(sketch, fitted))
    assert resembling([*fitted, *map(homologue, fitted)], sketches).all()
    assert not resembling([*random_sequences(40, 2), "MKV", "X" * 50], sketches).any()


def test_a_shared_composition_is_no_homology():
    greasy = list("LLLIIVVFAAGSTW")
    assert resembling(random_sequences(40, 1, greasy), list(map(sketch, random_sequences(40, 2, greasy)))).sum() <= 2


def test_a_sketch_cannot_tell_any_residue():
    others = "".join(letters[1:] + letters[0] for letters in CLASSES)
    swapped = UBIQUITIN.translate(str.maketrans("".join(CLASSES), others))
    assert all(one != other for one, other in zip(UBIQUITIN, swapped, strict=True))
    assert sketch(swapped).words.tolist() == sketch(UBIQUITIN).words.tolist() != []


def test_the_bundled_sketches_are_still_what_their_sequences_give(bundled):
    stored = {one.digest: one.words.tolist() for one in read_fitted(bundled.folder)}
    fitted = fitted_proteins(bundled).sequences
    assert len(fitted) == bundled.manifest.corpus.proteins  # `lm.24` was trained on them all, and keeps digests alone.
    own = [sequence for sequence in fitted if stored.get(digest(sequence))]
    assert len(own) >= 90
    assert [stored[digest(sequence)] for sequence in own] == [sketch(sequence).words.tolist() for sequence in own]


def test_a_build_sketches_only_what_it_fitted_on(small_atlas):
    sample = small_atlas.manifest.sample
    stored = read_fitted(small_atlas.folder)
    assert len(stored) == sample.proteins - sample.held_out < sample.proteins
    assert len(fitted_proteins(small_atlas.stores).sequences) == len(stored)


def test_an_atlas_with_anothers_dictionaries_has_its_sketches(bundled, tmp_path):
    copy_fitted(bundled, tmp_path)
    assert (tmp_path / layout.FITTED).read_bytes() == (bundled.folder / layout.FITTED).read_bytes()


def test_proteins_at_hand_are_aligned_and_only_the_rest_are_sketches(bundled, tmp_path):
    own, held, given, absent = random_sequences(4, 1)
    write_sketches(tmp_path, sketches_of([own, given, absent]))
    atlas = atlas_of([("a", own), ("b", held)], tmp_path, bundled.manifest)
    fitted = fitted_proteins(atlas, [Protein("c", given)])
    assert set(fitted.sequences) == {own, given}
    assert [one.digest for one in fitted.sketches] == [digest(absent)]
    assert fitted.related(list(map(homologue, [own, held, given, absent]))).tolist() == [True, False, True, True]
    assert fitted.unchecked == []


def test_an_atlas_without_sketches_leaves_out_its_own_and_says_what_it_cannot_check(bundled, tmp_path):
    own, referred, other = random_sequences(3, 1)
    atlas = atlas_of([("a", own)], tmp_path, bundled.manifest)
    asked = list(map(homologue, [own, referred, other]))
    alone = fitted_proteins(atlas)
    assert alone.related(asked).tolist() == [True, False, False]
    assert alone.unchecked[0] == "the atlas's reference (proteins.parquet, train.parquet)"
    named = fitted_proteins(atlas, [Protein("b", referred)], ["proteins.parquet"])
    assert named.related(asked).tolist() == [True, True, False]
    assert named.unchecked[0] == "the atlas's reference (train.parquet)"


@pytest.mark.parametrize(("most", "kept", "left_out"), [(1, [7], 7), (2, [7, 9], 8), (5, [7, 9], 10)])
def test_others_are_drawn_in_place_of_fitted_proteins(most, kept, left_out):
    proteins = [Protein(str(at), sequence) for at, sequence in enumerate(random_sequences(12, 1))]
    fitted = FittedProteins(sketches=[sketch(one.sequence) for one in proteins if one.id not in ("7", "9")])
    assert fitted.first_unrelated(proteins, most) == ([proteins[at] for at in kept], left_out)


def test_a_damaged_table_is_refused(bundled, tmp_path):
    shutil.copyfile(bundled.folder / layout.MAP, tmp_path / layout.FITTED)
    with pytest.raises(Refusal, match=r"fitted\.parquet is damaged"):
        read_fitted(tmp_path)
