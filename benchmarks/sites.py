"""The heads on LMetalSite's test sets, and on four well-known proteins, each with its homologues out of the fitting.

`make heads` leaves the reference that this reads. The language model's states are kept beside it, since they
take about an hour a million residues on one core.
"""

import sys
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from sklearn.metrics import f1_score, precision_recall_curve

import foldlens
from foldlens.pipeline.language_states import language_states
from foldlens.pipeline.refit import head_tap
from foldlens.proteins.corpus_joins import join_matches
from foldlens.proteins.domain_tables import read_matches
from foldlens.proteins.input_files import read_corpus
from foldlens.proteins.sequences import Protein
from foldlens.sites.head_candidates import Surroundings, called_regions, covered_by, detector_candidates, seems_exported
from foldlens.sites.head_fits import fit_region_head, fit_site_head, in_called_regions
from foldlens.sites.head_training_set import Reference
from foldlens.sites.region_families import KnownFamilies
from foldlens.sites.site_truth import SITE_KINDS, YES, SiteKind, site_truth

WORK = Path(".venv/bundling")
SEED = 1  # That of `make heads`.
ZIF268 = "MERPYACPVESCDRRFSRSDELTRHIRIHTGQKPFQCRICMRNFSRSDHLTTHIRTHTGEKPFACDICGRKFARSDERKRHTKIHLRQKD"
IN_THE_ATLAS = {"HRas": "P01112", "calmodulin": "P62158", "trypsin": "P00760"}


def metal_f1(reference, truth, logits, chains, ligand, metal):
    """Over all the test chains' residues, at the threshold that is best on the benchmark's training chains."""
    column = SITE_KINDS.index(SiteKind("metal_binding", metal))
    splits = {chain["id"]: chain["split"] for chain in chains if chain["ligand"] == ligand}
    split_of = np.array([splits.get(protein.id, "") for protein in reference.proteins])
    train, test = ((split_of == split)[reference.protein_of] for split in ("train", "test"))
    precision, recall, thresholds = precision_recall_curve(truth[train, column] == YES, logits[train, column])
    best = thresholds[np.argmax((precision * recall / (precision + recall + 1e-9))[:-1])]
    score = f1_score(truth[test, column] == YES, logits[test, column] >= best)
    print(
        f"{metal}: F1 {score:.2f} on {(split_of == 'test').sum()} of {list(splits.values()).count('test')} test chains"
    )


def show_calls(protein, logits, site_detectors, regions, families):
    print(protein.id)
    for call, _ in sorted(regions, key=lambda one: one[0].start):
        print(f"  {families[call.family].name}: {call.start + 1}-{call.stop}")
    in_region = covered_by(len(protein.sequence), ((call.start, call.stop) for call, _ in regions))
    fingers = [(call.start, call.stop) for call, _ in regions if families[call.family].type == "zinc_finger"]
    around = Surroundings(in_region, seems_exported(logits), covered_by(len(protein.sequence), fingers))
    for column, detector in enumerate(site_detectors):
        calls = detector_candidates(detector, protein.sequence, logits[:, column], around)
        made = calls.where(detector.probabilities(calls.logits) >= detector.threshold)
        if detector.called and len(made.starts):
            places = (f"{protein.sequence[start]}{start + 1}" for start in made.starts)
            print(f"  {detector.type} {detector.ligand or ''}: {' '.join(places)}")


def main(data):
    atlas = foldlens.open_atlas()
    broad = data / "annotations/broad"
    known_well = [Protein(name, atlas.protein(accession).sequence) for name, accession in IN_THE_ATLAS.items()]
    known_well.append(Protein("Zif268", ZIF268))
    annotated = read_corpus([WORK / "reference/proteins.parquet"]).proteins
    annotated = join_matches(annotated, read_matches(broad / "pfam_domains.parquet"), "Pfam")
    reference = Reference([*known_well, *annotated], SEED)
    sequences = [protein.sequence for protein in reference.proteins]
    layer = head_tap(atlas.stores, None).block
    states = language_states(WORK / "states", atlas.analyzer.encoder.model, layer, sequences, lambda _: None)

    known = KnownFamilies(reference)
    _, region_detectors, regions = fit_region_head(reference, states, known, SEED, lambda: None)
    in_region = in_called_regions(reference, known, region_detectors, regions)
    in_finger = in_called_regions(reference, known, region_detectors, regions, "zinc_finger")
    truth = np.concatenate([site_truth(protein) for protein in reference.proteins])
    _, site_detectors, logits = fit_site_head(reference, states, truth, SEED, lambda: None, in_region, in_finger)
    chains = pq.read_table(broad / "binding_benchmarks.parquet", filters=[("benchmark", "=", "GPSite")]).to_pylist()
    metal_f1(reference, truth, logits, chains, "ZN", "zinc")
    metal_f1(reference, truth, logits, chains, "CA", "calcium")

    for number, protein in enumerate(known_well):
        called = list(called_regions(known.families, region_detectors, regions[number]))
        show_calls(protein, logits[reference.rows_of(number)], site_detectors, called, known.families)


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "../shared/data"))
