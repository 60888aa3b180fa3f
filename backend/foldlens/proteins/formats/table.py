"""Tables with one protein a row: UniProt's, a spreadsheet's or another program's, with a header or without."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import mean
from typing import NamedTuple

from foldlens.errors import Refusal
from foldlens.proteins.delimited_text import Row, split_rows
from foldlens.proteins.formats import fasta, plain, prose_detection, uniprot_fields
from foldlens.proteins.formats.entries import HEAD, Document, Entry, NotProteinData
from foldlens.proteins.peptide_notation import is_three_letter
from foldlens.proteins.sequences import is_nucleotides

_DELIMITERS = "\t,;| "
_SAMPLED_ROWS = 200
_SEQUENCE_TITLE = re.compile(
    r"(?:.*[ _.(-])?(?:(?:aa|prot|protein)?seq(?:uence)?s?|sequenz|peptides?|epitope|translation|amino acids?|aa)"
    r"(?: ?\(.*\)|[ _]aa)?"
)
_ID_TITLES = (
    "entry",
    "(?:uniprot[ _]?)?accession",
    "id|identifier",
    ".*[ _.]id|seqid",
    "name|(?!entry).*[ _]name|header",
)
_OTHER_TITLE = re.compile("protein|gene|label|description|organism|length|score|chain|sample|construct")
_UNIPROT_TITLES = {"entry name", "protein names", "gene names", "organism", "length", "reviewed"}
_LETTERS = re.compile(r"[A-Za-z][A-Za-z*.:-]*|[.-]+[A-Za-z][A-Za-z*.:-]*")
_RULE = re.compile(r"[-=:+ ]*|```\w*")


class _Layout(NamedTuple):
    delimiter: str
    header: Row | None
    sequences: list[int]
    """The columns that hold sequences. A table can be read if there is just one."""


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    """Without the empty rows, and the rules that are drawn across a table in plain text."""
    rows = split_rows(text, delimiter, padded=delimiter != "\t")
    return (row for row in rows if not all(map(_RULE.fullmatch, row.cells)))


def _titles(row: Row) -> list[str]:
    return [cell.lower().lstrip("# ") for cell in row.cells]


def _holds_sequence(row: Row, shortest: int = 8) -> bool:
    long_cells = (cell for cell in row.cells if len(cell) >= shortest)
    return any(_is_residues(cell) and not _SEQUENCE_TITLE.fullmatch(cell.lower()) for cell in long_cells)


def _is_comment(row: Row) -> bool:
    """A header may start with `#` too, and so may a protein's name."""
    if not row.cells[0].startswith(fasta.COMMENT_MARKS):
        return False
    is_prose = prose_detection.is_sentence(row.cells[0]) and "sequence" not in _titles(row) and not _holds_sequence(row)
    return is_prose or not any(row.cells[1:])


def _is_residues(cell: str) -> bool:
    if is_three_letter(cell):
        return True
    letters = "".join(cell.split()) if prose_detection.is_in_blocks(cell) else cell
    if not _LETTERS.fullmatch(letters) or prose_detection.is_word(letters):
        return False
    is_one_case = letters.isupper() or letters.islower()
    rare = len(re.findall("[BJOUZ]", letters.upper()))
    return (is_one_case or len(letters) > 20) and rare <= len(letters) / 12


def _sequence_columns(rows: Sequence[Row], header: Row | None) -> list[int]:
    titles = _titles(header) if header else []
    if "sequence" in titles:
        return [column for column, title in enumerate(titles) if title == "sequence"]
    lengths = {}
    nucleotides = set()
    for column in range(max((len(row.cells) for row in rows), default=0)):
        filled = [cell for row in rows if (cell := row.cell(column))]
        cells = [cell for cell in filled if _is_residues(cell)]
        if not cells or 2 * len(cells) < len(filled):
            continue
        length = mean(map(len, cells))
        is_titled = column < len(titles) and _SEQUENCE_TITLE.fullmatch(titles[column])
        # Short words, such as gene names and categories, are letters too.
        if is_titled or length >= 15 or (length >= 8 and all(map(str.isupper, cells)) and len({*cells}) == len(cells)):
            lengths[column] = length
            if all(map(is_nucleotides, cells)):
                nucleotides.add(column)
    proteins = {column: lengths[column] for column in lengths.keys() - nucleotides} or lengths
    longest = max(proteins.values(), default=0)
    return sorted(column for column, length in proteins.items() if length >= min(20, 0.7 * longest))


def _is_header(row: Row) -> bool:
    titles = _titles(row)
    if "sequence" in titles or ("entry" in titles and len(titles) > 1):
        return True
    if _holds_sequence(row):
        return False
    patterns = (_SEQUENCE_TITLE, _OTHER_TITLE, *_ID_TITLES)
    return any(re.fullmatch(pattern, title) for pattern in patterns for title in titles if len(title) < 40)


def _is_title_of(cell: str, below: Sequence[str]) -> bool:
    """Whether the first cell of a column of sequences is a title that is not known, and not a faulty sequence."""
    if len(cell) > 30 or not below:
        return False
    if not _is_residues(cell):
        return not cell.isupper() or 2 * len(cell) < min(map(len, below))
    differs_in_case = cell.isupper() != below[0].isupper()
    return len(cell) <= 15 and (differs_in_case or 4 * len(cell) < min(map(len, below)))


def _is_aligned_by_spaces(rows: Sequence[Row]) -> bool:
    """Spaces also occur inside a sequence, so every row must have as many cells, and start with a name of its own."""
    names = [row.cells[0] for row in rows]
    if len(rows) < 2 or len({len(row.cells) for row in rows}) > 1 or len(set(names)) < len(names):
        return False
    last = rows[-1].cells
    longest = max(last, key=len)
    others = [cell for cell in last if cell is not longest]
    return any(
        not cell.isdigit()
        and (not _is_residues(cell) or cell.isupper() != longest.isupper() or 2 * len(cell) < len(longest))
        for cell in others
    )


def _first_row(rows: Sequence[Row]) -> int:
    """Where the table starts, below any titles and remarks."""
    wide = [at for at, row in enumerate(rows[:50]) if row.filled > 1]
    candidates = wide or range(len(rows[:50]))
    for at in candidates:
        if "sequence" in _titles(rows[at]):
            return at
    if not wide:
        return 0
    first_protein = next((at for at in wide if _holds_sequence(rows[at])), wide[0])
    above = [at for at in wide if at < first_protein]
    return next((at for at in reversed(above) if _is_header(rows[at])), wide[0])


def _layout_with(text: str, delimiter: str) -> _Layout | None:
    rows = list(islice(_rows(text[:HEAD], delimiter), _SAMPLED_ROWS))
    rows = [row for row in rows if not _is_comment(row)]
    if not rows or (delimiter == " " and not _is_aligned_by_spaces(rows)):
        return None
    has_wide_row = any(row.filled > 1 for row in rows)
    is_wide = 2 * sum(row.filled > 1 for row in rows) >= len(rows)
    rows = rows[_first_row(rows) :]
    if has_wide_row:
        is_wide = is_wide or "sequence" in _titles(rows[0])
        if not is_wide:
            return None
    elif any(mark in rows[-1].cells[0] for mark in _DELIMITERS.strip(" ")):
        return None
    header = rows[0] if _is_header(rows[0]) else None
    columns = _sequence_columns(rows[1:] if header else rows, header)
    if not (header or is_wide or len(rows[0].cells) > 1 or text.lstrip().startswith('"')):
        return None
    if not header and (below := _sequence_columns(rows[1:], None)):
        first, *others = (row.cell(below[0]) for row in rows)
        if _is_title_of(first, list(filter(None, others))):
            return _Layout(delimiter, rows[0], below)
    is_table = columns or (is_wide and delimiter != " " and header)
    return _Layout(delimiter, header, columns) if is_table and (is_wide or len(rows) > 1 or not header) else None


def _is_one_sequence(text: str) -> bool:
    """Whether what parts the text's cells only parts one sequence's blocks, residues or position numbers."""
    lines = [line for line in text[:HEAD].split("\n") if line.strip()][:_SAMPLED_ROWS]
    if all(is_three_letter(line) and not re.search("[A-Za-z]{4}|-.*[\t,;]", line) for line in lines):
        return True
    if any(mark in line for line in lines for mark in ",;|") or _is_header(Row(0, lines[0].split())):
        return False
    is_only_indented = '"' not in lines[0] and all(len(line.split()) == 1 for line in lines) and "\t" in lines[-1]
    if is_only_indented and _is_residues(lines[0].strip()):
        return True
    return plain.is_numbered(lines) or all(map(prose_detection.is_in_blocks, lines[:-1] or lines))


def _layout(text: str) -> _Layout | None:
    if _is_one_sequence(text):
        return None
    layouts = [layout for delimiter in _DELIMITERS if (layout := _layout_with(text, delimiter))]
    return next((layout for layout in layouts if layout.sequences), layouts[0] if layouts else None)


def matches(text: str) -> bool:
    return _layout(text) is not None


def _id_column(rows: Sequence[Row], titles: Sequence[str], sequences: int) -> int | None:
    for pattern in _ID_TITLES:
        for column, title in enumerate(titles):
            if column != sequences and re.fullmatch(pattern, title):
                return column
    untitled = []
    for column in range(len(rows[0].cells) if rows else 0):
        title = titles[column] if column < len(titles) else ""
        cells = [row.cell(column) for row in rows]
        is_described = title in _UNIPROT_TITLES or uniprot_fields.is_site_column(title)
        is_numeric = all(re.fullmatch(r"[-+0-9.,eE]*", cell) for cell in cells)
        if column != sequences and not is_described and not is_numeric and all(cells):
            untitled.append((len(set(cells)) < len(cells), column))
    return min(untitled)[1] if untitled else None


def _sequence_column(layout: _Layout) -> int:
    if len(layout.sequences) > 1:
        names = [repr(layout.header.cell(at)) if layout.header else str(at + 1) for at in layout.sequences]
        raise Refusal(f"The table has sequences in the columns {', '.join(names)}: name just one of them 'sequence'.")
    if layout.sequences:
        return layout.sequences[0]
    if layout.header and "entry" in _titles(layout.header):
        raise Refusal("The table has no Sequence column: add it to the export with UniProt's 'Customize columns'.")
    raise NotProteinData("This is a table with no column of protein sequences. If it has one, name it 'sequence'.")


def _body(text: str, layout: _Layout) -> list[Row]:
    """The rows below the header, without comments and the header's repeats."""
    try:
        rows = [row for row in _rows(text, layout.delimiter) if not _is_comment(row)]
    except csv.Error as error:
        raise Refusal(f"The table cannot be read: {error}.") from error
    if header := layout.header:
        for row in rows:
            if row.line < header.line and _holds_sequence(row, shortest=20):
                raise Refusal(f"Line {row.line} is above the table's header, and holds a sequence: move it below.")
        return [row for row in rows if row.line > header.line and _titles(row) != _titles(header)]
    return [row for row in rows if any(row.cells[1:]) or not prose_detection.is_sentence(row.cells[0])]


def _entry(
    row: Row, identifier: str, letters: str, titles: Sequence[str], has_sites: bool, force_protein: bool
) -> Entry:
    cells = {title: row.cell(column) for column, title in enumerate(titles)}
    protein = cells.get("protein names", "").split(" (")[0] or cells.get("entry name")
    name = uniprot_fields.full_name(protein or cells.get("description") or cells.get("name"), cells.get("organism"))
    if not name and "entry" not in cells:
        name = identifier
    entry = Entry(fasta.id_in(identifier) if "|" in identifier else identifier, name, letters)
    try:
        if titles and any(row.cells[len(titles) :]):
            raise Refusal("the row has more cells than the header")
        is_missing = letters.upper() in ("NA", "N/A", "NAN", "NONE", "NULL", "TBD")
        if not force_protein and (
            is_missing or prose_detection.is_word(letters) or prose_detection.first_prose(letters.split("\n"))
        ):
            raise Refusal(f"{letters[:40]!r} is not a sequence")
        return entry._replace(known=uniprot_fields.from_row(cells)) if has_sites else entry
    except Refusal as refusal:
        return entry._replace(fault=str(refusal))


def _may_be_wrapped(cells: Sequence[str]) -> bool:
    rows = ["".join(cell.split()) for cell in cells if cell != "//"]
    if len(rows) < 2 or not plain.is_wrapped(rows) or len(rows[-1]) == len(rows[0]):
        return False
    fills_a_page = len(rows[0]) in plain.USUAL_WIDTHS or (len(rows) > 2 and len(rows[0]) % 10 == 0)
    return fills_a_page and not rows[1].upper().startswith("M")


def read(document: Document) -> list[Entry]:
    layout = _layout(document.text)
    assert layout is not None
    column = _sequence_column(layout)
    rows = _body(document.text, layout)
    titles = _titles(layout.header) if layout.header else []
    sequences = [row.cell(column) for row in rows]
    if all(row.filled == 1 for row in rows[1:]) and _may_be_wrapped(sequences):
        raise Refusal("The table's lines could be one wrapped sequence, or one sequence each: give it as FASTA.")
    names = _id_column(rows, titles, column)
    first_line = layout.header.line if layout.header else 1
    # In a table that is not UniProt's, a column called "binding" or "signal" is some measurement.
    has_sites = "entry" in titles or any(uniprot_fields.is_feature(cell) for row in rows for cell in row.cells)
    entries = []
    for row, letters in zip(rows, sequences, strict=True):
        identifier = "" if names is None else row.cell(names)
        entry = _entry(row, identifier, letters, titles, has_sites, document.force_protein)
        entries.append(entry._replace(id=entry.id or f"row{row.line - first_line + 1}"))
    if entries and layout.header and not _is_header(layout.header):
        entries[0] = entries[0]._replace(notes=(f"Took {layout.header.cell(column)!r} for the column's title.",))
    return entries
