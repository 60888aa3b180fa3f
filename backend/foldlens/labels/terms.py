"""The parts that a measured label is made of, and how they read together."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from foldlens.proteins.known import SiteType
from foldlens.results.labels import Category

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


def _thing(terms: Sequence[Term], unnamed: str, plural: bool = False) -> str:
    adjectives, nouns, phrases = (
        [term.words for term in terms if term.role == role] for role in ("adjective", "noun", "phrase")
    )
    noun = nouns[0] if nouns else unnamed
    if plural:
        noun = noun.replace(" or ", "s or ") + "s"
    return " ".join(filter(None, [", ".join(adjectives), noun, ", ".join(phrases)]))


def describe(terms: Sequence[Term], of_pairs: bool) -> str:
    if not of_pairs:
        words = _thing(terms, "residue")
    else:
        by_end = {end: [term for term in terms if term.end == end] for end in ("", "between", "from", "to")}
        relation = by_end.pop("")
        parts = [next((term.words for term in relation if term.role == "noun"), "pairs")]
        for end, some in by_end.items():
            if some:
                thing = _thing(some, "residue", plural=end == "between")
                parts.append(f"{end} {thing if end == 'between' else with_article(thing)}")
        words = ", ".join([" ".join(parts), *(term.words for term in relation if term.role != "noun")])
    return words[0].upper() + words[1:]
