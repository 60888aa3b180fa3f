"""The names that people use for organisms."""

import re
from collections import Counter
from collections.abc import Iterable

_KNOWN_BY_COMMON_NAME = {"Homo sapiens", "Mus musculus", "Saccharomyces cerevisiae"}
_NAMED_SPECIES = 2

# By species, or by genus where all its species go by the same name.
_COMMON_NAMES = {
    "Homo sapiens": "human",
    "Pan troglodytes": "chimpanzee",
    "Macaca": "macaque monkey",
    "Mus": "mouse mice murine",
    "Rattus": "rat",
    "Cavia porcellus": "guinea pig",
    "Oryctolagus cuniculus": "rabbit",
    "Bos": "cow cattle bovine",
    "Ovis aries": "sheep ovine",
    "Capra hircus": "goat",
    "Sus scrofa": "pig porcine",
    "Equus caballus": "horse equine",
    "Canis": "dog canine",
    "Felis catus": "cat feline",
    "Physeter": "sperm whale",
    "Gallus gallus": "chicken hen",
    "Xenopus": "frog",
    "Danio rerio": "zebrafish fish",
    "Takifugu": "pufferfish fugu fish",
    "Strongylocentrotus": "sea urchin",
    "Drosophila": "fruit fly",
    "Anopheles": "mosquito",
    "Apis": "honeybee honey bee",
    "Bombyx mori": "silkworm",
    "Caenorhabditis": "worm nematode",
    "Hirudo": "leech",
    "Conus": "cone snail",
    "Aequorea": "jellyfish",
    "Dictyostelium": "slime mould mold",
    "Plasmodium": "malaria",
    "Saccharomyces cerevisiae": "yeast bakers budding",
    "Schizosaccharomyces pombe": "yeast fission",
    "Arabidopsis thaliana": "thale cress",
    "Oryza sativa": "rice",
    "Zea mays": "maize corn",
    "Triticum": "wheat",
    "Hordeum vulgare": "barley",
    "Glycine max": "soybean soy",
    "Pisum sativum": "pea",
    "Spinacia oleracea": "spinach",
    "Nicotiana": "tobacco",
    "Solanum lycopersicum": "tomato",
    "Solanum tuberosum": "potato",
}


def is_locator(origin: str) -> bool:
    """An origin such as `github:owner/name` says where rows were collected, which tells a biologist nothing."""
    return bool(re.fullmatch(r"[a-z]+:\S+", origin))


def _common_names(species: str) -> list[str]:
    return (_COMMON_NAMES.get(species) or _COMMON_NAMES.get(species.split()[0], "")).split()


def other_names(species: str) -> list[str]:
    """What else a species of two words is searched by: its abbreviation as one word, and its common names."""
    genus, epithet = species.split()
    return [f"{genus[0]}{epithet}", *_common_names(species)]


def _short_name(organism: str) -> str:
    genus, *rest = organism.partition("(")[0].split() or ["unnamed"]
    if not rest:
        return genus
    species = f"{genus} {rest[0]}"
    return _common_names(species)[0] if species in _KNOWN_BY_COMMON_NAME else f"{genus[0]}. {rest[0]}"


def describe_species(organisms: Iterable[str]) -> str:
    """The commonest species first, as in `yeast and B. subtilis`."""
    names = [name for name, _ in Counter(map(_short_name, organisms)).most_common()]
    others = len(names) - _NAMED_SPECIES
    if others <= 0:
        return " and ".join(names)
    return f"{', '.join(names[:_NAMED_SPECIES])} and {others} other species"
