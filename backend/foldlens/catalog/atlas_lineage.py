"""Follow an atlas as it grows.

An atlas's key changes when it gains a tap or a protein. The catalog keeps the dictionaries behind each key, so that
what was stored under an earlier one is found with any atlas that still has the dictionaries that it names.
"""

from collections.abc import Collection, Iterator, Mapping
from itertools import combinations, islice

from sqlalchemy import Engine, select
from sqlalchemy.orm import Session

from foldlens.catalog.database import exclusive
from foldlens.catalog.tables import ANY_BUILD, AtlasKey, Job, View
from foldlens.storage.manifest import Manifest, key_of_atlas, key_of_dictionaries

Dictionaries = dict[str, str]
"""Each tap's, by checksum."""

_MAX_SUBSETS = 2**14  # Every subset of 14 taps, in a fraction of a second.


def _keys(dictionaries: Dictionaries, manifest: Manifest) -> dict[str, Dictionaries]:
    keys = key_of_dictionaries(dictionaries), key_of_atlas(dictionaries, manifest.corpus.checksum)
    return dict.fromkeys(keys, dictionaries)


def _smaller_sets(dictionaries: Dictionaries) -> Iterator[Dictionaries]:
    """The largest first."""
    for size in reversed(range(1, len(dictionaries))):
        yield from map(dict, combinations(dictionaries.items(), size))


def remember(engine: Engine, atlases: Mapping[str, Manifest]) -> None:
    """Record the keys of these atlases, which are given by name.

    foldlens 0.1.0 stored keys without their dictionaries. Such a key is recognised by working out the keys that each
    atlas would have had with fewer taps.
    """
    with exclusive(engine) as session:
        known = set(session.scalars(select(AtlasKey.key)))
        unexplained = set(session.scalars(select(View.dictionaries).union(select(Job.atlas)))) - known - {ANY_BUILD}
        for name, manifest in atlases.items():
            found = _keys(manifest.provenance.dictionaries, manifest)
            if unexplained - found.keys():
                for smaller in islice(_smaller_sets(manifest.provenance.dictionaries), _MAX_SUBSETS):
                    found |= {key: smaller for key in _keys(smaller, manifest) if key in unexplained}
            session.add_all(AtlasKey(key=key, dictionaries=found[key], name=name) for key in found.keys() - known)
            known.update(found)
            unexplained -= known


def successors(engine: Engine, atlases: Mapping[str, Manifest]) -> dict[str, str]:
    """For each key of an atlas that is not here, the name of one that has all its dictionaries, if there is one.

    Among several, one that is served under the same name comes first.
    """
    found: dict[str, str] = {}
    current = [manifest.key for manifest in atlases.values()]
    with Session(engine) as session:
        for earlier in session.scalars(select(AtlasKey).where(AtlasKey.key.not_in(current))):
            needed = earlier.dictionaries.items()
            if names := [name for name, one in atlases.items() if needed <= one.provenance.dictionaries.items()]:
                found[earlier.key] = earlier.name if earlier.name in names else names[0]
    return found


class KnownKeys:
    """The catalog's keys, as they bear on one atlas."""

    def __init__(self, engine: Engine, manifest: Manifest) -> None:
        self._ours = manifest.provenance.dictionaries
        with Session(engine) as session:
            self._known = {row.key: row.dictionaries for row in session.scalars(select(AtlasKey))}
        self._known |= _keys(self._ours, manifest)

    def agrees(self, key: str, taps: Collection[str]) -> bool:
        """Whether the key stands for this atlas's dictionaries at these taps; or, with none, at all of its own."""
        theirs = self._known.get(key)
        return theirs is not None and all(
            tap in theirs and theirs[tap] == self._ours.get(tap) for tap in taps or theirs
        )

    def agreeing(self, taps: Collection[str]) -> list[str]:
        return [key for key in self._known if self.agrees(key, taps)]
