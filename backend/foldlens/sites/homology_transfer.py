"""Copy sites and regions from a protein's best `phmmer` hit: what a user could do without a head."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyhmmer
from pyhmmer.easel import Alphabet, DigitalSequence, TextSequence

from foldlens.sites.candidates import WINDOWS
from foldlens.sites.head_candidates import RegionCall
from foldlens.sites.head_training_set import Reference
from foldlens.sites.region_families import KnownFamilies
from foldlens.sites.site_truth import SITE_KINDS, YES

_E_VALUE = 1e-3
_SURE = 4.0  # The logit of a site that is copied, and minus that of one that is not. Bit scores order the copies.
_ALIGNED_SHARE = 0.5  # Of a region, for it to be copied.


class Hit(NamedTuple):
    protein: int
    own: np.ndarray
    """The protein's aligned residues, counted from 0."""
    theirs: np.ndarray
    """The rows of the reference that they are aligned to."""
    logit: float


def _aligned(start: int, letters: str, both: np.ndarray) -> np.ndarray:
    """The residues, counted from 0, in the columns where `both` sequences have one."""
    return np.asarray((start - 2 + np.cumsum([letter.isalpha() for letter in letters]))[both])


def best_hits(reference: Reference, queries: np.ndarray) -> Iterator[Hit]:
    """Each query is searched for among the proteins of the other folds, which are those that its head learned from."""
    amino = Alphabet.amino()

    def block(numbers: np.ndarray) -> list["DigitalSequence[Any]"]:
        texts = (TextSequence(name=str(number), sequence=reference.proteins[number].sequence) for number in numbers)
        return [text.digitize(amino) for text in texts]

    for fold in np.unique(reference.folds[queries]):
        own = queries[reference.folds[queries] == fold]
        searches = pyhmmer.phmmer(block(own), block(np.flatnonzero(reference.folds != fold)), E=_E_VALUE)
        for protein, hits in zip(own.tolist(), searches, strict=True):
            best = next(iter(hits.reported), None)
            if best is None:
                continue
            parts = []
            for alignment in (domain.alignment for domain in best.domains):
                columns = zip(alignment.hmm_sequence, alignment.target_sequence, strict=True)
                both = np.array([one.isalpha() and other.isalpha() for one, other in columns])
                ours = _aligned(alignment.hmm_from, alignment.hmm_sequence, both)
                parts.append([ours, _aligned(alignment.target_from, alignment.target_sequence, both)])
            ours, theirs = np.hstack(parts)
            yield Hit(protein, ours, reference.firsts[int(best.name)] + theirs, _SURE + np.log1p(max(0, best.score)))


def copied_sites(reference: Reference, truth: np.ndarray, hit: Hit) -> np.ndarray:
    """Logits like a head's. A site of one residue is copied only to the same type of residue."""
    rows = reference.rows_of(hit.protein)
    same = reference.letters[rows][hit.own] == reference.letters[hit.theirs]
    is_span = np.array([kind.type in WINDOWS for kind in SITE_KINDS])
    aligned, columns = np.nonzero((truth[hit.theirs] == YES) & (same[:, None] | is_span))
    logits = np.full(truth[rows].shape, -_SURE, np.float32)
    logits[hit.own[aligned], columns] = hit.logit
    return logits


def copied_regions(known: KnownFamilies, hit: Hit) -> list[RegionCall]:
    calls = []
    for family in np.unique(known.inside[hit.theirs].indices).tolist():
        spans = known.spans[family]
        for start, stop in spans[(spans[:, 0] <= hit.theirs.max()) & (spans[:, 1] > hit.theirs.min())]:
            own = hit.own[(hit.theirs >= start) & (hit.theirs < stop)]
            if len(own) >= _ALIGNED_SHARE * (stop - start):
                calls.append(RegionCall(family, own.min(), own.max() + 1, hit.logit))
    return calls
