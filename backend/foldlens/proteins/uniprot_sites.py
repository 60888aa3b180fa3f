"""The features of a UniProt entry, in each of its formats."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from foldlens.errors import Refusal
from foldlens.proteins.known import Known, Written, exact, gather, types_in

# `BINDING 92..94` since 2019, and `BINDING 92 94` before.
_PLACE = r"([A-Z_]+) +(\w+-\d+:)?([<>?\d]+)(?:(?:\.\.| +)([<>?\d]+)(?![\w-]))?"
_FLAT_FEATURE = re.compile(rf"^FT   {_PLACE}(.*(?:\nFT    .*)*)", re.MULTILINE)
_CELL_FEATURE = re.compile(rf'{_PLACE}((?:"[^"]*"|(?![A-Z_]{{5,}} +(?:\w+-\d+:)?[<>?\d])[^"])*)')
_LIGAND = re.compile(r'(?:^|[/;])ligand(?:_part)?="?([^";]*)')


def _from_text(match: re.Match[str]) -> Written:
    kind, isoform, start, end, rest = match.groups()
    ligand = " ".join(_LIGAND.findall(re.sub(r"\nFT +", " ", rest)))
    return Written(kind, exact(start), exact(end or start), ligand, bool(isoform))


def from_flat(entry: str) -> Known:
    return gather(map(_from_text, _FLAT_FEATURE.finditer(entry)))


def from_row(cells: Mapping[str, str]) -> Known:
    """`cells` has every column of the table, by its name in lower case."""
    columns = [column for column in cells if types_in([column])]
    if odd := [column for column in columns if cells[column] and not _CELL_FEATURE.match(cells[column])]:
        raise Refusal(f"the {odd[0]} cell is not in UniProt's layout, such as ACT_SITE 223")
    found = (_from_text(match) for column in columns for match in _CELL_FEATURE.finditer(cells[column]))
    return gather(found, types_in(columns))


def from_xml(entry: Element) -> Known:
    def written(feature: Element) -> Iterator[Written]:
        for location in feature.iterfind("{*}location"):
            ends = [
                exact(end.get("position", "")) if end.get("status", "certain") == "certain" else None
                for end in location
            ]
            ligand = " ".join(feature.findtext(f"{{*}}{part}/{{*}}name", "") for part in ("ligand", "ligandPart"))
            yield Written(feature.get("type", ""), ends[0], ends[-1], ligand, "sequence" in location.attrib)

    return gather(one for feature in entry.iterfind("{*}feature") for one in written(feature))


def from_json(entries: list[dict[str, Any]]) -> list[Known]:
    """An export of chosen fields does not say which they were, so it covers the kinds that it has any of."""

    def written(feature: dict[str, Any]) -> Written:
        location = feature["location"]
        start, end = (
            int(location[end]["value"]) if location[end].get("modifier", "EXACT") == "EXACT" else None
            for end in ("start", "end")
        )
        ligand = " ".join(feature.get(part, {}).get("name", "") for part in ("ligand", "ligandPart"))
        return Written(feature["type"], start, end, ligand, bool(location.get("sequence")))

    features = [[written(feature) for feature in entry.get("features", [])] for entry in entries]
    seen = types_in(feature.kind for some in features for feature in some)
    return [
        gather(some) if {"entryAudit", "references"} <= entry.keys() else gather(some, seen)
        for entry, some in zip(entries, features, strict=True)
    ]


def from_gff(text: str) -> dict[str, Known]:
    """By accession."""
    features: dict[str, list[Written]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if region := re.match(r"##sequence-region\s+(\S+)", line):
            features.setdefault(region[1], [])
        elif line.strip() and not line.lstrip().startswith("#"):
            if len(cells := line.strip().split("\t")) < 8:
                raise Refusal(f"Line {number} of the GFF file has fewer than 8 columns parted by tabs.")
            ligand = " ".join(map(unquote, _LIGAND.findall("".join(cells[8:9]))))
            features.setdefault(cells[0], []).append(Written(cells[2], exact(cells[3]), exact(cells[4]), ligand))
    return {accession: gather(some) for accession, some in features.items()}
