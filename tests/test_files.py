import os

import pytest
import torch
from safetensors.torch import save_file

from foldlens.files import atomic, write_text


def test_tensors_get_the_permissions_of_any_other_file(tmp_path, request):
    # Under a private umask every file is private, and the test could not fail.
    previous = os.umask(0o022)
    request.addfinalizer(lambda: os.umask(previous))
    with atomic(tmp_path / "tensors") as partial:
        save_file({"a": torch.zeros(1)}, partial)
    (tmp_path / "plain").touch()
    assert (tmp_path / "tensors").stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "kept").write_text("old")
    with pytest.raises(UnicodeError):
        write_text(tmp_path / "kept", "half of a surrogate pair: \ud800")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"kept": "old"}
