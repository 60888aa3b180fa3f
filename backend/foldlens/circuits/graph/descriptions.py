"""What is true at a node's sites in this fold, and whether its feature's measured label holds there."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from foldlens.circuits.site_names import site_name
from foldlens.features.measured_labels.pair_terms import Pairs, pair_terms
from foldlens.features.measured_labels.residue_terms import residue_terms
from foldlens.features.measured_labels.terms import Fact, Term, describe
from foldlens.features.residue_properties import BURIED, SHAPES, measure_residues
from foldlens.models.fold import Fold
from foldlens.proteins.geometry import CB
from foldlens.proteins.sequences import Protein
from foldlens.taps import Place

_SITES_DESCRIBED = 2
_MOST_TERMS = 3
_ENDS = {"": "", "from": " at the first residue", "to": " at the second residue", "between": " at both residues"}


class Fit(NamedTuple):
    label_fits: bool | None = None
    label_here: str | None = None
    note: str | None = None
    geometric: bool = False


def _terms_of(label: str, facts: Sequence[Fact], of_pairs: bool) -> Sequence[Fact]:
    """The terms that read as this label. An atlas stores only its words."""
    mentioned = [fact for fact in facts if fact[0].words.lower() in label.lower()]
    for size in range(1, _MOST_TERMS + 1):
        for chosen in combinations(mentioned, size):
            if describe([term for term, _ in chosen], of_pairs) == label:
                return chosen
    return ()


class SiteDescriber:
    """Measures the model's own fold, and not a structure that came with the protein: that is what is explained."""

    def __init__(self, protein: Protein, fold: Fold, sites: Sequence[Place]) -> None:
        """`sites` are all that will be asked about."""
        self._protein = protein
        self._residues = measure_residues(replace(protein, structure=None), fold.atoms[:, : CB + 1].numpy())
        pairs: list[Place] = list(dict.fromkeys(site for site in sites if len(site) == 2))
        self._columns = {site: column for column, site in enumerate(pairs)}
        self._pairs = Pairs(self._residues, np.array(pairs, int).reshape(-1, 2).T - 1)
        self._pair_facts = list(pair_terms(self._pairs))
        self._residue_facts = list(residue_terms(self._residues))

    def _residue(self, position: int) -> list[str]:
        exposure = self._residues.exposure[position - 1]
        burial = "buried" if exposure < BURIED else "partly buried" if exposure < 2 * BURIED else "exposed"
        return [f"in a {SHAPES[self._residues.shape[position - 1]]}", burial]

    def _pair(self, site: Place) -> list[str]:
        column = self._columns[site]
        relations = (term.words for term, truth in self._pair_facts if term.topic == "relation" and truth[column])
        shapes = " to ".join(SHAPES[self._residues.shape[position - 1]] for position in site)
        return [f"{self._pairs.distance[column]:.0f} Å apart", next(relations, shapes).removeprefix("pairs ")]

    def site(self, site: Place) -> str:
        """As in "F52, in a strand, buried"."""
        facts = self._residue(site[0]) if len(set(site)) == 1 else self._pair(site)
        return ", ".join([site_name(self._protein.sequence, site), *facts])

    def sites(self, sites: Sequence[Place]) -> str:
        """The first few. A pair and its mirror image count once."""
        distinct: dict[frozenset[int], Place] = {}
        for site in sites:
            distinct.setdefault(frozenset(site), site)
        described = [self.site(site) for site in list(distinct.values())[:_SITES_DESCRIBED]]
        more = len(distinct) - len(described)
        return "; ".join([*described, f"and {more} more"] if more else described)

    def _can_tell(self, term: Term) -> bool:
        return term.needs in (None, "structure") or term.needs in self._protein.known.covered

    def fit(self, label: str, sites: Sequence[Place], weights: Sequence[float]) -> Fit:
        """A label fits if all its terms hold at sites that carry at least half of the weight."""
        of_pairs = len(sites[0]) == 2
        terms = _terms_of(label, self._pair_facts if of_pairs else self._residue_facts, of_pairs)
        columns = [self._columns[site] if of_pairs else site[0] - 1 for site in sites]
        truths = {term: truth[columns] for term, truth in terms if self._can_tell(term)}
        if not truths:
            return Fit()
        held: list[Term] = []
        for term in sorted(truths, key=lambda term: -np.average(truths[term], weights=weights)):
            if np.average(np.all([truths[one] for one in (*held, term)], axis=0), weights=weights) >= 0.5:
                held.append(term)
        here = describe([term for term in truths if term in held], of_pairs) if held else None
        geometric = of_pairs and not any(term.end or term.topic == "relation" for term in held)
        if failed := [f'"{term.words}"{_ENDS[term.end]}' for term in truths if term not in held]:
            note = f'Its measured label, "{label}", does not fit here: not {", nor ".join(failed)}.'
            return Fit(False, here, note, geometric)
        return Fit(True if len(truths) == len(terms) else None, here, None, geometric)
