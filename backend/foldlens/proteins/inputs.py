"""The one reader of what people bring. It takes contents, never a path, so the CLI, the API and the page agree."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from foldlens.errors import Refusal
from foldlens.proteins.corpus_joins import join_known, with_known
from foldlens.proteins.formats import STRUCTURES, format_of
from foldlens.proteins.formats.entries import Document, Entry, NotProteinData
from foldlens.proteins.known_sites import Known, merged
from foldlens.proteins.sequences import Protein, check_length, clean_sequence, is_too_long_an_id, safe_id
from foldlens.proteins.text import decode, normalise, unpack

MAX_BYTES = 2_000_000_000
"""Of one file, after decompression."""


@dataclass
class Reading:
    proteins: list[Protein] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    """Each record that cannot be used, with the cause."""
    loose: dict[str, Known] = field(default_factory=dict)
    """A GFF file's annotations, by accession, when their sequences are in another file."""
    passed_over: list[str] = field(default_factory=list)
    """What a folder holds that is not protein data, each with the reason."""

    def add_loose(self, name: str, known: Known) -> None:
        self.loose[name] = merged(self.loose.get(name, Known()), known)

    def within(self, model: str, limit: int) -> "Reading":
        """Move the proteins that are too long for the model to `refused`."""
        kept = Reading(refused=list(self.refused), loose=self.loose, passed_over=self.passed_over)
        for protein in self.proteins:
            try:
                check_length(protein, model, limit)
                kept.proteins.append(protein)
            except Refusal as refusal:
                kept.refused.append(str(refusal))
        return kept

    def required(self) -> "Reading":
        """Refuse a reading in which nothing can be used."""
        if self.loose and not self.proteins:
            raise Refusal("A GFF file holds no sequences: export the same entries as FASTA.")
        if not self.proteins:
            causes = self.refused or ["The input holds no protein.", *self.passed_over]
            more = [f"And {len(causes) - 10:,} more."] if len(causes) > 10 else []
            raise Refusal("\n".join(causes[:10] + more))
        return self

    def only(self, model: str, limit: int) -> Protein:
        """For what takes one protein at a time."""
        if (records := len(self.proteins) + len(self.refused)) > 1:
            raise Refusal(f"The input has {records:,} records, and this takes one.")
        return self.within(model, limit).required().proteins[0]


def distinct(proteins: Iterable[Protein]) -> list[Protein]:
    """The same proteins, with repeated ids numbered. Ids that differ only in case would collide as file names."""
    proteins = list(proteins)
    taken = {protein.id.lower() for protein in proteins}
    repeats: dict[str, int] = {}
    for index, protein in enumerate(proteins):
        key = protein.id.lower()
        repeats[key] = repeats.get(key, 0) + 1
        if repeats[key] > 1:
            while f"{key}_{repeats[key]}" in taken:
                repeats[key] += 1
            name = f"{protein.id}_{repeats[key]}"
            taken.add(name.lower())
            proteins[index] = replace(protein, id=name).noted(f"Renamed from {protein.id}, which another record has.")
    return proteins


def as_text(contents: str | bytes, max_bytes: int | None = None) -> str:
    """The only place where an input's bytes become text. `max_bytes` limits their size once decompressed."""
    if isinstance(contents, str):
        return contents
    return decode(unpack(contents, max_bytes or MAX_BYTES))


def read_text(path: Path) -> str:
    try:
        return normalise(as_text(path.read_bytes()))
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from error
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal}") from refusal


def read_contents(
    contents: str | bytes,
    stem: str = "structure",
    *,
    chain: str | None = None,
    every_chain: bool = False,
    force_protein: bool = False,
    max_records: int | None = None,
) -> Reading:
    """Read any of the formats in `proteins.formats`. `stem` names a structure's chains."""
    text = normalise(as_text(contents))
    if not text.strip():
        raise NotProteinData("The input is empty.")
    file_format = format_of(text)
    if chain is not None and file_format not in STRUCTURES:
        raise Refusal("A chain can be chosen only in a PDB or mmCIF structure.")
    entries = file_format.read(Document(text, stem, chain, every_chain, force_protein))
    records = sum(not entry.sites_only for entry in entries)
    if max_records is not None and records > max_records:
        raise Refusal(f"The input has {records:,} records, and the limit is {max_records}: split it.")
    return check_entries(entries, force_protein)


def _protein(entry: Entry, force_protein: bool) -> Protein:
    if entry.fault:
        raise Refusal(entry.fault)
    sequence, notes = clean_sequence(entry.letters, force_protein=force_protein)
    protein = Protein(safe_id(entry.id), sequence, entry.name, structure=entry.structure, origin=entry.origin)
    if is_too_long_an_id(entry.id):
        protein = protein.noted(f"Shortened the id, which is too long for a file's name: {entry.id}")
    return with_known(protein.noted(*entry.notes, *notes), entry.known)


def check_entries(entries: Iterable[Entry], force_protein: bool) -> Reading:
    reading = Reading()
    for number, entry in enumerate(entries, 1):
        try:
            if entry.sites_only:
                reading.add_loose(safe_id(entry.id), entry.known)
            else:
                reading.proteins.append(_protein(entry, force_protein))
        except Refusal as refusal:
            reading.refused.append(f"Record {number} ({safe_id(entry.id)}): {refusal}.")
    if not reading.proteins and not reading.refused:
        return reading
    proteins, refused = join_known(distinct(reading.proteins), reading.loose)
    return Reading(proteins, reading.refused + refused)
