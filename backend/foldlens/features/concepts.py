"""Group features into concepts, such as "Zinc ligands" or "Helix starts", by what their labels say.

A feature belongs to the first concept whose pattern its label matches, so each table runs from the most particular
to the most general. The patterns know the measured labels' phrases, and the usual words for the same things.
"""

import re
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa

from foldlens.features.label_records import UNEXPLAINED
from foldlens.storage import layout

OTHER = "Other"

_HELIX = r"(?<!outside )(?<!non-)heli(x(?!-breaking)|ces|cal)"
_STRAND = r"strand|sheet"
_BURIED = r"(?<!after a )(?<!before a )buried|\bcore\b"
_EXPOSED = r"exposed|surface"


def _both(first: str, second: str) -> str:
    return f"(?=.*({first}))(?=.*({second}))"


_RESIDUE_CONCEPTS = {
    "Zinc ligands": r"zinc.(binding site|ligand)",
    "Calcium ligands": r"calcium.(binding site|ligand)",
    "Metal sites": r"(metal|magnesium|manganese|iron|copper|iron.sulfur).(binding site|ligand)",
    "Nucleotide sites": r"\b(atp|gtp|nadp?|fad).binding site|p-loop",
    "Catalytic residues": r"active site|catalytic (residue|triad)",
    "Ligand sites": r"binding site",
    "Disulfide bonds": r"disulfide",
    "Modified residues": r"glycosylation|modified site",
    "Zinc fingers": r"zinc finger",
    "Domains and repeats": r"\b(domain|repeat|family|motif|coiled coil)\b",
    "Membrane spans": r"transmembrane",
    "Signal peptides": r"signal peptide",
    "Turns": r"hairpin|\bturns?\b(?! of)|(?<!a residue with )positive (φ|phi)|short loop",
    "Helix starts": r"start of an? helix|helix starts?|n-cap",
    "Helix ends": r"end of an? helix|helix ends?|c-cap",
    "Strand starts and ends": r"(start|end) of a strand|strand (start|end)",
    "Buried faces of helices": _both(_HELIX, _BURIED),
    "Exposed faces of helices": _both(_HELIX, _EXPOSED),
    "Buried strands": _both(_STRAND, _BURIED),
    "Strands": _STRAND,
    "Helices": _HELIX,
    "Loops": r"\bloop|\bcoil",
    "Extended backbone": r"extended|polyproline",
    "The surface": rf"{_EXPOSED}|contacts or fewer|no long-range contact",
    "The packed core": rf"{_BURIED}|contacts",
    "Chain ends": r"termin(us|al)|among the (first|last)",
    "Short chains": r"chain of under",
    "Stretches of one kind of residue": r"stretch|-rich",
    "Beside a kind of residue": r"\b(before|after) an? ",
    "Glycines": r"^glycine(?! or)",
    "Prolines": r"^proline(?! or)",
    "Cysteines": r"^cysteine(?! or)",
    "Other residue types": r"^(\S+ )?\S+ residues?\b|^\w+(ine|ate|phan)\b",
}
_PAIR_CONCEPTS = {
    "Disulfide bonds": r"disulfide",
    "β-hairpins": r"hairpin",
    "Antiparallel strand pairing": r"(?<!in an )anti-?parallel",
    "Parallel strand pairing": r"(?<!in a )\bparallel strand",
    "Other strand pairing": r"paired strands|(strand|sheet) pair|cross-strand",
    "Helical turns": r"helical (turn|i to i)",
    "Helix packing": r"two helices|helix.(helix|packing)",
    "Within one helix or strand": r"within one (helix|strand)",
    "A residue with itself": r"diagonal|self-pair",
    "Far apart in space": r"over \d+ å|(1[58]|22) to \d+ å|far apart|spatially distant|non-contacting",
    "Contacts": r"(?<!no long-range )\bcontact\b|within [68] å",
    "Near in space": r"within 1[025] å|to (8|10|12) å",
    "At a middle distance": r"\d å",
    "Neighbours in sequence": r"adjacent|\b(\d to )?[1-4] (apart|forward|back) in sequence|\bi ?[+-] ?[1-4]\b",
    "Separation in sequence": r"in sequence|\bi ?[+-] ?\d|apart|earlier|later|(up|down)stream",
    "Pairs of particular residues": r"^pairs (from|to|between)",
}


def concept_of(feature: str, label: str) -> str | None:
    """An unexplained feature has none."""
    if label == UNEXPLAINED:
        return None
    concepts = _PAIR_CONCEPTS if feature.startswith("pair") else _RESIDUE_CONCEPTS
    return next((name for name, pattern in concepts.items() if re.search(pattern, label.lower())), OTHER)


def write_concepts(atlas: Path, label_set: int, labels: Mapping[str, str]) -> None:
    concepts = {feature: concept_of(feature, labels[feature]) for feature in sorted(labels)}
    rows = [{"id": feature, "concept": concept} for feature, concept in concepts.items() if concept]
    layout.write_table(layout.concept_set(atlas, label_set), pa.Table.from_pylist(rows, layout.CONCEPT_SCHEMA))
