"""The parts that a measured label is made of, and how they read together."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from foldlens.features.label_records import Category
from foldlens.proteins.known_sites import SiteType

IDENTITY = "identity"
SEPARATION = "separation"


class Term(NamedTuple):
    words: str
    topic: str
    """A label takes at most one term of a topic, for each end."""
    category: Category
    needs: SiteType | Literal["structure"] | None = None
    """What must be known of a site to tell whether the term holds there."""
    role: Literal["adjective", "noun", "phrase"] = "phrase"
    end: Literal["", "from", "to", "between"] = ""
    """In a pair label: the end that the term describes, or both."""


Fact = tuple[Term, np.ndarray]
"""A term, and whether it holds at each site."""


def with_article(words: str) -> str:
    return f"{'an' if words[0] in 'aeiou' else 'a'} {words}"


def _residue_phrase(terms: Sequence[Term], plural: bool = False) -> str:
    """A noun phrase, such as "buried glycine in a helix"."""
    adjectives = [term.words for term in terms if term.role == "adjective"]
    phrases = [term.words for term in terms if term.role == "phrase"]
    noun = next((term.words for term in terms if term.role == "noun"), "residue")
    if plural:
        noun = noun.replace(" or ", "s or ") + "s"
    return " ".join(filter(None, [", ".join(adjectives), noun, ", ".join(phrases)]))


def _pair_phrase(terms: Sequence[Term]) -> str:
    """A noun phrase, such as "pairs from a glycine to a buried residue, in contact"."""
    relation = [term for term in terms if not term.end]
    parts = [next((term.words for term in relation if term.role == "noun"), "pairs")]
    for end in ("between", "from", "to"):
        about_end = [term for term in terms if term.end == end]
        if not about_end:
            continue
        if end == "between":
            parts.append(f"between {_residue_phrase(about_end, plural=True)}")
        else:
            parts.append(f"{end} {with_article(_residue_phrase(about_end))}")
    return ", ".join([" ".join(parts), *(term.words for term in relation if term.role != "noun")])


def describe(terms: Sequence[Term], of_pairs: bool) -> str:
    """The label that these terms make together."""
    words = _pair_phrase(terms) if of_pairs else _residue_phrase(terms)
    # A capital β would read as a B.
    return words[0].upper() + words[1:] if words[0].isascii() else words
