"""Sequences with no header: one, perhaps wrapped or numbered, or one on each line.

This is the last format tried, so it must refuse whatever does not look like residues.
"""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from foldlens.errors import Refusal
from foldlens.proteins.formats import fasta, prose_detection
from foldlens.proteins.formats.entries import Document, Entry, NotProteinData
from foldlens.proteins.peptide_notation import is_smiles, is_three_letter, without_end_groups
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
        numbers = [int(row[column]) for row in rows if re.fullmatch("[0-9]{1,9}", row[column])]
        if len(numbers) == len(rows) > 1 and [below - above for above, below in pairwise(numbers)] == steps:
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


def _leading_name(lines: Sequence[str]) -> str | None:
    """A few letters that stand apart before a sequence, or before each line of one."""
    rows = [without_numbering(line).split() for line in lines]
    if len(rows) > 1 and all(len(row) == 2 and row[0].isalnum() and len(row[0]) < len(row[1]) for row in rows):
        return rows[0][0]
    first, *others = (word for row in rows[:2] for word in row)
    is_short = first.isalpha() and 2 < len(first) < 7 and bool(others) and len(others[0]) >= 20
    # A short start of a protein is likely to be its methionine.
    return first if is_short and not first.upper().startswith("M") else None


def _require_residues(lines: Sequence[str]) -> None:
    text = without_numbering(without_end_groups("\n".join(lines)))
    odd = prose_detection.first_prose(lines)
    if (
        not odd
        and all(len(line) <= 20 for line in lines)
        and 2 * sum(map(prose_detection.is_word, lines)) >= len(lines)
    ):
        odd = next(filter(prose_detection.is_word, lines))
    if not odd and len(_NOT_IN_SEQUENCES.findall(text)) > max(2, len(text) / 10) and not is_smiles(lines[0]):
        odd = next(line for line in lines if _NOT_IN_SEQUENCES.search(without_numbering(line)))
    if odd:
        raise NotProteinData(
            f"This is neither a sequence nor a format that is read: {odd[:40]!r} does not look like residues. "
            "Give the sequence alone, in capitals, or as FASTA."
        )
    if name := next(filter(_ENTRY_NAME.fullmatch, lines), None):
        raise NotProteinData(f"{name!r} looks like a database's identifier, not a sequence. Give it by itself.")
    if name := _leading_name(lines):
        raise Refusal(f"{name!r}, at the start of a line, may be a name or residues. {_ADVICE}")


def _either(rows: Sequence[str]) -> Refusal:
    return Refusal(f"These {len(rows):,} lines could be one wrapped sequence, or several sequences. {_ADVICE}")


def _one(lines: Sequence[str], *notes: str) -> list[Entry]:
    return [Entry("protein", "", "\n".join(lines), notes)]


def _several(sequences: Sequence[str], unit: str) -> list[Entry]:
    note = f"Read each of {len(sequences):,} {unit}s as a protein, as they are not one wrapped sequence."
    return [Entry(f"protein_{number}", "", letters, (note,)) for number, letters in enumerate(sequences, 1)]


def _joined(lines: Sequence[str]) -> list[Entry]:
    note = f"Joined {len(lines):,} lines into one sequence. If each line is a protein, give each a '>' header."
    return _one(lines, note)


def _all_start_with_methionine(rows: Sequence[str]) -> bool:
    return all(row.startswith("M") and len(row) >= _SHORTEST_LISTED for row in rows)


def _read_even_lines(lines: Sequence[str], rows: Sequence[str]) -> list[Entry]:
    """Lines of one width are a wrapped sequence, unless something suggests a list of proteins of that length."""
    width = len(rows[0])
    all_full = len(rows[-1]) == width
    all_start = _all_start_with_methionine(rows)
    if all_start and len(rows) > 2:
        raise _either(rows)
    if width in USUAL_WIDTHS or any(map(prose_detection.is_in_blocks, lines)):
        return _joined(lines) if all_full or all_start else _one(lines)
    is_peptide_list = all_full and len(rows) > 3 and width > 6 and width % 10 != 0
    if is_peptide_list or _are_alike(rows) or (all_start and width >= 15):
        raise _either(rows)
    return _joined(lines)


def _read_uneven_lines(lines: Sequence[str], rows: Sequence[str]) -> list[Entry]:
    """Lines of different widths are a protein each, unless something suggests a sequence that was broken by hand."""
    if _all_start_with_methionine(rows):
        return _several(lines, "line")
    if _is_roughly_wrapped(rows):
        return _joined(lines)
    widths = list(map(len, rows))
    if max(widths) in USUAL_WIDTHS and widths.count(max(widths)) > 1:
        raise _either(rows)
    has_spaces = any(len(line.split()) > 1 for line in lines)
    has_scrap = min(widths) < _SHORTEST_LISTED and max(widths) < 20
    return _joined(lines) if has_spaces or has_scrap else _several(lines, "line")


def _divide(paragraphs: Sequence[Sequence[str]]) -> list[Entry]:
    """One protein or several, as the shape of the lines tells. Every line has residues."""
    lines = [line for paragraph in paragraphs for line in paragraph]
    rows = [_residues(line).upper() for line in lines]
    if len(rows) < 2 or is_numbered(lines):
        return _one(lines)
    is_counted_list = all(line.split()[0] == str(number) for number, line in enumerate(lines, 1))
    is_bulleted_list = all(line.startswith("- ") for line in lines)
    if is_bulleted_list:
        return _several([line[2:] for line in lines], "line")
    if is_counted_list or all(row.endswith("*") for row in rows):
        return _several(lines, "line")
    if is_wrapped(rows):
        return _read_even_lines(lines, rows)
    blocks = [list(map(_residues, paragraph)) for paragraph in paragraphs]
    if 1 < len(blocks) < len(rows) and max(map(len, rows)) >= _NARROWEST_PAGE and all(map(is_wrapped, blocks)):
        return _several(["\n".join(paragraph) for paragraph in paragraphs], "paragraph")
    return _read_uneven_lines(lines, rows)


def _read_three_letter_lines(lines: Sequence[str]) -> list[Entry]:
    """A wrapped chain of names fills its lines alike, or ends them with a hyphen."""
    if len(lines) == 1 or any(line.endswith("-") for line in lines) or any(line.startswith("-") for line in lines):
        return _one(lines)
    rows = ["".join(re.findall("[A-Za-z]+", line)) for line in lines]
    is_hyphenated = all("-" in line for line in lines)
    if not is_wrapped(rows) or (is_hyphenated and len(rows[0]) < 30):
        return _several(lines, "line")
    return _joined(lines)


def _paragraphs(text: str) -> list[list[str]]:
    """The runs of lines between blank ones, without comments and lines of position numbers."""
    lines = (line.strip() for line in text.split("\n"))
    kept = (line for line in lines if not line or (_residues(line) and not line.startswith(fasta.COMMENT_MARKS)))
    return [list(group) for has_text, group in groupby(kept, bool) if has_text]


def read(document: Document) -> list[Entry]:
    paragraphs = _paragraphs(document.text)
    lines = [line for paragraph in paragraphs for line in paragraph]
    if not lines:
        raise NotProteinData("The input holds only comments or numbers, and no residues.")
    if is_three_letter("\n".join(lines)):
        return _read_three_letter_lines(lines)
    if not document.force_protein:
        _require_residues(lines)
    return _divide(paragraphs)
