"""The atlases that a server shows, by their names, their keys, and the keys that they had before they grew."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePath

from foldlens.atlas.atlas import Atlas
from foldlens.catalog import atlas_lineage
from foldlens.catalog.database import UNAVAILABLE
from foldlens.jobs.queue import Jobs
from foldlens.logs import log_failure

# The folders of an absolute path, up to its last part. A URL's path and a route of the API do not match.
_FOLDERS = re.compile(r"""(?<![^\s'"(=])/(?!api/)(?:[^\s/'"]+/)+""")


class ServedAtlases:
    def __init__(self, atlases: Sequence[Atlas], home: Path) -> None:
        names = [atlas.folder.name for atlas in atlases]
        self.atlases = {
            name if names.count(name) == 1 else f"{name}-{number}": atlas
            for number, (name, atlas) in enumerate(zip(names, atlases, strict=True), 1)
        }
        self.successors: dict[str, str] = {}
        """For each earlier key, the key of the atlas that now answers to it."""
        folders = {str(home.expanduser())}
        for atlas in atlases:
            folders |= {str(atlas.folder), atlas.model.source, atlas.manifest.scorer}
        self._folders = sorted((one for one in folders if PurePath(one).is_absolute()), key=len, reverse=True)

    def follow_growth(self, jobs: Jobs) -> None:
        """Take over the keys and the unfinished jobs of the atlases that these have grown from."""
        manifests = {name: atlas.manifest for name, atlas in self.atlases.items()}
        try:
            atlas_lineage.remember(jobs.engine, manifests)
            names = atlas_lineage.successors(jobs.engine, manifests)
            self.successors = {key: manifests[name].key for key, name in names.items()}
            jobs.move(self.successors)
        except UNAVAILABLE as error:  # The atlases can still be browsed.
            log_failure("The catalog could not record the atlases", error)

    def current_key(self, key: str) -> str:
        return self.successors.get(key, key)

    def without_paths(self, message: str) -> str:
        """Messages are written for the machine's own user. A visitor is told a file's name, and not where it lies."""
        for folder in self._folders:  # These may hold spaces, at which the pattern would stop.
            message = message.replace(folder, PurePath(folder).name)
        return _FOLDERS.sub("", message)
