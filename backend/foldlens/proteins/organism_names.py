"""Names for the kinds of protein that detectors are scored on apart."""

import re
from collections import Counter
from collections.abc import Iterable

_EVERYDAY_NAMES = {"Homo sapiens": "human", "Mus musculus": "mouse", "Saccharomyces cerevisiae": "yeast"}
_NAMED_SPECIES = 2


def is_locator(origin: str) -> bool:
    """An origin such as `github:owner/name` says where rows were collected, which tells a biologist nothing."""
    return bool(re.fullmatch(r"[a-z]+:\S+", origin))


def _short_name(organism: str) -> str:
    genus, *rest = organism.partition("(")[0].split() or ["unnamed"]
    if not rest:
        return genus
    return _EVERYDAY_NAMES.get(f"{genus} {rest[0]}", f"{genus[0]}. {rest[0]}")


def describe_species(organisms: Iterable[str]) -> str:
    """The commonest species first, as in `yeast and B. subtilis`."""
    names = [name for name, _ in Counter(map(_short_name, organisms)).most_common()]
    others = len(names) - _NAMED_SPECIES
    if others <= 0:
        return " and ".join(names)
    return f"{', '.join(names[:_NAMED_SPECIES])} and {others} other species"
