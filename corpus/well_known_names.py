"""Name the proteins of `well-known.fasta` from data sources: `python corpus/well_known_names.py GENES UNIPROT`.

GENES is `org.Hs.eg.sqlite`, from Debian's `r-bioc-org.hs.eg.db`. UNIPROT is a FASTA file with UniProt's headers:
`Tests/Fasta/protein_lib.fa`, from Debian's `python-biopython-doc`. A protein that is in neither keeps its name, which a
language model wrote, with a note that says so.
"""

import re
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from Bio.SeqIO.FastaIO import SimpleFastaParser

CORPUS = Path(__file__).with_name("well-known.fasta")
UNSOURCED = " (name written by a language model)"

# Most of a gene's synonyms are obscure, and some mislead (MAPK1 has "p38"), so only the familiar ones are shown.
FAMILIAR_SYNONYMS = {
    "BCL2": "Bcl-2",
    "CAMP": "LL37",
    "CCL2": "MCP-1",
    "CCL5": "RANTES",
    "CD247": "CD3-ZETA",
    "CD274": "PD-L1",
    "CDKN1A": "P21",
    "CDKN2A": "P16",
    "CSF2": "GMCSF",
    "CTLA4": "CTLA-4",
    "CXCL12": "SDF1",
    "CXCL8": "IL8",
    "FKBP1A": "FKBP12",
    "GJB2": "CX26",
    "HRAS": "C-H-RAS",
    "HSPB1": "HSP27",
    "IGF1": "IGF-I",
    "IL10": "IL-10",
    "IL13": "IL-13",
    "IL15": "IL-15",
    "IL17A": "IL-17A",
    "IL2": "IL-2",
    "IL4": "IL-4",
    "IL6": "IL-6",
    "KRAS": "K-Ras",
    "MAP1LC3B": "LC3B",
    "MAPK1": "ERK2",
    "NPPA": "ANP",
    "NRAS": "N-ras",
    "PARK7": "DJ-1",
    "PDCD1": "PD-1",
    "PPIA": "CYPA",
    "PRKACA": "PKACA",
    "PRNP": "PrP",
    "SNAP25": "SNAP-25",
    "TNF": "TNF-alpha",
    "UBE2I": "UBC9",
}


def gene_name(genes: sqlite3.Connection, accession: str) -> str | None:
    """NCBI Gene's name and symbol. Of several genes for one protein, as histones have, the first by number is named."""
    rows = genes.execute(
        """SELECT DISTINCT _id, symbol, gene_name FROM uniprot JOIN gene_info USING (_id)
        WHERE uniprot_id = ? ORDER BY length(symbol), symbol""",
        [accession],
    ).fetchall()
    if not rows:
        return None
    gene, symbol, name = rows[0]
    details = [symbol]
    if synonym := FAMILIAR_SYNONYMS.get(symbol):
        if not genes.execute("SELECT 1 FROM alias WHERE _id = ? AND alias_symbol = ?", [gene, synonym]).fetchone():
            raise SystemExit(f"NCBI Gene does not list {synonym} as a synonym of {symbol}.")
        details.append(synonym)
    if len(rows) > 1:
        details.append(f"one of {len(rows)} genes")
    return f"{name[0].upper()}{name[1:]} ({', '.join(details)}), Homo sapiens"


def read_fasta(path: Path) -> list[tuple[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(SimpleFastaParser(file))


def uniprot_names(path: Path) -> dict[str, str]:
    names = {}
    for header, _ in read_fasta(path):
        if found := re.match(r"sp\|(?P<accession>\w+)\|\w+ (?P<name>.+) OS=(?P<organism>.+?) [A-Z]{2}=", header):
            names[found["accession"]] = f"{found['name']}, {found['organism']}"
    return names


def main(genes_file: Path, uniprot_file: Path) -> None:
    from_uniprot = uniprot_names(uniprot_file)
    records = []
    with closing(sqlite3.connect(f"{genes_file.resolve().as_uri()}?mode=ro", uri=True)) as genes:
        for header, sequence in read_fasta(CORPUS):
            accession, _, old = header.partition(" ")
            name = gene_name(genes, accession) or from_uniprot.get(accession) or old.removesuffix(UNSOURCED) + UNSOURCED
            records.append(f">{accession} {name}\n{sequence}\n")
    CORPUS.write_text("".join(records), encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
