"""Telling words from residues, where both are made of letters.

Almost any word spells a peptide. What gives one away is that it can be pronounced and also has a capital initial or a
letter that proteins lack, or that it is among the commonest words. A sequence in capitals is almost never doubted.
"""

import re
from collections.abc import Sequence

from foldlens.proteins.peptide_notation import is_three_letter, without_end_groups

_COMMON_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a an and are as at be but by can for from has have here hi in is it me my no not of on or see that the these
        this to was we will with you best chain cheers data dear file fold heavy hello human light mouse mutant name
        please protein proteins regards sample sent sequence sequences thanks type wild""",
    )
)
_ONSET = r"(?:[bcdfgpt]r|[bcfgp]l|[cpstw]h|[cpt]hr|s[cklmnptw]|s[cpt]r|[b-df-hj-np-tv-xz])"
_PRONOUNCEABLE = re.compile(rf"{_ONSET}?(?:[aeiouy]{{1,3}}[^aeiouy]{{1,3}})*[aeiouy]{{1,3}}[^aeiouy]{{0,2}}s?")
_RARE_LETTER = re.compile("[bjouz]")
_LONGEST_WORD = 20
_BLOCK = 10


def _words(line: str) -> list[str]:
    words = (word.strip(".,;:!?()'\"") for word in line.split())
    return [word for word in words if word.isalpha()]


def is_in_blocks(line: str) -> bool:
    """Whether the line is residues in blocks of ten or a multiple of it, with or without position numbers."""
    widths = [len(word) for word in line.split() if not word.isdigit()]
    return len(widths) > 1 and widths[0] % _BLOCK == 0 and set(widths[:-1]) == {max(widths)}


def _is_pronounceable(word: str) -> bool:
    return len(word) <= _LONGEST_WORD and not word.isupper() and bool(_PRONOUNCEABLE.fullmatch(word.lower()))


def is_word(text: str) -> bool:
    """Whether these letters, even alone, are far likelier a word than a peptide."""
    if len(text) >= 5 and text.lower() in _COMMON_WORDS:
        return True
    return len(text) >= 4 and _is_pronounceable(text) and bool(_RARE_LETTER.search(text.lower()))


def _is_name(word: str) -> bool:
    return len(word) >= 3 and word.istitle() and _is_pronounceable(word)


def is_sentence(line: str) -> bool:
    words = _words(line)
    if len(line.split()) < 2 or is_in_blocks(line):
        return False
    common = {word.lower() for word in words if len(word) > 1} & _COMMON_WORDS
    if len(common) >= 2 and 4 * len(common) >= len(words):
        return True
    if any(is_word(word) or _is_name(word) for word in words):
        return True
    letters = "".join(words)
    if _RARE_LETTER.search(letters.lower()):  # Then capitals are no sign of residues.
        words = [word.lower() for word in words]
    return len(words) >= 2 and len(letters) >= 12 and all(map(_is_pronounceable, words))


def first_prose(lines: Sequence[str]) -> str | None:
    """The first of a record's lines that is words and not residues."""
    text = "\n".join(lines)
    if (text.isupper() and " " not in text) or is_three_letter(text):
        return None
    lines = without_end_groups(text).split("\n")
    long_words = [word for word in text.split() if len(word) >= _BLOCK and not is_word(word)]
    in_capitals = bool(long_words) and all(word.isupper() for word in long_words)
    for number, line in enumerate(lines):
        if is_sentence(line):
            return line
        if in_capitals and (words := _words(line)) and not is_in_blocks(line):
            is_label = number == 0 and len(words[0]) >= 4 and _is_pronounceable(words[0])
            if is_label or is_word(words[0]) or _is_name(words[0]):
                return line
    return None
