"""Protein sequences, from the letters that people paste to the ones that a model takes."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from foldlens.errors import Refusal, remedy
from foldlens.proteins import peptide_notation
from foldlens.proteins.coordinates import Coordinates
from foldlens.proteins.known_sites import Known

ALPHABET = "ARNDCQEGHILKMFPSTWYVX"
"""In the order of ESMFold's input ids."""

LONGEST_ID = 230
"""A file's name holds 255 bytes, and some go to an extension, a repeat's number and a temporary suffix."""

_SUBSTITUTES = {"U": "C", "O": "K", "B": "X", "Z": "X", "J": "X"}
_NUCLEOTIDE_RUN = 30
_POSITION_NUMBERS = re.compile(r"(?<!\S)[0-9]+(?!\S)|^[ \t]*[0-9]+(?=[A-Za-z]{10})", re.MULTILINE)
_GENBANK_MARKS = re.compile(r"^[ \t]*(ORIGIN|//)[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class Protein:
    id: str
    """Safe in a file name or a URL."""
    sequence: str
    name: str = ""
    """The header or description as it was given. Always to be treated as text."""
    notes: tuple[str, ...] = ()
    """What reading changed."""
    known: Known = field(default_factory=Known)
    structure: Coordinates | None = field(default=None, compare=False)
    origin: str = field(default="", compare=False)
    """The file or collection that it came from. Detectors are scored on each apart."""

    def noted(self, *notes: str) -> "Protein":
        return replace(self, notes=(*self.notes, *notes))


def residue_ids(sequence: str) -> list[int]:
    return [ALPHABET.index(letter) for letter in sequence]


def _safe_characters(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]+", "_", text).strip("_.-") or "protein"


def is_too_long_an_id(text: str) -> bool:
    return len(_safe_characters(text)) > LONGEST_ID


def safe_id(text: str) -> str:
    """An id too long for a file's name keeps both its ends, with a checksum of the whole between them."""
    safe = _safe_characters(text)
    if len(safe) <= LONGEST_ID:
        return safe
    checksum = f"_{hashlib.sha256(safe.encode()).hexdigest()[:12]}_"
    kept = (LONGEST_ID - len(checksum)) // 2
    return safe[:kept] + checksum + safe[-kept:]


def without_numbering(text: str) -> str:
    return _POSITION_NUMBERS.sub("", _GENBANK_MARKS.sub("", text))


def is_nucleotides(letters: str) -> bool:
    return len(letters) >= _NUCLEOTIDE_RUN and set(letters.upper()) <= set("ACGTUN")


def _how_to_force() -> str:
    return remedy(
        here="use --force-protein (force_protein in Python)",
        in_request='tick "It is a protein" on the form (force_protein in the API)',
    )


def _one_letter_codes(text: str, force_protein: bool) -> tuple[str, list[str]]:
    """The text as one letter for each residue, without numbers or spaces, and a note on each change."""
    notes = []
    written = without_numbering(text).strip()
    text = peptide_notation.without_end_groups(written)
    if text != written:
        notes.append("Dropped the chemical groups at the peptide's ends.")
    if peptide_notation.is_three_letter(text):
        return peptide_notation.from_three_letter(text), [*notes, "Read three-letter names of residues."]
    letters = "".join(text.split())
    if not force_protein and peptide_notation.is_smiles(letters):
        raise Refusal(f"this looks like a small molecule in SMILES: if it is a protein, {_how_to_force()}")
    if not force_protein and peptide_notation.is_structure_aware(letters):
        raise Refusal(
            "upper and lower case alternate, as when SaProt's structure tokens follow each residue: "
            "give the residues alone, in one case"
        )
    return letters, notes


def clean_sequence(text: str, *, force_protein: bool = False) -> tuple[str, tuple[str, ...]]:
    """The residues in `text`, and a note on each change. Anything ambiguous is refused."""
    letters, notes = _one_letter_codes(text, force_protein)
    letters, gaps = re.subn(r"[-._]", "", letters)
    if gaps:
        notes.append(f"Removed {gaps} alignment gap(s); positions count residues.")
    if letters.endswith("*"):
        letters = letters[:-1]
        notes.append("Dropped the final stop (*).")
    if not letters:
        raise Refusal("there are no residues")
    if ":" in letters:
        raise Refusal("':' joins chains, and complexes are not supported: submit each chain")
    if slash := re.search("(?<=[A-Za-z])/(?=[A-Za-z])", letters):
        raise Refusal(f"'/' at position {slash.start() + 1} joins chains, and complexes are not supported")
    if bad := re.search(r"[^A-Za-z]", letters):
        raise Refusal(f"{bad.group()!r} at position {bad.start() + 1} is not a residue")
    letters = letters.upper()
    if not force_protein and is_nucleotides(letters):
        raise Refusal(f"this looks like nucleotides: translate it or, if it is a protein, {_how_to_force()}")
    for rare, common in _SUBSTITUTES.items():
        if rare in letters:
            notes.append(f"Read {letters.count(rare)} {rare} as {common}.")
            letters = letters.replace(rare, common)
    return letters, tuple(notes)


def check_length(protein: Protein, model: str, limit: int) -> None:
    if len(protein.sequence) > limit:
        raise Refusal(
            f"{protein.id} has {len(protein.sequence):,} residues, and the limit for {model} is {limit:,}: "
            "submit one domain at a time."
        )


def corpus_checksum(proteins: Sequence[Protein]) -> str:
    digest = hashlib.sha256()
    for protein in proteins:
        known = protein.known.sites, sorted(protein.known.covered)
        digest.update(json.dumps([protein.id, protein.name, protein.sequence, known]).encode())
        if protein.structure:
            digest.update(protein.structure.backbone.tobytes())
    return digest.hexdigest()
