"""The words of a name or a query, in one spelling, so that "β-sheets" and "Beta sheet" are the same two words."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

SIGNS = "+=<>%"
"""Each is a word of its own, as in "i+4". Other punctuation only parts words."""

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma tau upsilon "
    "phi chi psi omega beta"
)
# The German ß is often typed for β.
_GREEK = {
    ord(letter): f" {name} " for letter, name in zip("αβγδεζηθικλμνξοπρςστυφχψωß", _GREEK_NAMES.split(), strict=True)
}
_PLAIN_LETTERS = _GREEK | dict.fromkeys(range(0x300, 0x370), "")  # That range holds the accents.

# A number after a full stop belongs to its word, as in "pair.4.166".
_WORD = re.compile(rf"(?P<text>[^\W_]+(?:\.\d+)*|[{SIGNS}])(?P<finished>-(?=\w)|(?<=\d)\.)?")
_CAPITALISED = re.compile(r"[A-Z][a-z]{2,}")

_AMERICAN_SPELLINGS = {
    r"(?<=h)ae(?=m)|ae(?=mi)|(?<=f)ae(?=c)": "e",
    r"^oe(?=[sd])|(?<=f)oe(?=t)|(?<=rrh)oe": "e",
    r"sulp(h|$)": "sulf",
    r"leuc(?=ocyt|em)": "leuk",
    r"(?<=[a-z]{3})our": "or",
    r"(?<=[a-z]{3})is(?=ed$|ing$|ation)": "iz",
    r"(?<=[a-z]{3}[ae])ll(?=ed$|ing$)": "l",
}
_ENDINGS = {
    r"(?:(?<=heli)|(?<=matri))ces$": "x",
    r"(?<=termin)i$": "us",
    r"(?<=[a-z]{3})ies$": "y",
    r"(?:(?<=x)|(?<=ss|ch|sh|us))es$": "",
    r"(?<=[a-z]{2}[^sui\d])s$": "",
    r"(?<=[a-z]{2}[bt])re$": "er",
    r"(?<=log)ue$": "",
    r"^hem$": "heme",
}


class Word(NamedTuple):
    text: str
    finished: bool
    """Whether it runs into the next, as the P of "P-loop" does, and so cannot be the start of a longer word."""


def words(text: str) -> list[Word]:
    """In lower case, without accents, and with Greek letters by name."""
    plain = unicodedata.normalize("NFKD", text).lower().translate(_PLAIN_LETTERS)
    # It is the opposite of "parallel", and must not be found as that word.
    plain = plain.replace("anti-parallel", "antiparallel")
    return [Word(found["text"], bool(found["finished"])) for found in _WORD.finditer(plain)]


def _rewritten(word: str, rules: dict[str, str]) -> str:
    # Accessions and ids are most of an atlas's distinct words, and no rule is for them.
    if word.isalpha():
        for pattern, replacement in rules.items():
            word = re.sub(pattern, replacement, word)
    return word


@lru_cache(2**12)
def american(word: str) -> str:
    """Of a word or of its first letters."""
    return _rewritten(word, _AMERICAN_SPELLINGS)


@lru_cache(2**12)
def standard(word: str) -> str:
    """The form that a word's spellings and its plural share. It is for comparing, and need not be a word."""
    return _rewritten(american(word), _ENDINGS)


def standard_phrase(text: str) -> str:
    return " ".join(standard(word.text) for word in words(text))


@lru_cache(2**16)
def _forms(compound: str) -> tuple[list[str], list[str]]:
    written = [word.text for word in words(compound)]
    in_order = list(map(standard, written))
    others = {*written, *map("".join, pairwise(written)), "".join(written)}
    others.update(map(str.lower, _CAPITALISED.findall(compound)))
    others.update([spell(other) for other in others if other.isalpha() for spell in (american, standard)])
    return in_order, sorted(others - {"", *in_order})


class Indexed(NamedTuple):
    text: str
    """The standard words in their order, and then the other ways to type them: "IL6" for "IL-6", "Ras" for "HRas"."""
    length: int
    """How many the standard words are."""


def indexed_words(text: str) -> Indexed:
    in_order: list[str] = []
    others: list[str] = []
    for own, more in map(_forms, text.split()):
        in_order += own
        others += more
    return Indexed(" ".join(in_order + others), len(in_order))
