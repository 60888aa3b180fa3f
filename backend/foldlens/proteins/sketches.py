"""Sketches, from which a protein and most of its homologues can be recognised without its sequence.

1. Each residue is reduced to one of eight classes, so a sketch cannot tell which member of a class was there.
2. A word is six of those, spaced by one of 16 patterns. Spaced words survive substitutions better than unbroken ones.
3. Words are hashed, an eighth of the hashes are kept, and their order is thrown away.
4. Two proteins are taken as homologues if they share many more hashes than their composition would give by chance.

Atlases store sketches, so the classes, the patterns and the hash are part of the atlas format.
"""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import kl_div

CLASSES = ("ILMV", "FWY", "KR", "QE", "DN", "STA", "CH", "GP")
HASHES = 2**20
_PATTERNS = np.array(
    [
        [0, 1, 2, 5, 9, 11],
        [0, 1, 3, 7, 8, 10],
        [0, 1, 3, 10, 12, 13],
        [0, 1, 4, 6, 7, 15],
        [0, 2, 5, 6, 10, 13],
        [0, 2, 5, 9, 11, 15],
        [0, 3, 5, 8, 13, 15],
        [0, 4, 5, 7, 8, 10],
        [0, 4, 5, 7, 9, 11],
        [0, 4, 5, 10, 11, 14],
        [0, 4, 7, 8, 9, 10],
        [0, 4, 7, 11, 12, 14],
        [0, 4, 11, 13, 14, 15],
        [0, 5, 7, 12, 13, 14],
        [0, 5, 9, 10, 12, 15],
        [0, 8, 9, 10, 12, 14],
    ]
)
_SPAN = int(_PATTERNS.max()) + 1
_WORD = _PATTERNS.shape[1]
_ONE_IN = 8
_UNKNOWN = len(CLASSES)
_CLASS_OF = {letter: number for number, letters in enumerate(CLASSES) for letter in letters}
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_SURPRISING = 6.6  # A log-likelihood ratio. About 3% of unrelated proteins reach it with one of 2,600 sketches.


class Sketch(NamedTuple):
    digest: bytes
    """Of the whole sequence, to tell the protein itself from a homologue."""
    words: np.ndarray
    """The kept hashes, sorted."""


def digest(sequence: str) -> bytes:
    return hashlib.sha256(sequence.encode()).digest()[:8]


def _words(sequence: str) -> tuple[np.ndarray, np.ndarray]:
    """The kept hashes, and the chance of each one's word in a random sequence of the same composition."""
    classes = np.array([_CLASS_OF.get(letter, _UNKNOWN) for letter in sequence], int)
    words = classes[np.arange(len(classes) - _SPAN + 1)[:, None, None] + _PATTERNS]
    numbers = words @ len(CLASSES) ** np.arange(_WORD) + np.arange(len(_PATTERNS)) * len(CLASSES) ** _WORD
    mixed = numbers.astype(np.uint64) * _GOLDEN_RATIO
    mixed = (mixed ^ (mixed >> 32)) * _GOLDEN_RATIO
    kept = ((mixed & 0xFFFFFFFF) < 2**32 // _ONE_IN) & (words != _UNKNOWN).all(-1)
    hashes, firsts = np.unique(mixed[kept] // (2**64 // HASHES), return_index=True)
    shares = np.bincount(classes) / len(classes)
    return hashes.astype(np.int32), shares[words[kept][firsts]].prod(-1)


def sketch(sequence: str) -> Sketch:
    return Sketch(digest(sequence), _words(sequence)[0])


def resembling(sequences: Sequence[str], sketches: Sequence[Sketch]) -> np.ndarray:
    """Whether each sequence is one of the sketched proteins, or seems a homologue of one."""
    digests = {one.digest for one in sketches}
    found = np.array([digest(sequence) in digests for sequence in sequences], bool)
    if not sketches:
        return found
    sizes = np.array([len(one.words) for one in sketches])
    columns = np.concatenate([one.words for one in sketches])
    rows = np.arange(len(sketches)).repeat(sizes)
    holders = sparse.csr_array((np.ones(len(rows)), (columns, rows)), shape=(HASHES, len(sketches)))
    positions = (sizes + 1) * _ONE_IN / len(_PATTERNS)
    for index, sequence in enumerate(sequences):
        hashes, chances = _words(sequence)
        # Words that the composition makes likely count for less, or all membrane proteins would look related.
        weights = np.minimum(1, np.sqrt(len(CLASSES) ** -_WORD / chances))
        shared = weights @ holders[hashes]
        expected = positions * (weights @ chances) + sizes * weights.sum() / HASHES
        found[index] |= ((shared > expected) & (kl_div(shared, expected) > _SURPRISING)).any()
    return found
