"""Write the annotated proteins that the bundled heads are fitted on: `python corpus/reference.py DATA OUTPUT RESIDUES`.

The language model's pass is the cost, so the proteins are chosen to teach most for their length. Each stratum, such as
Pfam's families or the zinc-binding chains, has a share of the residues, and no two proteins are near copies.
"""

import random
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from foldlens.proteins.sequences import clean_sequence

LONGEST = 512
NAMED_TYPES = ("DOMAIN", "ZN_FING", "REPEAT", "MOTIF", "DNA_BIND")
GPSITE_LIGANDS = {"ZN": "Zn(2+)", "CA": "Ca(2+)", "MG": "Mg(2+)", "MN": "Mn(2+)", "HEM": "heme"}
KINGDOMS = {
    "animals": "Homo Mus Rattus Bos Sus Gallus Drosophila Caenorhabditis",
    "fungi": "Saccharomyces Schizosaccharomyces Aspergillus Candida",
    "bacteria": "Bacillus Escherichia Pseudomonas Mycobacterium Salmonella Staphylococcus Streptomyces Thermus",
    "plants and amoebae": "Arabidopsis Oryza Dictyostelium",
}


PDB_STRATA = ((["ZN"], 200_000, 0.75), (["CA"], 130_000, 0.65), (["HEM"], 20_000, 0.25), (["MG", "MN"], 20_000, 0.25))


class Stratum(NamedTuple):
    rows: list
    share: float
    """How much of it is used by the time that a stratum with a share of 1 is used up."""
    shuffled: bool = False


class Sampler:
    """Draws proteins, the shorter more readily, and passes over any that shares many words with an earlier one."""

    def __init__(self):
        self.random = random.Random(0)
        self._holders = defaultdict(list)

    def _is_new(self, sequence):
        words = {sequence[at : at + 5] for at in range(len(sequence) - 4)}
        shared = Counter(other for word in words for other in self._holders.get(word, ())[-6:])
        if max(shared.values(), default=0) > 0.12 * len(words):
            return False
        for word in words:
            self._holders[word].append(sequence)
        return True

    def any_of(self, rows, residues):
        chosen = []
        for row in sorted(rows, key=lambda row: len(row["sequence"]) * self.random.uniform(0.25, 1.75)):
            if residues > 0 and self._is_new(row["sequence"]):
                chosen.append(row)
                residues -= len(row["sequence"])
        return chosen

    def evenly(self, groups, residues, most=99, earlier=()):
        """One protein of each group in turn, the largest group first. A protein counts for all its groups.

        `earlier` has the accessions that were chosen before, which count too.
        """
        groups_of = defaultdict(list)
        for name, rows in groups.items():
            rows.sort(key=lambda row: len(row["sequence"]) * self.random.uniform(0.6, 1.4), reverse=True)
            for row in rows:
                groups_of[row["accession"]].append(name)
        taken = Counter(name for accession in earlier for name in groups_of[accession])
        chosen = []
        names = sorted(groups, key=lambda name: (-len(groups[name]), str(name)))
        for turn in range(1, most + 1):
            for name in names:
                while taken[name] < turn and groups[name] and residues > 0:
                    row = groups[name].pop()
                    if self._is_new(row["sequence"]):
                        chosen.append(row)
                        residues -= len(row["sequence"])
                        taken.update(groups_of[row["accession"]])
        return chosen


def stem(note):
    return re.sub(r"\s*\d+$", "", (note or "").split(";")[0])


def members_of_families(entries, features, matches, fewest=8):
    families = defaultdict(set)
    for match in matches:
        if match["accession"] in entries and match["evalue"] < 1e-3:
            families[match["pfam"]].add(match["accession"])
    for accession in entries:
        for feature in features[accession]:
            if feature["type"] in NAMED_TYPES:
                families[feature["type"], stem(feature["note"])].add(accession)
    return {name: [entries[one] for one in sorted(some)] for name, some in families.items() if len(some) >= fewest}


def swiss_prot_strata(entries, features, sampler):
    def has(row, *types):
        return any(feature["type"] in types for feature in features[row["accession"]])

    def ligands(row):
        return sorted({one["ligand"] for one in features[row["accession"]] if one["type"] == "BINDING"})

    whole = [row for row in entries.values() if row["types_covered"] == "all"]
    venoms = [row for row in entries.values() if "toxprot" in row["origin"]]
    secreted = [row for row in entries.values() if has(row, "DISULFID", "CARBOHYD") and "toxprot" not in row["origin"]]
    by_reaction = defaultdict(list)
    by_ligand = defaultdict(list)
    by_species = defaultdict(list)
    for row in entries.values():
        if has(row, "ACT_SITE") and (row["types_covered"] == "all" or "BINDING" in row["types_covered"]):
            by_reaction[str(row["ec"]).rsplit(".", 1)[0]].append(row)
        if row["types_covered"] == "all" or "TermineR" in row["origin"]:
            by_species[row["organism"]].append(row)
    for row in whole:
        for ligand in ligands(row):
            by_ligand[ligand].append(row)

    yield Stratum(sampler.evenly(by_reaction, 290_000), 0.65)
    nucleotides = [row for row in whole if {"ATP", "GTP"} & set(ligands(row))]
    yield Stratum(sampler.any_of(nucleotides, 70_000), 0.8, shuffled=True)
    yield Stratum(sampler.evenly({name: rows for name, rows in by_ligand.items() if len(rows) >= 8}, 50_000), 0.35)
    yield Stratum(sampler.any_of(secreted, 100_000), 0.5, shuffled=True)
    yield Stratum(sampler.any_of(venoms, 10_000), 0.7, shuffled=True)
    for rows in sorted(by_species.values(), key=len, reverse=True)[:8]:
        yield Stratum(sampler.any_of(rows, 18_000 if rows[0]["types_covered"] == "all" else 8_000), 0.55, shuffled=True)


def later_strata(entries, features, matches, sampler, earlier):
    """More enzymes; enough of each rarer family for it to fall on both sides of a split; more that are not animals'."""
    families = members_of_families(entries, features, matches, fewest=5)
    by_reaction = defaultdict(list)
    for accession, row in entries.items():
        if any(one["type"] == "ACT_SITE" for one in features[accession]) and "BINDING" in row["types_covered"]:
            by_reaction[str(row["ec"]).rsplit(".", 1)[0]].append(row)
    rows = sampler.evenly(by_reaction, 250_000, 99, earlier) + sampler.evenly(families, 600_000, 10, earlier)
    by_kingdom_and_ligand = defaultdict(list)
    for accession, row in entries.items():
        if row["types_covered"] == "all" and kingdom(row) != "animals":
            ligands = (one["ligand"] for one in features[accession] if one["type"] == "BINDING")
            by_kingdom_and_ligand[kingdom(row), next(ligands, None)].append(row)
    common = {name: some for name, some in by_kingdom_and_ligand.items() if len(some) >= 8}
    return rows + sampler.evenly(common, 300_000)


def as_entries(chains, split, *ligands):
    return [
        {"accession": chain["id"], "sequence": chain["sequence"]}
        for ligand in ligands
        for chain in chains
        if (chain["ligand"], chain["split"]) == (ligand, split)
        and (split == "test" or len(chain["sequence"]) <= LONGEST)
    ]


def in_order(entries, features, matches, chains, sampler):
    """Any first part of the list has each stratum in its share. LMetalSite's test sets come whole, and early."""
    families = members_of_families(entries, features, matches)
    commonest = sorted(families, key=lambda name: (-len(families[name]), str(name)))[:220]
    wanted = {row["accession"] for name in commonest for row in families[name]}
    strata = [Stratum(sampler.evenly(families, 640_000, 40), 0.3), *swiss_prot_strata(entries, features, sampler)]
    for ligands, residues, share in PDB_STRATA:
        strata.append(Stratum(sampler.any_of(as_entries(chains, "train", *ligands), residues), share, shuffled=True))
    for stratum in strata:
        if stratum.shuffled:
            sampler.random.shuffle(stratum.rows)
    # A head needs a dozen examples to know a family well, so the commonest get more than the others.
    later = strata[0].rows[round(strata[0].share * len(strata[0].rows)) :]
    strata.append(Stratum([row for row in later if row["accession"] in wanted], 1))
    strata.append(Stratum(sampler.evenly({name: families[name] for name in commonest}, 300_000), 1))

    tests = as_entries(chains, "test", "ZN", "CA")
    placed = [(0.5 * at / len(tests), row) for at, row in enumerate(tests) if len(row["sequence"]) <= 1022]
    for rows, share, _ in strata:
        placed += [((at + 0.5) / len(rows) / share, row) for at, row in enumerate(rows)]
    return [row for _, row in sorted(placed, key=lambda one: one[0])]


def restore_names(entries, features, matches):
    """One source cut every trailing digit, so `SH2` and `SH3` are both `SH` there. Pfam tells which was meant."""
    matches_of = defaultdict(list)
    for match in matches:
        matches_of[match["accession"]].append(match)

    def family_of(feature):
        middle = (feature["start"] + feature["end"]) / 2
        return next(
            (one["pfam"] for one in matches_of[feature["accession"]] if one["start"] <= middle <= one["end"]), None
        )

    named = [one for accession in entries for one in features[accession] if one["type"] in NAMED_TYPES and one["note"]]
    was_cut = {accession for accession, row in entries.items() if "ClusterBurden" in row["origin"]}
    whole_names = defaultdict(Counter)
    for feature in named:
        if feature["accession"] not in was_cut:
            name = re.sub(r" \d+$", "", feature["note"].split(";")[0])
            whole_names[stem(name)][name] += 1
            whole_names[stem(name), family_of(feature)][name] += 1
    for feature in named:
        meant = whole_names[feature["note"], family_of(feature)] or whole_names[feature["note"]]
        if feature["accession"] in was_cut and meant:
            feature["note"] = (
                next(iter(meant)) if len(meant) == 1 else feature["note"] if feature["note"] in meant else ""
            )


def kingdom(row):
    genus = (row["organism"] or "").partition(" ")[0]
    named = (name for name, genera in KINGDOMS.items() if genus in genera.split())
    return next(named, "animals" if "toxprot" in row["origin"] else "other species")


def main(data, output, residues):
    def table(*names):
        return [row for name in names for row in pq.read_table(data / "annotations" / f"{name}.parquet").to_pylist()]

    every_entry = {row["accession"]: row for row in table("proteins", "broad/proteins")}
    entries = {accession: row for accession, row in every_entry.items() if 30 <= len(row["sequence"]) <= LONGEST}
    features = defaultdict(list)
    # An entry that both tables have is taken whole from the second.
    for name in ("features", "broad/features"):
        found = defaultdict(list)
        for feature in table(name):
            found[feature["accession"]].append(feature)
        features |= found
    matches = table("broad/pfam_domains")
    chains = [chain for chain in table("broad/binding_benchmarks") if chain["benchmark"] == "GPSite"]
    chains_of = defaultdict(list)
    for chain in chains:
        if chain["ligand"] in GPSITE_LIGANDS:
            chains_of[chain["id"]].append(chain)
    sampler = Sampler()
    order = in_order(entries, features, matches, chains, sampler)
    order += later_strata(entries, features, matches, sampler, {row["accession"] for row in order})
    restore_names(every_entry, features, matches)

    proteins = {}
    sites = []
    for row in order:
        accession = row["accession"]
        sequence = clean_sequence(row["sequence"], force_protein=True)[0]
        if sequence in proteins or residues <= 0:
            continue
        residues -= len(sequence)
        if accession in entries:
            proteins[sequence] = {"types_covered": row["types_covered"], "origin": kingdom(row), "accession": accession}
            sites += features[accession]
            continue
        own = [
            (GPSITE_LIGANDS[one["ligand"]], one["positions"])
            for one in chains_of[accession]
            if one["sequence"] == row["sequence"]
        ]
        covered = ";".join(f"BINDING={ligand}" for ligand, _ in own)
        proteins[sequence] = {"types_covered": covered, "origin": "the PDB", "accession": accession}
        for ligand, positions in own:
            sites += [
                {"accession": accession, "type": "BINDING", "start": at, "end": at, "ligand": ligand}
                for at in positions
            ]

    output.mkdir(parents=True, exist_ok=True)
    rows = [row | {"sequence": sequence} for sequence, row in proteins.items()]
    pq.write_table(pa.Table.from_pylist(rows), output / "proteins.parquet")
    schema = pa.schema(field.with_nullable(True) for field in pq.read_schema(data / "annotations/features.parquet"))
    pq.write_table(pa.Table.from_pylist(sites, schema), output / "features.parquet")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
