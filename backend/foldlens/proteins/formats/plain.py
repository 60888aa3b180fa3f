"""Sequences with no header: one, perhaps wrapped or numbered, or one on each line.

This is the last format tried, so it must refuse whatever does not look like residues.
"""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from foldlens.errors import Refusal
from foldlens.proteins.formats import fasta, prose
from foldlens.proteins.notation import is_smiles, is_three_letter, without_end_groups
from foldlens.proteins.records import Document, Entry, NotProteinData
from foldlens.proteins.sequences import without_numbering

USUAL_WIDTHS = (50, 60, 64, 70, 72, 75, 80, 100, 120)
"""Where programs wrap a sequence."""

_ADVICE = "Give each sequence a '>' header line."
_ENTRY_NAME = re.compile(r"[A-Z0-9]{1,10}_[A-Z0-9]{3,5}", re.IGNORECASE)
_NOT_IN_SEQUENCES = re.compile(r"[^A-Za-z\s*._-]")
_SHORTEST_LISTED = 5
_NARROWEST_PAGE = 40


def matches(text: str) -> bool:
    return True


def _residues(line: str) -> str:
    return "".join(without_numbering(line).split())


def is_numbered(lines: Sequence[str]) -> bool:
    """Whether the lines start, or end, with the positions of their residues in one sequence."""
    rows = [line.split() for line in lines if _residues(line)]
    lengths = [sum(len(word) for word in row if not word.isdigit()) for row in rows]
    for column, steps in ((0, lengths[:-1]), (-1, lengths[1:])):
        if len(rows) > 1 and all(re.fullmatch("[0-9]{1,9}", row[column]) for row in rows):
            if [int(below[column]) - int(above[column]) for above, below in pairwise(rows)] == steps:
                return True
    return False


def is_wrapped(rows: Sequence[str]) -> bool:
    """Whether every row but the last fills the same width."""
    return all(len(row) == len(rows[0]) for row in rows[:-1]) and len(rows[-1]) <= len(rows[0])


def _is_roughly_wrapped(rows: Sequence[str]) -> bool:
    """A page set in proportional type breaks its lines unevenly, and a paste may start in the middle of one."""
    full = [len(row) for row in (rows[1:-1] if len(rows) > 3 else rows[:-1])]
    return len(rows) > 2 and _NARROWEST_PAGE <= max(map(len, rows)) <= min(150, 1.15 * min(full))


def _are_alike(rows: Sequence[str]) -> bool:
    """Whether the rows are variants of the first. A repeat of a few residues is like itself anywhere."""
    first = rows[0]
    same = [sum(a == b for a, b in zip(first, row, strict=False)) for row in rows[1:]]
    return len(set(first)) > 6 and min(same) >= 0.6 * len(first)


def _require_residues(lines: Sequence[str]) -> None:
    text = without_numbering(without_end_groups("\n".join(lines)))
    odd = prose.first_prose(lines)
    if not odd and all(len(line) <= 20 for line in lines) and 2 * sum(map(prose.is_word, lines)) >= len(lines):
        odd = next(filter(prose.is_word, lines))
    if not odd and len(_NOT_IN_SEQUENCES.findall(text)) > max(2, len(text) / 10) and not is_smiles(lines[0]):
        odd = next(line for line in lines if _NOT_IN_SEQUENCES.search(without_numbering(line)))
    if odd:
        raise NotProteinData(
            f"This is neither a sequence nor a format that is read: {odd[:40]!r} does not look like residues. "
            "Give the sequence alone, in capitals, or as FASTA."
        )
    if name := next(filter(_ENTRY_NAME.fullmatch, lines), None):
        raise NotProteinData(f"{name!r} looks like a database's identifier, not a sequence. Give it by itself.")
    if len(lines) > 1 and lines[0].isalpha() and 2 < len(lines[0]) < 7 and len(lines[1]) >= _NARROWEST_PAGE:
        raise Refusal(f"The first line, {lines[0]!r}, may be a name or residues. {_ADVICE}")


def _either(rows: Sequence[str]) -> Refusal:
    return Refusal(f"These {len(rows):,} lines could be one wrapped sequence, or several sequences. {_ADVICE}")


def _one(lines: Sequence[str], *notes: str) -> list[Entry]:
    return [Entry("protein", "", "\n".join(lines), notes)]


def _several(sequences: Sequence[str], unit: str) -> list[Entry]:
    note = f"Read each of {len(sequences):,} {unit}s as a protein, as they are not one wrapped sequence."
    return [Entry(f"protein_{number}", "", letters, (note,)) for number, letters in enumerate(sequences, 1)]


def _divide(paragraphs: Sequence[Sequence[str]]) -> list[Entry]:
    """One protein or several, as the shape of the lines tells."""
    lines = [line for paragraph in paragraphs for line in paragraph]
    rows = [row.upper() for row in map(_residues, lines) if row]
    if len(rows) < 2 or is_numbered(lines):
        return _one(lines)
    is_counted_list = all(line.split()[0] == str(number) for number, line in enumerate(lines, 1))
    if is_counted_list or all(row.endswith("*") for row in rows):
        return _several(lines, "line")
    width = max(map(len, rows))
    all_start = all(row.startswith("M") and len(row) >= _SHORTEST_LISTED for row in rows)
    joined = f"Joined {len(rows):,} lines into one sequence. If each line is a protein, give each a '>' header."
    if is_wrapped(rows):
        is_usual = width in USUAL_WIDTHS or any(map(prose.is_in_blocks, lines))
        all_full = len(rows[-1]) == width
        is_peptide_list = all_full and len(rows) > 3 and width > 6 and width % 10 != 0
        if (all_start and len(rows) > 2) or (not is_usual and (is_peptide_list or _are_alike(rows))):
            raise _either(rows)
        if all_start and not is_usual and width >= 15:
            raise _either(rows)
        return _one(lines) if is_usual and not all_full and not all_start else _one(lines, joined)
    blocks = [[row for row in map(_residues, paragraph) if row] for paragraph in paragraphs]
    if len(blocks) > 1 and width >= _NARROWEST_PAGE and all(block and is_wrapped(block) for block in blocks):
        if any(len(block) > 1 for block in blocks):
            return _several(["\n".join(paragraph) for paragraph in paragraphs], "paragraph")
    if not all_start:
        if _is_roughly_wrapped(rows):
            return _one(lines, joined)
        if width in USUAL_WIDTHS and sum(len(row) == width for row in rows) > 1:
            raise _either(rows)
        if any(len(line.split()) > 1 for line in lines) or min(map(len, rows)) < _SHORTEST_LISTED <= width < 20:
            return _one(lines, joined)
    return _several([line for line in lines if _residues(line)], "line")


def read(document: Document) -> list[Entry]:
    stripped = (line.strip() for line in document.text.split("\n"))
    kept = (line for line in stripped if not line.startswith(fasta.COMMENT_MARKS) and line not in ("ORIGIN", "//"))
    paragraphs = [list(group) for has_text, group in groupby(kept, bool) if has_text]
    lines = [line for paragraph in paragraphs for line in paragraph]
    if not any(map(_residues, lines)):
        raise NotProteinData("The input holds only comments or numbers, and no residues.")
    if is_three_letter("\n".join(lines)):
        counts = [len(re.findall("[A-Za-z]{3}", line)) for line in lines]
        is_list = len(lines) > 1 and all(re.fullmatch(r"\w+(?:-\w+)+", line) for line in lines)
        wraps = len(set(counts[:-1])) == 1 and counts[-1] <= counts[0] and counts[0] >= 10
        return _several(lines, "line") if is_list and not wraps else _one(lines)
    if not document.force_protein:
        _require_residues(lines)
    return _divide(paragraphs)
