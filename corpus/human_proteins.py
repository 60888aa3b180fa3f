"""Choose the human proteins of `human.fasta`: `python corpus/human_proteins.py GENES SEQUENCES`.

GENES is `org.Hs.eg.sqlite`, from Debian's `r-bioc-org.hs.eg.db`. SEQUENCES is Swiss-Prot as FASTA, with an accession
for each header, which `blastdbcmd` gives from Debian's `metastudent-data`. A fold's cost grows with the square of its
length, so the shortest member stands for each common Pfam family, and the rest are the most cited for their length.
"""

import sqlite3
import sys
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

from well_known_names import gene_name, read_fasta

from foldlens.proteins.input_files import read_corpus

FOLDER = Path(__file__).parent
EARLIER = ("fitted.fasta", "well-known.fasta", "enzymes.tsv")
IN_ALL = 2000
SHORTEST = 30
LONGEST = 512
# For a family that so many human genes have, the longest protein that is worth folding as its example.
LONGEST_EXAMPLE = {40: 330, 12: 230, 5: 170}
LENGTH_POWER = 12


def main(genes, swiss_prot):
    earlier = read_corpus([FOLDER / name for name in EARLIER]).proteins
    gene_of = dict(genes.execute("SELECT uniprot_id, min(_id) FROM uniprot GROUP BY uniprot_id"))
    papers = Counter(dict(genes.execute("SELECT _id, count(*) FROM pubmed GROUP BY _id")))
    members = defaultdict(set)
    for gene, family in genes.execute("SELECT _id, pfam_id FROM pfam WHERE pfam_id IS NOT NULL"):
        members[family].add(gene)

    held_genes = {gene_of[protein.id] for protein in earlier if protein.id in gene_of}
    seen = {protein.sequence for protein in earlier}
    candidates = {}
    # Of a gene's several entries, the longest is taken: the others are mostly small proteins from other reading frames.
    for accession, sequence in sorted(swiss_prot.items(), key=lambda entry: (-len(entry[1]), entry[0])):
        if accession in gene_of and gene_of[accession] not in held_genes and sequence not in seen:
            candidates.setdefault(gene_of[accession], accession)
            seen.add(sequence)
    lengths = {gene: len(swiss_prot[accession]) for gene, accession in candidates.items()}
    usable = {gene for gene, length in lengths.items() if SHORTEST <= length <= LONGEST}

    chosen = set()
    for _, own in sorted(members.items(), key=lambda item: (-len(item[1]), item[0])):
        longest = max((length for fewest, length in LONGEST_EXAMPLE.items() if len(own) >= fewest), default=0)
        short = [(lengths[gene], gene) for gene in own & usable if lengths[gene] <= longest]
        if short and not own & (held_genes | chosen):
            chosen.add(min(short)[1])
    others = sorted(usable - chosen, key=lambda gene: (-(1 + papers[gene]) / lengths[gene] ** LENGTH_POWER, gene))
    chosen.update(others[: IN_ALL - len(earlier) - len(chosen)])

    accessions = sorted(candidates[gene] for gene in chosen)
    records = (f">{one} {gene_name(genes, one)}\n{swiss_prot[one]}\n" for one in accessions)
    (FOLDER / "human.fasta").write_text("".join(records), encoding="utf-8")


if __name__ == "__main__":
    genes_file, sequences_file = map(Path, sys.argv[1:])
    with closing(sqlite3.connect(f"{genes_file.resolve().as_uri()}?mode=ro", uri=True)) as database:
        main(database, dict(read_fasta(sequences_file)))
