"""Write the bundled atlas's study inputs, in users' formats: `python corpus/study_inputs.py DATA OUTPUT`.

Sapling and the atlas were fitted on the same reference data, so the structures and Swiss-Prot entries are drawn from
what they did not learn from. `foldlens study` leaves the atlas's fitted proteins out of the other inputs.
"""

import csv
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from foldlens.atlas.atlas import Atlas
from foldlens.proteins.chain_table import read_chains
from foldlens.proteins.input_files import read_corpus
from foldlens.studies.exclusion import fitted_proteins
from foldlens.studies.samples import sample_proteins

LONGEST = 250


def write(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


def main(data, output):
    output.mkdir(parents=True, exist_ok=True)
    swiss = data / "annotations/proteins.parquet"
    chains = data / "structures/train.parquet"
    random = np.random.default_rng(0)

    def table(name):
        return pq.read_table(data / f"{name}.parquet")

    reference = read_corpus([swiss, chains])
    fitted = fitted_proteins(Atlas(), reference.proteins)

    unseen = {chain.id for chain in read_chains(chains) if chain.held_out}
    cameo = read_corpus([data / "structures/cameo.parquet"]).within("", 300).proteins
    entries = [one for one in reference.within("", LONGEST).proteins if one.known.covered]
    candidates = [*cameo, *(one for one in reference.proteins if one.structure and one.id in unseen), *entries]
    related = fitted.related([one.sequence for one in candidates])
    fresh = [one for one, near in zip(candidates, related, strict=True) if not near]

    columns = ["id", "sequence", "residue_number", "coords"]
    both = pa.concat_tables(table(f"structures/{name}").select(columns) for name in ("cameo", "train"))
    pq.write_table(both.filter(pc.field("id").isin([one.id for one in fresh if one.structure])), output / "pdb.parquet")

    with_sites = sample_proteins([one for one in fresh if one.known.sites], 600, random)
    bare = [one for one in fresh if len(one.known.covered) == 8 and not one.known.sites and len(one.sequence) >= 60]
    chosen = with_sites + sample_proteins(bare, 300, random)
    wanted = pc.field("accession").isin([one.id for one in chosen])
    pq.write_table(table("annotations/proteins").filter(wanted), output / "swiss-prot.parquet")
    pq.write_table(table("annotations/features").filter(wanted), output / "features.parquet")

    enzymes = (
        table("annotations/mcsa")
        .group_by(["accession", "sequence"], use_threads=False)
        .aggregate([("position", "distinct"), ("ec", "min")])
    )
    enzymes = [row for row in enzymes.to_pylist() if len(row["sequence"]) <= LONGEST]
    sites = (
        [row["accession"], "; ".join(f"ACT_SITE {at}" for at in row["position_distinct"]), row["sequence"]]
        for row in enzymes
    )
    write(output / "m-csa.csv", ["Entry", "Active site", "Sequence"], sites)

    variants = [row for row in table("annotations/clinvar").to_pylist() if len(row["sequence"]) <= 300]
    rows = ([row["sequence"], "{wt}{position}{mt}".format(**row), row["pathogenic"]] for row in variants)
    write(output / "clinvar.csv", ["sequence", "variant", "pathogenic"], rows)

    assays = {row["dms_id"]: row["sequence"] for row in table("annotations/dms_assays").to_pylist()}
    scans = table("annotations/dms").to_pylist()
    rows = ([assays[row["dms_id"]], "{wt}{position}{mt}".format(**row), row["score"]] for row in scans)
    write(output / "proteingym.csv", ["sequence", "variant", "score"], rows)

    folds = [row for row in table("structures/train").to_pylist() if row["cath"] and not row["n_breaks"]]
    rows = [[row["sequence"], "", row["cath"], row["scop"]] for row in folds if len(row["sequence"]) <= 200]
    write(
        output / "classes.csv",
        ["sequence", "ec", "cath", "scop"],
        rows + [[row["sequence"], row["ec_min"], "", ""] for row in enzymes],
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
