"""Atlases from the hub, through its own client, against a stand-in."""

from tests.commands import foldlens


def test_an_atlas_opens_from_a_repository_id_and_again_when_the_hub_is_gone(hub, server, small_atlas, tmp_path):
    options = {"env": hub("dataset", "lab/atlas", small_atlas.folder), "cwd": tmp_path}
    expected = foldlens("scores", small_atlas.folder).stdout
    assert "explained variance" in expected
    fetched = foldlens("scores", "lab/atlas", **options)
    assert (fetched.returncode, fetched.stdout) == (0, expected), fetched.stderr
    assert "There is no folder lab/other" in foldlens("scores", "lab/other", **options).stderr
    options["env"]["HF_HUB_OFFLINE"] = "1"
    assert "read-only" in foldlens("study", "lab/atlas", **options).stderr

    server.seen.clear()
    del options["env"]["HF_HUB_OFFLINE"]
    (tmp_path / "lab").mkdir()
    assert "is not an atlas" in foldlens("scores", "lab/atlas", **options).stderr
    assert server.seen == []
