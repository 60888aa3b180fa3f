"""Proteins in bulk, from Parquet: a table of experimental chains, or of annotated sequences."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from foldlens.proteins.chain_table import read_chains, read_parquet
from foldlens.proteins.coordinates import AuthorId, Coordinates
from foldlens.proteins.formats.entries import Entry
from foldlens.proteins.known_regions import region_types_in
from foldlens.proteins.known_sites import Known, Written, gather, types_in
from foldlens.proteins.ligands import ligand_name
from foldlens.proteins.organism_names import describe_species, is_locator

_FEATURES = "features.parquet"


def _chains(path: Path) -> list[Entry]:
    """A chain with a break is left out: its sequence is not a real protein's."""
    entries = []
    for chain in read_chains(path):
        if chain.unbroken:
            authors = tuple(AuthorId(position, "") for position in chain.positions.tolist())
            structure = Coordinates("experiment", "A", chain.backbone, authors, chain.sequence, (True,) * len(authors))
            entries.append(Entry(chain.id, "", chain.sequence, structure=structure))
    return entries


def _origin_names(proteins: list[dict[str, Any]]) -> dict[str, str]:
    """An origin that is only a locator is named by its species instead, where the table gives them."""
    organisms = defaultdict(list)
    for row in proteins:
        if row.get("organism") and is_locator(row.get("origin") or ""):
            organisms[row["origin"]].append(row["organism"])
    return {origin: describe_species(some) for origin, some in organisms.items()}


def _known(features: list[Written], types_covered: str) -> Known:
    """A key such as `BINDING=Zn(2+)` says that the source lists every site of that one ligand."""
    if types_covered == "all":
        return gather(features)
    keys = types_covered.split(";")
    ligands = filter(None, (ligand_name(key.partition("=")[2]) for key in keys))
    return gather(features, types_in(keys), {*region_types_in(keys), *ligands})


def _annotated(path: Path) -> list[Entry]:
    proteins = read_parquet(path, "accession", "sequence", "types_covered").to_pylist()
    features = defaultdict(list)
    for row in read_parquet(path.with_name(_FEATURES), "accession", "type", "start", "end").to_pylist():
        kind = "metal" if row.get("is_metal") else row["type"]
        features[row["accession"]].append(
            Written(kind, row["start"], row["end"], row.get("ligand") or "", note=row.get("note") or "")
        )
    origin_names = _origin_names(proteins)
    entries = []
    for row in proteins:
        known = _known(features[row["accession"]], row["types_covered"] or "")
        name, letters, origin = (row.get(column) or "" for column in ("name", "sequence", "origin"))
        entries.append(
            Entry(str(row["accession"]), name, letters, known=known, origin=origin_names.get(origin, origin))
        )
    return entries


def read_bulk(path: Path) -> list[Entry]:
    return _chains(path) if "coords" in read_parquet(path).column_names else _annotated(path)
