"""Whether known biochemistry relates an edge's two ends, by a fixed table of rules over their labels."""

import re
import tomllib
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from foldlens.circuits.records import Verdict
from foldlens.features.label_records import Category, Kind
from foldlens.storage import layout

_RULES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_CATEGORIES_WITHOUT_RULES = (None, "mixed/other", "chemical", "positional")
_NEGATED_WORD = re.compile(r"\b(no|not|outside) \S+")


class EdgeEnd(NamedTuple):
    """What the rules need to know about the feature at one end of an edge."""

    track: str
    label: str
    category: Category | None
    kind: Kind | None
    residue: str | None
    """The residue type that the feature fires on most."""

    @property
    def identity(self) -> str | None:
        """The residue type, if this is a `single` feature that reads nothing but residue type."""
        return self.residue if self.kind == "identity" and self.track == "single" else None


def read_edge_ends(folder: Path) -> dict[str, EdgeEnd]:
    """Every listed feature, by id. Measured labels are used, so that everyone who opens the atlas gets one verdict."""
    labels = pq.read_table(layout.label_set(folder, 0), columns=["id", "label", "category", "kind"])
    residues = pq.read_table(folder / layout.EVIDENCE, columns=["id", "dominant_residue"])
    return {
        row["id"]: EdgeEnd(
            row["id"].partition(".")[0], row["label"], row["category"], row["kind"], row["dominant_residue"]
        )
        for row in labels.join(residues, "id").to_pylist()
    }


def _verdict(holds: bool, rule: str, denial: str) -> tuple[Verdict, str]:
    return ("supported", rule) if holds else ("unsupported", denial)


def _favoured_word(residue: str, end: EdgeEnd) -> str | None:
    """A word in the end's label or category that names something which this residue type is known to favour."""
    text = _NEGATED_WORD.sub("", f"{end.label} {end.category}".lower())
    for stem in _RULES["residues"].get(residue, "").split():
        if found := re.search(rf"\b{stem}[\w-]*", text):
            return found[0]
    return None


def judge_edge(one: EdgeEnd, other: EdgeEnd) -> tuple[Verdict, str]:
    """The verdict and its rule. Neither depends on the edge's direction or sign."""
    one, other = sorted((one, other), key=lambda end: (not end.identity, end.track == "pair", end.category or ""))
    if other.identity:
        residues = " and ".join(sorted([str(one.identity), other.identity]))
        return _verdict(one.identity == other.identity, f"both read {one.identity}", f"they read {residues}")

    for end in (one, other):
        if not end.identity and end.category in _CATEGORIES_WITHOUT_RULES:
            return "no claim", f"no rule covers {end.category or 'unexplained'} features"

    if one.identity:
        word = _favoured_word(one.identity, other)
        return _verdict(bool(word), f"{one.identity} favours: {word}", f"{one.identity} is not known to favour this")

    if one.track != other.track:
        related = other.category in _RULES["geometry"].get(one.category, ())
    else:
        related = one.category == other.category or any(
            second.category in _RULES["within"].get(first.category, ())
            for first, second in ((one, other), (other, one))
        )
    return _verdict(
        related, f"{one.category} relates to {other.category}", f"no rule relates {one.category} to {other.category}"
    )
