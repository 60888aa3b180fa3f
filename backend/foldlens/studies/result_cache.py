"""Results that took the model to compute, stored on disk so that studies share them and a stopped run resumes."""

import hashlib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
from filelock import FileLock

from foldlens.analysis.analyzer import Analyzer
from foldlens.files import write_arrays
from foldlens.provenance import installed_version
from foldlens.studies.observations import Arrays


class ResultCache:
    """A result's `key` must name all that it depends on, apart from the model, the dictionaries and the detectors."""

    def __init__(self, root: Path, analyzer: Analyzer) -> None:
        self._root = root
        self._analyzer = analyzer

    @cached_property
    def _folder(self) -> Path:
        """Found on first use, because it loads the model and some studies need none."""
        provenance = self._analyzer.encoder.provenance.model_dump_json()
        detectors = self._analyzer.atlas.sites.detectors.model_dump_json()
        digest = hashlib.sha256((provenance + detectors).encode()).hexdigest()
        return self._root / f"{installed_version()}-{digest[:16]}"

    def file(self, key: str, compute: Callable[[], Arrays]) -> Path:
        """The result's file, which is computed if it is absent."""
        path = self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.npz"
        if not path.exists():
            with FileLock(path.with_suffix(".lock")):  # Studies may run side by side.
                if not path.exists():
                    write_arrays(path, compute())
        return path

    def arrays(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        with np.load(self.file(key, compute)) as stored:
            return dict(stored)
