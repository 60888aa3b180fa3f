"""Builds the pages into the wheel. An editable install leaves that to `make pages`."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildPages(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        if (npm := shutil.which("npm")) is None:
            raise RuntimeError("Building foldlens needs Node.js 20.19 or newer, for its pages.")
        for arguments in (["ci"], ["run", "build"]):
            subprocess.run([npm, *arguments], cwd=Path(self.root) / "frontend", check=True)
