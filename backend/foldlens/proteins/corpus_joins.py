"""Bring together what separate files say of one protein."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from foldlens.errors import Refusal
from foldlens.proteins.known_regions import PFAM, KnownRegion
from foldlens.proteins.known_sites import Known, KnownSite, merged
from foldlens.proteins.sequences import Protein


def with_known(protein: Protein, known: Known) -> Protein:
    if known == Known():
        return protein
    spans: list[KnownSite | KnownRegion] = [*known.sites, *known.regions]
    if stray := next(
        (site for site in spans if not 1 <= site.start <= site.end <= len(protein.sequence)),
        None,
    ):
        raise Refusal(
            f"its {stray.type.replace('_', ' ')} at {stray.start}..{stray.end} "
            f"is not within its {len(protein.sequence)} residues"
        )
    notes = [f"Left out {known.left_out} known site(s), uncertain or of another isoform."] if known.left_out else []
    return replace(protein, known=merged(protein.known, known)).noted(*notes)


def join_known(proteins: Sequence[Protein], known: Mapping[str, Known]) -> tuple[list[Protein], list[str]]:
    """Give a GFF file's annotations to the proteins that they name. Returns what had to be refused too."""
    joined = []
    refused = []
    for protein in proteins:
        try:
            joined.append(with_known(protein, known[protein.id]) if protein.id in known else protein)
        except Refusal as refusal:
            refused.append(f"{protein.id}: {refusal}.")
    informative = {name for name, sites in known.items() if sites != Known()}
    for name in sorted(informative - {protein.id for protein in proteins}):
        refused.append(f"A GFF file holds no sequences, and none was given for {name}: add the same entries as FASTA.")
    return joined, refused


def join_matches(proteins: Sequence[Protein], matches: Mapping[str, list[KnownRegion]], table: str) -> list[Protein]:
    """Give proteins their matches to Pfam. A match past a protein's end shows that the table is of another sequence."""
    if not any(protein.id in matches for protein in proteins):
        raise Refusal(f"{table} names none of the proteins. Its first is {next(iter(matches))}.")
    joined = []
    for protein in proteins:
        found = Known(regions=tuple(matches.get(protein.id, ())), also_covered=frozenset([PFAM]))
        try:
            joined.append(with_known(protein, found) if protein.id in matches else protein)
        except Refusal as refusal:
            raise Refusal(f"{table} does not fit {protein.id}: {refusal}.") from refusal
    return joined


def join_structures(proteins: Sequence[Protein]) -> list[Protein]:
    """Give each protein the best structure that names its accession: an experiment's, and then the most complete.

    A chain that has exactly the protein's sequence then says nothing more, and is not listed again.
    """
    naming: dict[str, list[Protein]] = {}
    for chain in proteins:
        for accession in chain.structure.accessions if chain.structure else ():
            naming.setdefault(accession, []).append(chain)
    joined = []
    absorbed = set()
    for protein in proteins:
        laid = [
            (structure, chain)
            for chain in ([] if protein.structure else naming.get(protein.id, []))
            if chain.structure and (structure := chain.structure.along(protein.sequence))
        ]
        if laid:
            best, chain = max(laid, key=lambda one: (one[0].source == "experiment", np.isfinite(one[0].backbone).sum()))
            protein = replace(protein, structure=best).noted(f"Its structure is {chain.id}.")
            if chain.sequence == protein.sequence:
                absorbed.add(id(chain))
        joined.append(protein)
    return [protein for protein in joined if id(protein) not in absorbed]
