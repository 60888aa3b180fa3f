"""Variants that may insert and delete, in HGVS spelling, numbered by position or by a structure's author numbers."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, get_args

import numpy as np
from Bio.Data.IUPACData import protein_letters_3to1

from foldlens.errors import Refusal
from foldlens.proteins.alignment import Aligned
from foldlens.proteins.sequences import Protein, check_length, safe_id
from foldlens.proteins.substitutions import CANONICAL, Substitution, parse_variant
from foldlens.provenance import ModelInfo

Numbering = Literal["auto", "position", "author"]
"""`auto` is by position if the wild-type residues fit that way, and otherwise by a structure's author numbers."""

_RESIDUE = "[A-Za-z]{3}|[A-Za-z]"
_NUMBER = "[0-9]{1,6}"
_INDEL = re.compile(rf"({_RESIDUE})({_NUMBER})(?:_({_RESIDUE})({_NUMBER}))?(delins|del|ins|dup)([A-Za-z]*)", re.I)
_SUBSTITUTION = re.compile(rf"({_RESIDUE}){_NUMBER}({_RESIDUE})")


class SequenceVariant(NamedTuple):
    name: str
    """In one-letter codes, by position."""
    protein: Protein
    aligned: Aligned
    substitutions: list[Substitution]
    """Empty unless the variant is of substitutions alone."""

    @property
    def named(self) -> Protein:
        """The variant as a protein in its own right."""
        return replace(self.protein, id=safe_id(f"{self.protein.id}_{self.name}"))


class _Edit(NamedTuple):
    """`letters` take the place of `sequence[start:stop]`."""

    start: int
    stop: int
    letters: str
    name: str


def _parts(text: str) -> list[str]:
    parts = re.split(r"[:/+,;\s]+", text.strip())
    return [re.sub(r"^[pP]\.", "", part).removeprefix("(").removesuffix(")") for part in parts]


def is_variant(text: str) -> bool:
    """Whether this is spelt as a variant, which no sequence, accession or PDB id is."""
    return all(_INDEL.fullmatch(part) or _SUBSTITUTION.fullmatch(part) for part in _parts(text))


def _letters(names: Sequence[str], part: str) -> str:
    letters = [protein_letters_3to1.get(name.capitalize(), name.upper()) for name in names]
    if unknown := [letter for letter in letters if len(letter) > 1 or letter not in CANONICAL]:
        raise Refusal(f"{part} names {unknown[0]}, which is not one of the 20 residues.")
    return "".join(letters)


def _indel(found: re.Match[str], sequence: str) -> _Edit:
    part = found[0]
    ends = [(_letters([name], part), int(at)) for name, at in (found.group(1, 2), found.group(3, 4)) if name]
    for letter, position in ends:
        if not 1 <= position <= len(sequence):
            raise Refusal(f"{part} is outside the sequence, whose positions run from 1 to {len(sequence)}.")
        if sequence[position - 1] != letter:
            raise Refusal(f"{part} does not fit: position {position} is {sequence[position - 1]}.")
    first = ends[0][1]
    last = ends[-1][1]
    if len(ends) == 2 and last <= first:
        raise Refusal(f"{part} must name its first residue before its last.")

    kind = found[5].lower()
    in_threes = re.fullmatch("([A-Z][a-z]{2})+", found[6])
    letters = _letters(re.findall("...", found[6]) if in_threes else found[6], part)
    name = "_".join(f"{letter}{position}" for letter, position in ends) + kind
    own = sequence[first - 1 : last]
    if kind in ("del", "dup"):
        if letters not in ("", own):
            raise Refusal(f"{part} does not fit: the sequence there is {own}.")
        return _Edit(first - 1, last, "", name) if kind == "del" else _Edit(last, last, own, name)
    if not letters or (kind == "ins" and last != first + 1):
        raise Refusal(f"{part} is not an insertion: write it as K2_G3insQS, between two neighbours, or as C28delinsWV.")
    return (
        _Edit(first, first, letters, name + letters)
        if kind == "ins"
        else _Edit(first - 1, last, letters, name + letters)
    )


def _apply(protein: Protein, edits: Sequence[_Edit], text: str) -> tuple[str, Aligned]:
    wild = protein.sequence
    mutant = ""
    pairs = []
    done = 0
    for start, stop, letters, _ in [*sorted(edits), _Edit(len(wild), len(wild), "", "")]:
        if start < done:
            raise Refusal(f"{text} changes one position twice.")
        # Residues that are replaced one for one stay aligned.
        end = stop if stop - start == len(letters) else start
        pairs += [(index, len(mutant) + index - done) for index in range(done, end)]
        mutant += wild[done:start] + letters
        done = stop
    if mutant == wild:
        raise Refusal(f"{text} changes nothing.")
    if not pairs:
        raise Refusal(f"{text} leaves nothing of {protein.id}.")
    return mutant, Aligned(*np.array(pairs).T)


def _read(text: str, protein: Protein, position_of: Callable[[int], int] | None = None) -> SequenceVariant:
    edits = []
    substitutions = []
    for part in _parts(text):
        if position_of:
            part = re.sub(_NUMBER, lambda number: str(position_of(int(number[0]))), part)
        if found := _INDEL.fullmatch(part):
            edits.append(_indel(found, protein.sequence))
        else:
            (one,) = parse_variant(part, protein.sequence)
            substitutions.append(one)
            edits.append(_Edit(one.position - 1, one.position, one.mutant, str(one)))
    mutant, aligned = _apply(protein, edits, text)
    name = ":".join(edit.name for edit in edits)
    changed = replace(protein, sequence=mutant)
    if len(substitutions) < len(edits):  # The wild type's sites and structure no longer lie along the sequence.
        changed = Protein(protein.id, mutant, protein.name, protein.notes)
        substitutions = []
    if position_of:
        changed = changed.noted(f"Read {text} by the structure's author numbers: by position it is {name}.")
    return SequenceVariant(name, changed, aligned, substitutions)


def _by_author(texts: Sequence[str], protein: Protein) -> list[SequenceVariant]:
    if not protein.structure:
        raise Refusal(f"{protein.id} came with no structure, so it has no author numbers.")
    authors = enumerate(protein.structure.authors, 1)
    positions = {author.number: position for position, author in authors if author and not author.insertion}

    def position_of(number: int) -> int:
        if number not in positions:
            raise Refusal(f"{protein.id} has no residue with the author number {number}.")
        return positions[number]

    return [_read(text, protein, position_of) for text in texts]


def _by_either(texts: Sequence[str], protein: Protein) -> list[SequenceVariant]:
    """One numbering must fit all the variants."""
    try:
        variants = [_read(text, protein) for text in texts]
    except Refusal as by_position:
        if not protein.structure:
            raise
        try:
            return _by_author(texts, protein)
        except Refusal as by_author:
            if str(by_author) == str(by_position):
                raise
            raise Refusal(f"By position: {by_position} By author number: {by_author}") from None
    try:
        if [one.name for one in _by_author(texts, protein)] == [one.name for one in variants]:
            return variants
    except Refusal:
        return variants
    note = "Read by position. The structure's author numbers fit too: for them, choose the numbering `author`."
    return [one._replace(protein=one.protein.noted(note)) for one in variants]


def read_variants(
    texts: Sequence[str], protein: Protein, model: ModelInfo, numbering: Numbering = "auto"
) -> list[SequenceVariant]:
    """Each variant, checked against the wild type and against the model's longest chain."""
    if numbering not in get_args(Numbering):
        raise Refusal(f"Unknown numbering {numbering!r}: use auto, position or author.")
    if numbering == "position":
        variants = [_read(text, protein) for text in texts]
    else:
        variants = (_by_author if numbering == "author" else _by_either)(texts, protein)
    for variant in variants:
        check_length(variant.named, model.name, model.max_length)
    return variants
