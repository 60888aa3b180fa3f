"""Alignments in Clustal's format, which MUSCLE, MAFFT, T-Coffee and others write too."""

import re

from foldlens.proteins.formats import fasta, seqio
from foldlens.proteins.formats.entries import HEAD, Document, Entry

_TITLE = re.compile(
    r"^[ \t]*(?:CLUSTAL|(?:MUSCLE|PROBCONS|MSAPROBS|Kalign|T-COFFEE|Biopython)\b.*(?:alignment|format)).*$",
    re.MULTILINE | re.IGNORECASE,
)
_ROW = re.compile(r"(?![0-9]+\s)\S+[ \t]+[A-Za-z.*-]+(?:[ \t]+[0-9]+)?")
_CONSERVATION = re.compile(r"[*:. \t]*")
_LONGEST_ROW = 400


def _is_untitled_paste(text: str) -> bool:
    """Whether the text is blocks of named rows, with the same names in each block or conservation marks below."""
    lines = [line.strip() for line in text[:HEAD].strip().split("\n")]
    if len(text) > HEAD:
        lines.pop()
    rows = [line for line in lines if not _CONSERVATION.fullmatch(line)]
    if len(rows) < 2 or not all(len(row) < _LONGEST_ROW and _ROW.fullmatch(row) for row in rows):
        return False
    names = [row.split()[0] for row in rows]
    block = list(dict.fromkeys(names))
    repeated = 1 < len(block) < len(names) and names[len(block) :][: len(block)] == block and len(rows) < len(lines)
    return repeated or any("*" in line for line in lines if _CONSERVATION.fullmatch(line))


def matches(text: str) -> bool:
    return not fasta.matches(text[:HEAD]) and bool(_TITLE.search(text, endpos=HEAD) or _is_untitled_paste(text))


def read(document: Document) -> list[Entry]:
    title = _TITLE.search(document.text, endpos=HEAD)
    lines = document.text[title.end() if title else 0 :].split("\n")
    rows = [line.split() for line in lines if not _CONSERVATION.fullmatch(line) and not line.lstrip().startswith("#")]
    # Biopython counts on exact columns and blank lines, which a paste loses, so the rows are laid out again.
    width = max((len(row[0]) for row in rows), default=0)
    tidy = ["CLUSTAL"]
    for name, *cells in rows:
        if name == rows[0][0]:
            tidy.append("")
        tidy.append(f"{name:<{width}} " + " ".join(cell for cell in cells if not cell.isdigit()))
    records = seqio.parse("\n".join(tidy) + "\n\n", "clustal", "a Clustal alignment") if rows else []
    return [seqio.as_entry(record)._replace(id=fasta.id_in(record.id or "")) for record in records]
