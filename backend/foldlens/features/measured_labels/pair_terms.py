"""Everything that a measured label can say of a pair (i, j). The pair state is not symmetric, so neither are these."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations

import numpy as np

from foldlens.features.label_records import Category
from foldlens.features.measured_labels.residue_terms import element_starts, own_terms
from foldlens.features.measured_labels.terms import SEPARATION, Fact, Term
from foldlens.features.residue_properties import HELIX, LONG_RANGE, STRAND, Residues
from foldlens.proteins.geometry import CONTACT_DISTANCE, unit

_SEPARATIONS = (1, 2, 3, 4, 5, 6, 8, 12, 18, 24, 33, 48, 96)
_NO_LIMIT = 2**15  # Longer than any chain.
_DISTANCES = (6, 8, 10, 12, 15, 18, 22, 30)
_FACING_COSINE = 0.2  # The cosine past which a direction is toward the other end, or away from it.


class Pairs:
    """The separation and geometry of some pairs of residues. `ends` has a row for i and a row for j."""

    def __init__(self, residues: Residues, ends: np.ndarray) -> None:
        self.residues = residues
        self.i, self.j = ends
        self.offset: np.ndarray = self.j - self.i
        self.separation: np.ndarray = np.abs(self.offset)
        self.between: np.ndarray = residues.beta[self.j] - residues.beta[self.i]
        self.distance: np.ndarray = np.linalg.norm(self.between, axis=1)

    def both(self, truth: np.ndarray) -> np.ndarray:
        return np.asarray(truth[self.i] & truth[self.j])

    def linked(self, partners: np.ndarray, slack: int = 0) -> np.ndarray:
        """Whether j is within `slack` of a partner of i, or i of a partner of j."""
        ways = ((self.i, self.offset), (self.j, -self.offset))
        near = [np.abs(column[end] - offset) <= slack for end, offset in ways for column in partners.T]
        return np.asarray(np.any(near, axis=0))

    @cached_property
    def same_element(self) -> np.ndarray:
        element = np.cumsum(element_starts(self.residues))
        return np.asarray(element[self.i] == element[self.j])

    @cached_property
    def one_helix(self) -> np.ndarray:
        return np.asarray(self.same_element & (self.residues.shape[self.i] == HELIX))

    def classes(self) -> dict[Category, np.ndarray]:
        """The paper's geometry classes, in the order in which a feature is tried for them."""
        shape = self.residues.shape
        apart = self.separation
        return {
            "beta-sheet pairing": self.both(shape == STRAND) & ~self.same_element & (self.distance < 11),
            "helix packing": self.both(shape == HELIX) & (apart >= 3) & (self.distance < 12),
            "local/turn": apart < 8,
            "long-range tertiary": (apart >= LONG_RANGE) & (self.distance < 15),
        }


def _separation_words(low: int, stop: int) -> str:
    if stop == _NO_LIMIT:
        return f"{low} or more"
    if stop == low + 1:
        return str(low)
    return f"{low} to {stop - 1}"


def _distance_words(low: float, high: float) -> str:
    if (low, high) == (0, CONTACT_DISTANCE):
        return "in contact"
    if low == 0:
        return f"within {high} Å"
    if high == np.inf:
        return f"over {low} Å apart"
    return f"{low} to {high} Å apart"


def _separations(pairs: Pairs) -> Iterator[Fact]:
    def term(words: str) -> Term:
        return Term(words, SEPARATION, "mixed/other")

    yield term("on the diagonal"), pairs.offset == 0
    for low, stop in combinations((*_SEPARATIONS, _NO_LIMIT), 2):
        if low == 1 or stop <= 6 * low or stop == _NO_LIMIT:
            span = _separation_words(low, stop)
            within = (pairs.separation >= low) & (pairs.separation < stop)
            yield term(f"{span} apart in sequence"), within
            yield term(f"{span} forward in sequence"), within & (pairs.offset > 0)
            yield term(f"{span} back in sequence"), within & (pairs.offset < 0)


def _geometry(pairs: Pairs) -> Iterator[Fact]:
    def term(words: str, topic: str) -> Term:
        return Term(words, topic, "mixed/other", "structure")

    for low, high in combinations((0, *_DISTANCES, np.inf), 2):
        if low or high < np.inf:
            yield term(_distance_words(low, high), "distance"), (pairs.distance >= low) & (pairs.distance < high)

    toward = unit(pairs.between)
    at_i = pairs.residues.directions[pairs.i]
    at_j = pairs.residues.directions[pairs.j]
    for which, part in enumerate(("side chain", "chain", "carbonyl")):
        own = at_i[:, which].astype(np.float32)
        other = at_j[:, which].astype(np.float32)
        for name, cosine in (("first", np.vecdot(own, toward)), ("second", -np.vecdot(other, toward))):
            subject = f"the chain at the {name} heading" if part == "chain" else f"the {name}'s {part} pointing"
            yield term(f"{subject} toward the other", f"{name} {part}"), cosine > _FACING_COSINE
            yield term(f"{subject} away from the other", f"{name} {part}"), cosine < -_FACING_COSINE
        cosine = np.vecdot(own, other)
        yield term(f"with {part}s running the same way", part), cosine > _FACING_COSINE
        yield term(f"with {part}s running opposite ways", part), cosine < -_FACING_COSINE


def _relations(pairs: Pairs) -> Iterator[Fact]:
    residues = pairs.residues
    near = {kind: pairs.linked(getattr(residues, kind), 2) for kind in ("antiparallel", "parallel")}
    named = {
        "antiparallel strand partners": pairs.linked(residues.antiparallel),
        "parallel strand partners": pairs.linked(residues.parallel),
        **{f"neighbours across {kind} strands": truth for kind, truth in near.items()},
        "neighbours across paired strands": near["antiparallel"] | near["parallel"],
        "helical i to i+4 pairs": pairs.one_helix & (pairs.separation == 4),
        "pairs one helical turn apart": pairs.one_helix & (pairs.separation >= 3) & (pairs.separation <= 4),
        "pairs within one helix": pairs.one_helix,
        "pairs within one strand": pairs.same_element & (residues.shape[pairs.i] == STRAND),
        "pairs across two helices": pairs.both(residues.shape == HELIX) & ~pairs.same_element,
        "disulfide-bonded pairs": pairs.linked(residues.bonded),
    }
    for words, truth in named.items():
        yield Term(words, "relation", "mixed/other", "structure", "noun"), truth


def pair_terms(pairs: Pairs) -> Iterator[Fact]:
    for family in (_separations, _geometry, _relations):
        yield from family(pairs)
    for term, truth in own_terms(pairs.residues):
        first = truth[pairs.i]
        second = truth[pairs.j]
        yield term._replace(end="from"), first
        yield term._replace(end="to"), second
        yield term._replace(end="between"), first & second
