from pathlib import Path

import pytest

from foldlens import Refusal
from foldlens.models import locations


@pytest.mark.parametrize("name", ["lab/model", "facebook/esmfold_v1", "absent"])
def test_a_missing_path_is_a_missing_folder_even_if_it_reads_as_a_hub_id(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(locations, "hub_file", lambda *_: pytest.fail("A path was sent to the hub."))
    with pytest.raises(Refusal, match=f"There is no folder {name}"):
        locations.locate(Path(name))
