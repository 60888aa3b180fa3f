"""Substitutions, as people write them: `G12D`, `p.Gly12Asp`, or several joined by `:`, `/`, `+` or `,`."""

import re
from typing import NamedTuple

from Bio.Data.IUPACData import protein_letters, protein_letters_3to1

from foldlens.errors import Refusal

CANONICAL: str = protein_letters
"""The 20, in alphabetical order."""
_WILD_TYPE = re.compile(r"_?wt|wild[ _-]?type|_sy|syn(onymous)?|silent|(p\.)?\(?=\)?", re.IGNORECASE)


class Substitution(NamedTuple):
    wild: str
    position: int
    mutant: str

    def __str__(self) -> str:
        return f"{self.wild}{self.position}{self.mutant}"


def _parse(text: str) -> Substitution:
    # HGVS writes a silent change as p.Glu4=.
    written = re.sub(r"([A-Z]+)([0-9]+)=$", r"\1\2\1", text.upper())
    found = re.fullmatch(r"(?:P\.)?([A-Z]{3}|[A-Z])([0-9]{1,6})([A-Z]{3}|[A-Z])", written)
    letters = [protein_letters_3to1.get(name.capitalize(), name) for name in found.group(1, 3)] if found else []
    if not found or not all(len(letter) == 1 and letter in CANONICAL for letter in letters):
        raise Refusal(f"{text!r} is not a substitution: write it as G12D, with two of the 20 residues.")
    return Substitution(letters[0], int(found[2]), letters[1])


def _parse_all(text: str) -> list[Substitution]:
    return [_parse(part) for part in re.split(r"[:/+,;\s]+", text.strip())]


def _fitting(change: Substitution, sequence: str) -> Substitution:
    if not 1 <= change.position <= len(sequence):
        raise Refusal(f"{change} is outside the sequence, whose positions run from 1 to {len(sequence)}.")
    if (actual := sequence[change.position - 1]) != change.wild:
        raise Refusal(f"{change} does not fit: position {change.position} is {actual}, counting along the sequence.")
    return change


def _parse_fitting(text: str, sequence: str) -> list[Substitution]:
    changes = [_fitting(change, sequence) for change in _parse_all(text)]
    if len({change.position for change in changes}) < len(changes):
        raise Refusal(f"{text} changes one position twice.")
    return changes


def parse_variant(text: str, sequence: str) -> list[Substitution]:
    changes = _parse_fitting(text, sequence)
    if silent := next((change for change in changes if change.wild == change.mutant), None):
        raise Refusal(f"{silent} changes nothing.")
    return changes


def parse_measured(text: str, sequence: str) -> list[Substitution]:
    """What a row of measurements changes: nothing, if it is the wild type (`WT`) or silent (`E4E`)."""
    if _WILD_TYPE.fullmatch(text):
        return []
    return [change for change in _parse_fitting(text, sequence) if change.wild != change.mutant]


def mutate(sequence: str, changes: list[Substitution]) -> str:
    mutants = {change.position: change.mutant for change in changes}
    return "".join(mutants.get(position, letter) for position, letter in enumerate(sequence, 1))


def wild_type(text: str, mutated: str) -> str:
    """The sequence of which `mutated` is this variant."""
    if _WILD_TYPE.fullmatch(text):
        return mutated
    undone = [_fitting(Substitution(one.mutant, one.position, one.wild), mutated) for one in _parse_all(text)]
    return mutate(mutated, undone)
