"""Everything that a measured label can say of one residue."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy.ndimage import uniform_filter1d

from foldlens.features.label_records import Category
from foldlens.features.measured_labels.terms import IDENTITY, Fact, Term, with_article
from foldlens.features.residue_properties import BURIED, HELIX, LOOP, NONE, SHAPES, STRAND, Residues
from foldlens.proteins.known_sites import SITE_TYPES
from foldlens.proteins.sequences import ALPHABET

_NAMES = (
    "alanine arginine asparagine aspartate cysteine glutamine glutamate glycine histidine isoleucine leucine lysine "
    "methionine phenylalanine proline serine threonine tryptophan tyrosine valine"
)
TYPES = dict(zip(_NAMES.split(), ALPHABET, strict=False))
CLASSES = {
    "aliphatic": "ILMV",
    "hydrophobic": "ACFILMVWY",
    "large hydrophobic": "FILMWY",
    "β-branched": "ITV",
    "aromatic": "FHWY",
    "acidic": "DE",
    "basic": "HKR",
    "charged": "DEKR",
    "polar": "DEHKNQRST",
    "long polar": "EKQR",
    "short polar": "DNST",
    "small": "AGS",
    "helix-breaking": "DGNP",
}
_SITE_WORDS = (
    "in a disulfide",
    "at a glycosylation site",
    "at an active site",
    "at a metal-binding site",
    "at a ligand-binding site",
    "at a modified site",
    "in a transmembrane span",
    "in a signal peptide",
)
_NEIGHBOURS = (-4, -3, -2, -1, 1, 2, 3, 4)
_STRETCH_WINDOW = 11


def _is_one_of(residues: Residues, letters: str) -> np.ndarray:
    return np.asarray(np.array([letter in letters for letter in ALPHABET])[residues.letter])


def _holds_at_offset(residues: Residues, truth: np.ndarray, offset: int) -> np.ndarray:
    """Whether `truth` holds `offset` residues further along the same chain."""
    there = residues.position + offset
    return np.asarray(np.roll(truth, -offset) & (there >= 1) & (there <= residues.length))


def _offset_words(offset: int, what: str) -> str:
    return f"{'just' if abs(offset) == 1 else abs(offset)} {'before' if offset > 0 else 'after'} {what}"


def element_starts(residues: Residues) -> np.ndarray:
    """Where each helix, strand and loop begins."""
    return np.asarray((np.diff(residues.shape, prepend=-1) != 0) | (residues.position == 1))


def _letters_by_name() -> dict[str, str]:
    return TYPES | {f"{name} residue": letters for name, letters in CLASSES.items()}


def identity(residues: Residues) -> Iterator[Fact]:
    for name, letters in _letters_by_name().items():
        yield Term(name, IDENTITY, "chemical", role="noun"), _is_one_of(residues, letters)


def position(residues: Residues) -> Iterator[Fact]:
    at = residues.position
    length = residues.length
    for end, side, distance in (("first", "N", at), ("last", "C", length - at + 1)):
        yield Term(f"at the {side} terminus", "position", "positional"), distance == 1
        for count in (3, 6, 12, 24, 48):
            yield Term(f"among the {end} {count}", "position", "positional"), distance <= count
        yield Term(f"in the {side}-terminal quarter", "position", "positional"), distance <= length / 4
        yield Term(f"in the {side}-terminal half", "position", "positional"), distance <= length / 2
    for count in (50, 100):
        yield Term(f"in a chain of under {count} residues", "length", "positional"), length < count


def secondary_structure(residues: Residues) -> Iterator[Fact]:
    def term(words: str, topic: str = "shape") -> Term:
        return Term(words, topic, "secondary structure", "structure")

    starts = element_starts(residues)
    element = np.cumsum(starts) - 1
    before = np.arange(len(residues)) - np.flatnonzero(starts)[element]
    size = np.bincount(element)[element]
    after = size - before - 1

    loop, helix, strand = (residues.shape == shape for shape in (LOOP, HELIX, STRAND))
    for shape, name in enumerate(SHAPES):
        yield term(f"in a {name}"), residues.shape == shape
    yield term("outside helices"), ~helix
    for name, within, near, long in (("helix", helix, 4, 18), ("strand", strand, 2, 7), ("loop", loop, 2, 10)):
        yield term(f"near the start of a {name}"), within & (before < near)
        yield term(f"near the end of a {name}"), within & (after < near)
        yield term(f"in the middle of a {name}"), within & (np.minimum(before, after) >= near - 1)
        yield term(f"in a long {name}"), within & (size >= long)
    yield term("in a short loop"), loop & (size <= 5)
    yield term("in an antiparallel strand"), residues.antiparallel[:, 0] != NONE
    yield term("in a parallel strand"), residues.parallel[:, 0] != NONE

    phi, psi = residues.angles.astype(np.float32).T
    extended = (phi < 0) & ((psi > 70) | (psi < -150))
    yield term("with helical backbone angles", "angles"), (phi < 0) & (psi > -90) & (psi < 40)
    yield term("with an extended backbone", "angles"), extended
    yield term("with polyproline backbone angles", "angles"), extended & (phi > -100)
    yield term("with positive φ", "angles"), phi > 0


def packing(residues: Residues) -> Iterator[Fact]:
    exposure = residues.exposure.astype(np.float32)
    contacts = residues.contacts
    far = residues.far_contacts
    levels = {
        "deeply buried": exposure < 0.05,
        "buried": exposure < BURIED,
        "partly buried": (exposure >= 0.1) & (exposure < 0.4),
        "exposed": exposure >= 0.3,
        "fully exposed": exposure >= 0.5,
    }
    for words, truth in levels.items():
        yield Term(words, "exposure", "burial", "structure", "adjective"), truth

    counts = {
        "with 12 or more contacts": contacts >= 12,
        "with 6 contacts or fewer": contacts <= 6,
        "with no long-range contact": far == 0,
        "with long-range contacts": far >= 2,
        "with 5 or more long-range contacts": far >= 5,
    }
    for words, truth in counts.items():
        yield Term(words, "contacts", "contact", "structure"), truth


def known_sites(residues: Residues) -> Iterator[Fact]:
    for kind, words, truth in zip(SITE_TYPES, _SITE_WORDS, residues.marks.T, strict=True):
        yield Term(words, "site", "disulfide" if kind == "disulfide" else "functional site", kind), truth


def _neighbour_types(residues: Residues) -> Iterator[Fact]:
    for name, letters in _letters_by_name().items():
        truth = _is_one_of(residues, letters)
        for offset in _NEIGHBOURS:
            words = _offset_words(offset, with_article(name))
            yield Term(words, f"neighbour {offset}", "chemical"), _holds_at_offset(residues, truth, offset)


def _element_edges(residues: Residues) -> Iterator[Fact]:
    """Being near the start or the end of a helix or a strand."""
    starts = element_starts(residues)
    places = {"where": (-2, -1, 0, 1, 2), "shortly before": (1, 2, 3, 4), "shortly after": (-4, -3, -2, -1)}
    for shape in (HELIX, STRAND):
        within = residues.shape == shape
        for edge, truth in (("starts", within & starts), ("ends", within & np.roll(starts, -1))):
            for place, offsets in places.items():
                topic = "shape" if 0 in offsets else "edge"
                term = Term(f"{place} a {SHAPES[shape]} {edge}", topic, "secondary structure", "structure")
                yield term, np.any([_holds_at_offset(residues, truth, offset) for offset in offsets], axis=0)


def _neighbour_structure(residues: Residues) -> Iterator[Fact]:
    neighbours: list[tuple[str, Category, np.ndarray]] = [
        ("a buried residue", "burial", residues.exposure < BURIED),
        ("a residue with positive φ", "secondary structure", residues.angles[:, 0] > 0),
    ]
    for offset in _NEIGHBOURS:
        for words, category, truth in neighbours:
            term = Term(_offset_words(offset, words), f"neighbour {offset}", category, "structure")
            yield term, _holds_at_offset(residues, truth & residues.placed, offset)


def _stretches(residues: Residues) -> Iterator[Fact]:
    """Lying in a window of the sequence where some residue types make up at least a given share."""
    stretches = {
        "a hydrophobic": ("ACFILMVW", 0.65),
        "a polar": ("DEHKNQRST", 0.7),
        "an acidic": ("DE", 0.3),
        "a basic": ("KR", 0.3),
        "a cysteine-rich": ("C", 0.15),
        "a serine- and threonine-rich": ("ST", 0.3),
        "a glycine- and proline-rich": ("GP", 0.3),
    }
    # Chains are set apart, so that no window reaches into the next.
    spaced = np.arange(len(residues)) + _STRETCH_WINDOW * np.cumsum(residues.position == 1)
    for words, (letters, share) in stretches.items():
        line = np.bincount(spaced, _is_one_of(residues, letters))
        truth = uniform_filter1d(line, _STRETCH_WINDOW, mode="constant")[spaced] >= share
        yield Term(f"in {words} stretch", "stretch", "chemical"), truth


def own_terms(residues: Residues) -> Iterator[Fact]:
    """The terms about the residue itself, not its neighbours. These can describe one end of a pair too."""
    for family in (identity, position, secondary_structure, packing, known_sites):
        yield from family(residues)


def residue_terms(residues: Residues) -> Iterator[Fact]:
    yield from own_terms(residues)
    for (first, one), (second, other) in combinations(TYPES.items(), 2):
        yield Term(f"{first} or {second}", IDENTITY, "chemical", role="noun"), _is_one_of(residues, one + other)
    for family in (_neighbour_types, _element_edges, _neighbour_structure, _stretches):
        yield from family(residues)
