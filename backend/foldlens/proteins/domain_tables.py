"""Matches to Pfam families, from InterProScan's TSV, HMMER's `--domtblout` or a Parquet table."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from Bio import SearchIO

from foldlens.errors import Refusal
from foldlens.proteins.chain_table import read_parquet
from foldlens.proteins.formats.fasta import id_in
from foldlens.proteins.inputs import read_text
from foldlens.proteins.known_regions import KnownRegion, RegionType

_WEAKEST_MATCH = 1e-3  # As an E-value. Unfiltered tables hold many weaker matches, which are mostly chance.
_PFAM_ACCESSION = re.compile(r"PF[0-9]{5}")
_PFAM_TYPES: dict[str, RegionType] = {"Repeat": "repeat", "Motif": "motif", "Coiled-coil": "coiled_coil"}
_INTERPROSCAN_COLUMNS = 11


class Match(NamedTuple):
    protein: str
    region: KnownRegion | None
    """None for a match that is not to Pfam, which shows only that the protein was searched."""
    evalue: float = 0


def _from_interproscan(text: str) -> Iterator[Match]:
    for number, cells in enumerate(csv.reader(io.StringIO(text), delimiter="\t", quoting=csv.QUOTE_NONE), 1):
        if not any(cell.strip() for cell in cells):
            continue
        if len(cells) < _INTERPROSCAN_COLUMNS or not (cells[6].isdecimal() and cells[7].isdecimal()):
            raise Refusal(
                f"Line {number} is not a row of InterProScan's TSV, with a start and an end in columns 7 and 8."
            )
        protein, _, _, analysis, accession, description, start, end = cells[:8]
        is_pfam = analysis.lower() == "pfam"
        # InterProScan has already applied each family's own threshold.
        yield Match(protein, KnownRegion("domain", int(start), int(end), description, accession) if is_pfam else None)


def _from_hmmer(text: str) -> Iterator[Match]:
    """hmmscan has the families as its hits, and hmmsearch has them as its queries."""
    first_row = next((line.split() for line in text.splitlines() if line.strip() and line[0] != "#"), [])
    scanned = len(first_row) > 1 and bool(_PFAM_ACCESSION.match(first_row[1]))
    try:
        results = list(SearchIO.parse(io.StringIO(text), "hmmscan3-domtab" if scanned else "hmmsearch3-domtab"))
    except (ValueError, AssertionError, IndexError) as error:
        raise Refusal(f"This is not a table that HMMER's --domtblout wrote: {error}") from error
    for result in results:
        for hit in result:
            family, protein = (hit, result) if scanned else (result, hit)
            accession = _PFAM_ACCESSION.match(family.accession)
            name = hit.description if scanned and hit.description not in ("", "-") else family.id
            for domain in hit:
                start, end = domain.query_range if scanned else domain.hit_range
                region = KnownRegion("domain", start + 1, end, name, accession[0]) if accession else None
                yield Match(protein.id, region, domain.evalue)


def _from_parquet(path: Path) -> Iterator[Match]:
    for row in read_parquet(path, "accession", "start", "end", "pfam", "pfam_name").to_pylist():
        kind = _PFAM_TYPES.get(row.get("pfam_type"), "domain")
        name = row.get("interpro_name") or row["pfam_name"]
        region = KnownRegion(kind, row["start"], row["end"], name, row["pfam"])
        yield Match(row["accession"], None if row.get("pfam_type") == "Disordered" else region, row.get("evalue") or 0)


def read_matches(path: Path) -> dict[str, list[KnownRegion]]:
    """By protein. A protein that the table names with no good match has an empty list."""
    if path.suffix == ".parquet":
        matches = _from_parquet(path)
    else:
        text = read_text(path)
        matches = _from_interproscan(text) if "\t" in text and not text.lstrip().startswith("#") else _from_hmmer(text)
    regions: dict[str, list[KnownRegion]] = defaultdict(list)
    try:
        for protein, region, evalue in matches:
            regions[id_in(protein)] += [region] if region and evalue <= _WEAKEST_MATCH else []
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal}") from refusal
    if not any(regions.values()):
        raise Refusal(f"{path} holds no match to a Pfam family.")
    return dict(regions)
