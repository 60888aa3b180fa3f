from itertools import combinations

import numpy as np
import pytest
from Bio.Align import PairwiseAligner, substitution_matrices
from scipy.sparse.csgraph import connected_components

from foldlens.errors import Refusal
from foldlens.proteins.homology import clusters, first_of_each_cluster, hold_out

LETTERS = list("ACDEFGHIKLMNPQRSTVWY")


def families(count=20, members=3, identity=0.75):
    random = np.random.default_rng(0)
    ancestors = [random.choice(LETTERS, random.integers(80, 200)) for _ in range(count)]
    return [
        "".join(np.where(random.random(len(ancestor)) < identity, ancestor, random.choice(LETTERS, len(ancestor))))
        for ancestor in ancestors
        for _ in range(members)
    ]


def test_planted_families_are_found_and_unrelated_sequences_stay_apart():
    assert clusters(families()).tolist() == np.repeat(range(20), 3).tolist()
    assert len(set(clusters(families(identity=0)))) == 60


def test_clusters_equal_those_from_aligning_all_against_all():
    relatives = families(count=12, identity=0.7)
    # The last shares a sure stretch with each of two families, but under 30% of itself.
    sequences = [*relatives, relatives[0][10:50], relatives[3][:18] + families(identity=0)[-1] + relatives[6][:18]]
    aligner = PairwiseAligner(mode="local", open_gap_score=-11, extend_gap_score=-1)
    aligner.substitution_matrix = substitution_matrices.load("BLOSUM62")
    links = np.zeros((len(sequences), len(sequences)), bool)
    for (i, first), (j, second) in combinations(enumerate(sequences), 2):
        best = aligner.align(first, second)[0]
        links[i, j] = best.score >= 60 and best.counts().identities >= 0.3 * min(len(first), len(second))
    count, expected = connected_components(links, directed=False)
    assert count == 13
    assert clusters(sequences).tolist() == expected.tolist()


def test_a_family_with_more_members_than_candidates_stays_whole():
    assert clusters(families(count=2, members=80)).tolist() == [0] * 80 + [1] * 80


@pytest.mark.parametrize(
    ("sequences", "expected"),
    [
        ([], []),
        (["A"], [0]),
        (["A", "AC", "A", "XXXX", "ACD", "XXXX"], [0, 1, 0, 2, 3, 2]),
        (["X" * 40, "X" * 50], [0, 1]),
        (["ACGT" * 10, "ACGT" * 11, "GATTA"], [0, 0, 1]),
        (["YGGFLRRIRPKL", "DRVYIHPFHLVI", "YGGFLRRIRPKW"], [0, 1, 0]),
        (["MQIFVKTLTGKTITLEVEPSDTIENVKAKI", "MQIFVKTLTGKXXTLEVEPSDTIENVKAXI"], [0, 0]),
    ],
)
def test_peptides_and_unknown_residues(sequences, expected):
    assert clusters(sequences).tolist() == expected


def test_a_peptide_does_not_join_unrelated_proteins_that_contain_it():
    peptide = "LKEAVSAL"
    proteins = [protein + peptide for protein in families(count=2, members=1)]
    assert clusters([peptide, *proteins]).tolist() == [0, 1, 2]


def test_a_search_that_fails_says_so(monkeypatch, tmp_path):
    program = tmp_path / "mmseqs"
    program.write_text("#!/bin/sh\necho No space left. >&2\nexit 3\n")
    program.chmod(0o755)
    monkeypatch.setenv("MMSEQS2_PATH", str(program))
    with pytest.raises(Refusal, match="status 3: No space left"):
        clusters(families(count=1))


def test_a_family_is_held_out_whole():
    held = hold_out(clusters(families()), 0.2, np.random.default_rng(0)).reshape(20, 3)
    assert held.sum() == 12
    assert (held.all(1) == held.any(1)).all()


def test_nothing_is_held_out_of_one_family():
    assert not hold_out(clusters(families(count=1)), 0.5, np.random.default_rng(0)).any()


def test_the_first_protein_of_each_family_stands_for_it():
    assert first_of_each_cluster(families(count=4, members=3)) == [0, 3, 6, 9]
    assert first_of_each_cluster([]) == []
