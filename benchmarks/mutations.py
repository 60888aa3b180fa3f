"""A landscape beside `fair-esm`'s loop on the same weights and, given assays, its Spearman beside ProteinGym's."""

import sys
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
import torch
from scipy.stats import spearmanr

import foldlens
from benchmarks.timing import DEVICE, best_seconds, header, row
from foldlens.models.sapling.inputs import LANGUAGE_MODEL
from tests.oracles import fair_esm
from tests.samples import UBIQUITIN, relative_error


def time_landscape() -> None:
    theirs = fair_esm(LANGUAGE_MODEL).to(DEVICE)
    tokens = theirs.alphabet.get_batch_converter()([("", UBIQUITIN)])[2].to(DEVICE)
    logits = {}

    def loop():
        positions = torch.arange(1, len(UBIQUITIN) + 1, device=DEVICE)
        return torch.stack([theirs(tokens.index_fill(1, at, theirs.mask_idx))["logits"][0, at] for at in positions])

    works = {"fair-esm": loop} | {
        precision: partial(foldlens.SequenceModel(LANGUAGE_MODEL, precision=precision).masked_logits, UBIQUITIN)
        for precision in ("float32", "auto")
    }
    times = best_seconds({name: lambda name=name: logits.update({name: works[name]()}) for name in works}, 1)
    header("ubiquitin, ESM-2 150M", "seconds", "ratio", "relative error of the logits")
    for name, seconds in times.items():
        error = relative_error(logits[name], logits["fair-esm"])
        row(name, f"{seconds:.1f}", f"{times['fair-esm'] / seconds:.2f}x", f"{error:.0e}")


def score_assays(folder: Path) -> None:
    atlas = foldlens.open_atlas()
    measured = pq.read_table(folder / "dms.parquet").to_pylist()
    header("assay", "variants", "our Spearman", "ProteinGym's")
    for assay in pq.read_table(folder / "dms_assays.parquet").to_pylist():
        (scores,) = atlas.mutations(assay["sequence"]).proteins
        rows = [one for one in measured if one["dms_id"] == assay["dms_id"]]
        ratios = [scores.llr[scores.alphabet.index(one["mt"])][one["position"] - 1] for one in rows]
        ours = spearmanr(ratios, [one["score"] for one in rows]).statistic
        row(assay["dms_id"], len(rows), f"{ours:.3f}", f"{assay['spearman_esm2_150M']:.3f}")


if __name__ == "__main__":
    time_landscape()
    if sys.argv[1:]:
        print()
        score_assays(Path(sys.argv[1]))
