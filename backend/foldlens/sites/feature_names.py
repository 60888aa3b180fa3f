"""Name the features that mark a family of region or a kind of site, and score those names on unrelated proteins.

A feature often marks only one part of a domain, so it is scored as InterPLM does: precision counts residues, and
recall counts the regions that it fires in at all. The name and the threshold are chosen on one side of the split.
"""

import re
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from foldlens.features.label_records import ANNOTATED, GOOD_FIT, STRONG_SHARE, Category, Measurement
from foldlens.features.measured_labels.residue_terms import TYPES
from foldlens.proteins.known_sites import SiteType
from foldlens.proteins.sequences import ALPHABET
from foldlens.sites.head_training_set import Reference
from foldlens.sites.region_families import KnownFamilies
from foldlens.sites.site_truth import SITE_KINDS, UNKNOWN, YES, SiteKind

_THRESHOLDS = (0.0, 0.15, 0.3, STRONG_SHARE)  # Of the feature's maximum.
_FEWEST_SITES = 8
_FEWEST_CLUSTERS = 2
_GOOD_F1 = 0.5
_MOSTLY = 0.7
_NAMED_LIGAND_BONUS = 1.2  # "Zinc-binding" says more than "metal-binding", so it wins where the two are close.
_P_LOOP = re.compile("[AG]....GK[ST].")  # The Walker A motif, and the residue after it, which holds a phosphate too.
_RESIDUE_NAMES = {letter: name for name, letter in TYPES.items()}
_SITE_NAMES: dict[SiteType, str] = {
    "disulfide": "Disulfide bond",
    "glycosylation": "Glycosylation site",
    "active_site": "Active site",
    "metal_binding": "Metal-binding site",
    "ligand_binding": "Ligand-binding site",
    "modified_residue": "Modified site",
    "transmembrane": "Transmembrane span",
    "signal_peptide": "Signal peptide",
}


class Annotations(NamedTuple):
    """Everything that a feature may be named for, side by side: the families, and then the kinds of site."""

    names: list[str]
    inside: sparse.csc_array
    """For each residue and annotation: whether it has it."""
    instances: sparse.csr_array
    """For each region or site, and each residue: whether it is part of it."""
    instance_of: np.ndarray
    """The annotation that each of those is an instance of."""


class Counts(NamedTuple):
    """For each annotation and feature, on one side of the split and at one threshold."""

    right: np.ndarray
    precision: np.ndarray
    recall: np.ndarray

    @property
    def f1(self) -> np.ndarray:
        return np.asarray(2 * self.precision * self.recall / (self.precision + self.recall).clip(1e-9))


class NamedFeatures(NamedTuple):
    labels: dict[int, dict[str, Any]]
    """By feature: the fields of its label."""
    named_families: int
    scored_families: int


def _site_name(kind: SiteKind) -> str:
    name = f"{kind.ligand}-binding site" if kind.ligand else _SITE_NAMES[kind.type]
    return name[0].upper() + name[1:]


def _annotations(known: KnownFamilies, truth: np.ndarray) -> Annotations:
    sites = [np.flatnonzero(column == YES)[:, None] + np.arange(2) for column in truth.T]
    spans = np.concatenate([*known.spans, *sites])
    lengths = spans[:, 1] - spans[:, 0]
    residues = np.arange(lengths.sum()) + (spans[:, 0] - (lengths.cumsum() - lengths)).repeat(lengths)
    return Annotations(
        names=[family.name for family in known.families] + list(map(_site_name, SITE_KINDS)),
        inside=sparse.hstack([known.inside, sparse.csr_array(truth == YES)], "csc", np.float32),
        instances=sparse.csr_array(
            (np.ones(len(residues), np.float32), residues, np.append(0, lengths.cumsum())), (len(spans), len(truth))
        ),
        instance_of=np.arange(len(known.spans) + len(sites)).repeat(list(map(len, [*known.spans, *sites]))),
    )


def _indicator(groups: np.ndarray, count: int) -> sparse.csr_array:
    """The matrix that sums rows by their group."""
    return sparse.csr_array((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))), (count, len(groups)))


class _Namer:
    def __init__(
        self, reference: Reference, known: KnownFamilies, truth: np.ndarray, strengths: sparse.csr_array
    ) -> None:
        self._reference = reference
        self._known = known
        self._truth = truth
        self._annotations = _annotations(known, truth)
        self._held = reference.held[reference.protein_of]
        self._strengths = strengths
        self._columns = self._strengths.tocsc()
        # A protein that has a copy of a family can be judged for it, whatever else its source covers.
        by_protein = _indicator(reference.protein_of, len(reference.proteins))
        self._judged = known.covered | ((by_protein @ known.inside).toarray() > 0)
        self._in_p_loop = np.zeros(len(truth), bool)
        for found in _P_LOOP.finditer("".join(protein.sequence for protein in reference.proteins)):
            self._in_p_loop[slice(*found.span())] = True

    def counts(self, side: np.ndarray, threshold: float) -> Counts:
        reference = self._reference
        names, inside, instances, instance_of = self._annotations
        fires = self._strengths.copy()
        fires.data = ((fires.data > threshold) & side.repeat(np.diff(fires.indptr))).astype(np.float32)
        fires.eliminate_zeros()
        by_protein = (_indicator(reference.protein_of, len(reference.proteins)) @ fires).toarray()
        judged = np.vstack([self._judged.T @ by_protein, (fires.T @ (self._truth != UNKNOWN).astype(np.float32)).T])
        right = (inside.T @ fires).toarray()
        by_annotation = _indicator(instance_of, len(names))
        found = (by_annotation @ (instances @ fires > 0)).toarray()
        total = by_annotation @ (instances @ side > 0)
        return Counts(right, right / judged.clip(1), found / total[:, None].clip(1))

    def _sites_of(self, feature: int, threshold: float, side: np.ndarray) -> np.ndarray:
        entries = slice(*self._columns.indptr[feature : feature + 2])
        rows = self._columns.indices[entries][self._columns.data[entries] > threshold]
        return np.asarray(rows[side[rows]])

    def _is_judged(self, annotation: int) -> np.ndarray:
        families = len(self._known.families)
        if annotation < families:
            return np.asarray(self._judged[self._reference.protein_of, annotation])
        return np.asarray(self._truth[:, annotation - families] != UNKNOWN)

    def _name(self, annotation: int, rows: np.ndarray) -> str:
        """With the part that the feature marks, if its `rows` there are mostly one site, loop or residue."""
        parts = []
        if annotation < len(self._known.families):
            truth = self._truth[rows]
            shares = (truth == YES).sum(0) / (truth != UNKNOWN).sum(0).clip(_FEWEST_SITES)
            # The kinds that name a ligand come last, and say most.
            if len(marked := np.flatnonzero(shares >= _MOSTLY)):
                site = _site_name(SITE_KINDS[marked[-1]])
                parts.append(site if site[:2].isupper() else site[0].lower() + site[1:])
        letters = np.bincount(self._reference.letters[rows], minlength=len(ALPHABET))
        if self._in_p_loop[rows].mean() >= _MOSTLY:
            parts.append("the P-loop")
        elif letters.max() >= _MOSTLY * len(rows) and ALPHABET[letters.argmax()] in _RESIDUE_NAMES:
            parts.append(f"the {_RESIDUE_NAMES[ALPHABET[letters.argmax()]]}s")
        name = self._annotations.names[annotation]
        return f"{name}: {', '.join(parts)}" if parts else name

    def label(self, feature: int, annotation: int, threshold: float, held: Counts) -> dict[str, Any] | None:
        """None unless the name holds on the held-out side."""
        if held.precision[annotation, feature] < GOOD_FIT:
            return None
        inside = self._annotations.inside[:, [annotation]].toarray()[:, 0] > 0
        judged = self._is_judged(annotation) & self._held
        sites = self._sites_of(feature, threshold, judged)
        clusters = len(np.unique(self._reference.clusters[self._reference.protein_of[sites[inside[sites]]]]))
        if len(sites) < _FEWEST_SITES or clusters < _FEWEST_CLUSTERS:
            return None
        measurement = Measurement(
            fit=held.precision[annotation, feature],
            background=inside[judged].mean(),
            specificity=held.recall[annotation, feature],
            f1=held.f1[annotation, feature],
            sites=len(sites),
            clusters=clusters,
            scored_on=None,
        )
        category: Category = "domain or motif" if annotation < len(self._known.families) else "functional site"
        return {
            "label": self._name(annotation, self._sites_of(feature, threshold, inside & ~self._held)),
            "origin": ANNOTATED,
            "score": measurement.fit,
            "category": category,
            "kind": "concept",
            "plain": False,
            "measurement": measurement.model_dump(),
        }


def name_features(
    reference: Reference, known: KnownFamilies, truth: np.ndarray, strengths: sparse.csr_array
) -> NamedFeatures:
    """`strengths` is the code of the reference's residues, with each activation as a share of its feature's maximum."""
    namer = _Namer(reference, known, truth, strengths)
    is_held = reference.held[reference.protein_of]
    choosing = [namer.counts(~is_held, threshold) for threshold in _THRESHOLDS]
    held = [namer.counts(is_held, threshold) for threshold in _THRESHOLDS]

    labels = {}
    merits = np.stack([one.f1 * (one.precision >= GOOD_FIT) * (one.right >= _FEWEST_SITES) for one in choosing])
    merits[:, len(known.families) :] *= np.array([_NAMED_LIGAND_BONUS if kind.ligand else 1 for kind in SITE_KINDS])[
        :, None
    ]
    for feature in np.flatnonzero(merits.max((0, 1))).tolist():
        level, annotation = map(int, np.unravel_index(merits[..., feature].argmax(), merits.shape[:2]))
        if label := namer.label(feature, annotation, _THRESHOLDS[level], held[level]):
            labels[feature] = label

    # For each family, the feature and threshold with the best F1 are chosen on one side, and read on the other.
    families = len(known.families)
    chosen, scored = (np.hstack([one.f1[:families] for one in side]) for side in (choosing, held))
    scores = scored[np.arange(families), chosen.argmax(1)]
    on_both_sides = np.array([0 < is_held[spans[:, 0]].mean() < 1 for spans in known.spans], bool)
    return NamedFeatures(labels, int((on_both_sides & (scores > _GOOD_F1)).sum()), int(on_both_sides.sum()))
