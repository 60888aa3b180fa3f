"""Group related sequences, so that a split never puts relatives on both sides."""

from collections.abc import Sequence

import numpy as np
from Bio.Align import PairwiseAligner, substitution_matrices
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from foldlens.proteins.sequences import ALPHABET, residue_ids

IDENTITY = 0.3
_CANDIDATES = 8
_BY_CHANCE = 60  # A local BLOSUM62 score that unrelated proteins rarely reach.


def _word_profiles(sequences: Sequence[str]) -> sparse.csr_array:
    """Which four-letter words each sequence has, as unit rows."""
    words = [
        np.unique(np.convolve(residue_ids(sequence), len(ALPHABET) ** np.arange(4), "valid")) for sequence in sequences
    ]
    values = np.concatenate([np.full(len(row), len(row) ** -0.5) for row in words])
    return sparse.csr_array((values, np.concatenate(words), np.cumsum([0, *map(len, words)])))


def clusters(sequences: Sequence[str]) -> np.ndarray:
    """A cluster number for each sequence.

    Each is aligned to the few that share most words with it. Two are linked when 30% of the shorter is identical
    in an alignment that chance would not give, and clusters are whatever the links connect.
    """
    aligner = PairwiseAligner(mode="local", open_gap_score=-12, extend_gap_score=-1)
    aligner.substitution_matrix = substitution_matrices.load("BLOSUM62")
    profiles = _word_profiles(sequences)
    by_word = profiles.T.tocsr()
    links = sparse.lil_array((len(sequences), len(sequences)), dtype=bool)
    for index, sequence in enumerate(sequences):
        shared = (profiles[[index]] @ by_word).tocoo()
        for other in shared.col[np.argsort(-shared.data, kind="stable")[: _CANDIDATES + 1]]:
            shorter = min(len(sequence), len(sequences[other]))
            if other == index or links[other, index]:
                continue
            if aligner.score(sequence, sequences[other]) >= min(_BY_CHANCE, 3 * shorter):
                alignment = aligner.align(sequence, sequences[other])[0]
                links[index, other] = alignment.counts().identities >= IDENTITY * shorter
    labels: np.ndarray = connected_components(links, directed=False)[1]
    return labels


def hold_out(labels: np.ndarray, share: float, random: np.random.Generator) -> np.ndarray:
    """Given each sequence's cluster, which to hold out: whole clusters, about `share`, and none if all are related."""
    sizes = np.bincount(labels)
    chosen: list[int] = []
    room = max(1, round(share * len(labels)))
    for label in random.permutation(len(sizes)):
        if sizes[label] <= room and len(chosen) < len(sizes) - 1:
            chosen.append(label)
            room -= sizes[label]
    if not chosen and len(sizes) > 1:
        chosen.append(int(sizes.argmin()))
    return np.isin(labels, chosen)
