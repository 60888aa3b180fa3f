"""What UniProt's formats have in common: names, and features written as text."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from foldlens.errors import Refusal
from foldlens.proteins.formats import seqio
from foldlens.proteins.formats.entries import Entry
from foldlens.proteins.known_regions import region_types_in
from foldlens.proteins.known_sites import Known, Written, exact, gather, types_in

if TYPE_CHECKING:
    from Bio.SeqRecord import SeqRecord

# `BINDING 92..94` since 2019, and `BINDING 92 94` before.
_PLACE = r"([A-Z_]+) +(\w+-\d+:)?([<>?\d]+)(?:(?:\.\.| +)([<>?\d]+)(?![\w-]))?"
_FLAT_FEATURE = re.compile(rf"^FT   {_PLACE}(.*(?:\nFT    .*)*)", re.MULTILINE)
_CELL_FEATURE = re.compile(rf'{_PLACE}((?:"[^"]*"|(?![A-Z_]{{5,}} +(?:\w+-\d+:)?[<>?\d])[^"])*)')
_LIGAND = re.compile(r'(?:^|[/;])ligand(?:_part)?="?([^";]*)')
_NOTE = re.compile(r'(?:^|[/;])\s*note="?([^"]*)', re.IGNORECASE)
_FULL_NAME = re.compile(r"Full=([^;{]+)")


def full_name(protein: str | None, organism: str | None) -> str:
    species = (organism or "").split(" (")[0].strip(" .")
    return ", ".join(filter(None, [(protein or "").strip(), species]))


def as_entry(record: "SeqRecord", known: Known) -> Entry:
    full = _FULL_NAME.search(record.description)
    name = full_name(full[1] if full else record.description, str(record.annotations.get("organism") or ""))
    return seqio.as_entry(record, name)._replace(known=known)


def ligand_in(qualifiers: str) -> str:
    return " ".join(_LIGAND.findall(qualifiers))


def _written(match: re.Match[str]) -> Written:
    kind, isoform, start, end, rest = match.groups()
    qualifiers = re.sub(r"\nFT +", " ", rest)
    # Until 2019 the description followed the positions, with no key.
    note = found[1] if (found := _NOTE.search(qualifiers)) else "" if "=" in qualifiers else qualifiers.strip(" ;")
    return Written(kind, exact(start), exact(end or start), ligand_in(qualifiers), bool(isoform), note)


def from_flat(entry: str) -> Known:
    return gather(map(_written, _FLAT_FEATURE.finditer(entry)))


def is_site_column(title: str) -> bool:
    return bool(types_in([title]))


def is_feature(cell: str) -> bool:
    match = _CELL_FEATURE.match(cell)
    return bool(match and (types_in([match[1]]) or region_types_in([match[1]])))


def from_row(cells: Mapping[str, str]) -> Known:
    """`cells` has every column of the table, by its name in lower case."""
    columns = list(filter(is_site_column, cells))
    if odd := [column for column in columns if cells[column] and not _CELL_FEATURE.match(cells[column])]:
        raise Refusal(f"the {odd[0]} cell is not in UniProt's layout, such as ACT_SITE 223")
    # A column of someone's own may be titled Domain or Motif, so one that is not in UniProt's layout is passed over.
    columns += [
        title for title, cell in cells.items() if region_types_in([title]) and (not cell or _CELL_FEATURE.match(cell))
    ]
    found = [_written(match) for column in columns for match in _CELL_FEATURE.finditer(cells[column])]
    return gather(found, types_in(columns), region_types_in(columns))
