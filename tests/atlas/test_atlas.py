import shutil

import pytest

import foldlens
from foldlens.storage.layout import BUNDLED


@pytest.fixture
def moved(small_atlas, tmp_path):
    return shutil.copytree(small_atlas.folder, tmp_path / "moved")


def edit_manifest(folder, old, new):
    (folder / "manifest.json").write_text((folder / "manifest.json").read_text().replace(old, new))


def test_a_moved_atlas_reads_the_same(small_atlas, moved):
    feature = small_atlas.features().items[0].id
    assert foldlens.open_atlas(moved).feature(feature) == small_atlas.feature(feature)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: edit_manifest(folder, '"format_version": 2', '"format_version": 3'), "has format 3"),
        (lambda folder: edit_manifest(folder, "{", "["), "manifest .* is damaged"),
        (lambda folder: edit_manifest(folder, '"pair.0"', '"../pair.0"'), "not a tap"),
        (lambda folder: (folder / "proteins" / "00000.parquet").unlink(), "00000.parquet is missing"),
        (lambda folder: (folder / "edges/0.parquet").write_text("PAR1"), "is damaged"),
        (lambda folder: (folder / "link").symlink_to(folder.parent), "leads out of the atlas"),
    ],
)
def test_a_damaged_newer_or_escaping_atlas_is_refused(moved, damage, message):
    damage(moved)
    with pytest.raises(foldlens.Refusal, match=message):
        foldlens.open_atlas(moved)


def test_a_swapped_dictionary_is_refused(moved):
    shutil.copy(moved / "dictionaries/pair.0/sae_weights.safetensors", moved / "dictionaries/pair.2")
    with pytest.raises(foldlens.Refusal, match="not the one that the atlas was built with"):
        foldlens.open_atlas(moved).annotate("MKV")


def test_labels_and_detectors_of_another_dictionary_are_refused(moved):
    shutil.copy(BUNDLED / "detectors.json", moved)
    with pytest.raises(foldlens.Refusal, match="belong to other dictionaries"):
        foldlens.open_atlas(moved).annotate("MKV")
    shutil.copy(BUNDLED / "labels/0.parquet", moved / "labels")
    with pytest.raises(foldlens.Refusal, match="belong to another dictionary"):
        foldlens.open_atlas(moved)


def test_the_bundled_atlas_is_small_and_belongs_to_the_bundled_weights(sapling):
    atlas = foldlens.open_atlas()
    assert atlas.model == sapling.info
    assert atlas.manifest.corpus.proteins >= 2000
    language = atlas.manifest.dictionaries["lm.24"]
    assert language.features >= 8192
    assert language.training_rows >= 3e6
    assert sum(path.stat().st_size for path in BUNDLED.rglob("*") if path.is_file()) < 80e6


@pytest.mark.parametrize(
    ("words", "first"), [("p53", "P04637"), ("KRAS", "P01116"), ("gfp", "P42212"), ("p5348", "P5348")]
)
def test_a_visitors_search_finds_the_well_known_protein_first(words, first):
    assert foldlens.open_atlas().proteins(words).items[0].id.startswith(first)


def test_an_edit_from_python_leads_until_it_is_reverted(server):
    atlas = foldlens.open_atlas()
    feature = atlas.features().items[0]
    atlas.edit_label(feature.id, "mine")
    assert foldlens.open_atlas().feature(feature.id).label == "mine"
    atlas.edit_label(feature.id, None)
    assert atlas.feature(feature.id).label == feature.label
    assert {edit.label for edit in atlas.label_history(feature.id)} == {"mine", None}
