"""The regions and sites that an atlas has called on its own proteins, grouped as a reader counts them and ranked."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import pyarrow as pa
import pyarrow.compute as pc

from foldlens.atlas.records import ProteinEntry
from foldlens.atlas.showcase.subjects import Subjects, legibility
from foldlens.storage.rows import Row

_SURVEYED_PROTEINS = 2000
_SITE_NAMES = {
    "active_site": "Catalytic residues",
    "disulfide": "Disulfide bonds",
    "glycosylation": "Glycosylation sites",
    "ligand_binding": "Binding site",
    "metal_binding": "Metal site",
    "modified_residue": "Modified residues",
    "signal_peptide": "Signal peptide",
    "transmembrane": "Transmembrane spans",
}
_SEQUENCE_PATTERNS = {"glycosylation", "signal_peptide", "transmembrane"}
"""These can be read from the sequence by eye, so finding them counts for half."""
_WHOLE_SITE = 3  # Residues; fewer are seldom all of a site.
_LARGEST_SHARE = 0.6  # Of the chain. If more is lit, nothing stands out.


@dataclass(frozen=True)
class CallGroup:
    """One protein's regions of one family, the ligands of one ion, or its other sites of one type and ligand."""

    protein: ProteinEntry
    type: str
    name: str
    parts: list[Row]
    """In sequence order."""

    @property
    def positions(self) -> list[int]:
        return sorted({at for part in self.parts for at in range(part["start"], part["end"] + 1)})

    @property
    def bonds(self) -> list[tuple[int, int]]:
        ends = [(part["start"], part["partner"]) for part in self.parts if part.get("partner")]
        return sorted({(min(bond), max(bond)) for bond in ends})

    @property
    def probability(self) -> float:
        return fmean(part["score"] for part in self.parts)

    @property
    def surest(self) -> Row:
        return max(self.parts, key=lambda part: part["score"])

    @cached_property
    def merit(self) -> float:
        lit = len(self.positions)
        visibility = min(1, lit / _WHOLE_SITE, _LARGEST_SHARE * self.protein.length / lit)
        interest = 0.5 if self.type in _SEQUENCE_PATTERNS else 1
        return interest * self.probability**2 * visibility**2 * legibility(self.protein)


def _flat(calls: pa.Table, column: str) -> Iterator[tuple[int, Row]]:
    """Each call with its protein's row. Its features are left out, being most of its size."""
    lists = calls[column].combine_chunks()
    table = pa.Table.from_struct_array(lists.flatten()).drop_columns("features")
    return zip(pc.list_parent_indices(lists).to_pylist(), table.to_pylist(), strict=True)


def _site_name(site: Row) -> str:
    ligand = site["ligand"]
    return f"{ligand[0].upper()}{ligand[1:]}-binding site" if ligand else _SITE_NAMES[site["type"]]


def ranked_calls(subjects: Subjects) -> list[CallGroup]:
    """The surest and most legible first."""
    calls = subjects.findings.calls(_SURVEYED_PROTEINS)
    proteins = subjects.entries(calls["id"].to_pylist())
    groups = defaultdict[tuple[int, str, str, int | None], list[Row]](list)
    for row, region in _flat(calls, "regions"):
        groups[row, region["type"], region["name"], None].append(region)
    for row, site in _flat(calls, "sites"):
        groups[row, site["type"], _site_name(site), site["group"]].append(site)
    found = [
        CallGroup(proteins[row], kind, name, sorted(parts, key=lambda part: part["start"]))
        for (row, kind, name, _), parts in groups.items()
    ]
    return sorted(found, key=lambda group: -group.merit)
