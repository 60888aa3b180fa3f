"""Sequences, names and known sites from UniProt's exports: flat text, XML, JSON and tables."""

import csv
import io
import json
import re
import warnings
from typing import Any
from xml.etree import ElementTree

from Bio import BiopythonWarning, SeqIO

from foldlens.errors import Refusal
from foldlens.proteins import uniprot_sites
from foldlens.proteins.known import Known
from foldlens.proteins.records import Entry

TABLE_HEADER = re.compile(r'^(?:[^\n>]*[\t,;])? *"?(?:Entry|Sequence)"? *[\t,;][^\n]*$', re.MULTILINE | re.IGNORECASE)
_FULL_NAME = re.compile(r"Full=([^;{]+)")


def _name(protein: str | None, organism: str | None) -> str:
    species = (organism or "").split(" (")[0].strip(" .")
    return ", ".join(filter(None, [(protein or "").strip(), species]))


def _require_whole_entries(text: str) -> None:
    if not text.rstrip().endswith("//"):
        raise Refusal("The UniProt text ends in the middle of an entry: the download may have been cut short.")
    starts, ends = text.startswith("ID   ") + text.count("\nID   "), text.count("\n//")
    if starts < ends:
        raise Refusal(f"The UniProt text ends {ends} entries, but only {starts} start with an ID line.")


def read_records(text: str, layout: str) -> list[Entry]:
    """`layout` is Biopython's name for it: `swiss` or `uniprot-xml`."""
    handle = io.StringIO(text) if layout == "swiss" else io.BytesIO(text.encode())
    if layout == "swiss":
        _require_whole_entries(text)
    try:
        with warnings.catch_warnings(action="ignore", category=BiopythonWarning):
            records = list(SeqIO.parse(handle, layout))
        if layout == "swiss":
            known = [uniprot_sites.from_flat(entry) for entry in text.split("\n//")[:-1]]
        else:
            known = [uniprot_sites.from_xml(entry) for entry in ElementTree.fromstring(text).iterfind("{*}entry")]
        annotated = list(zip(records, known, strict=True))
    except Exception as error:  # Biopython reports a malformed entry with anything from AssertionError to KeyError.
        raise Refusal(f"This looks like a UniProt export but cannot be read as one: {error}") from error
    entries = []
    for record, sites in annotated:
        full = _FULL_NAME.search(record.description)
        name = _name(full[1] if full else record.description, record.annotations.get("organism"))
        entries.append(Entry(record.id, name, str(record.seq), known=sites))
    return entries


def _from_json(entry: dict[str, Any], known: Known) -> Entry:
    description = entry.get("proteinDescription", {})
    named = description.get("recommendedName") or description.get("submissionNames", [{}])[0]
    name = _name(named.get("fullName", {}).get("value"), entry.get("organism", {}).get("scientificName"))
    return Entry(str(entry["primaryAccession"]), name, str(entry.get("sequence", {}).get("value", "")), known=known)


def read_json(text: str) -> list[Entry]:
    """One entry, a page of search results, or a page of id mappings."""
    try:
        document = json.loads(text)
        results = document if isinstance(document, list) else document.get("results", [document])
        entries = [result.get("to", result) for result in results]
        return list(map(_from_json, entries, uniprot_sites.from_json(entries)))
    except (ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError) as error:
        raise Refusal(f"This is not JSON in UniProt's layout: {error!r}") from error


def read_table(text: str, header: re.Match[str]) -> list[Entry]:
    """From the `TABLE_HEADER` line on. Spreadsheets save it with commas or semicolons too."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    rows = csv.reader(io.StringIO(text[header.start() :]), delimiter=max("\t,;", key=header[0].count))
    columns = [name.strip().lower() for name in next(rows)]
    if "sequence" not in columns:
        raise Refusal("The table has no Sequence column: add it to the export with UniProt's 'Customize columns'.")
    entries = []
    for row in rows:
        cells = dict.fromkeys(columns, "") | {column: cell.strip() for column, cell in zip(columns, row, strict=False)}
        if any(cells.values()) and [cell.strip().lower() for cell in row] != columns:
            name = _name(
                cells.get("protein names", "").split(" (")[0] or cells.get("entry name"), cells.get("organism")
            )
            entry = Entry(cells.get("entry") or f"row{rows.line_num}", name, cells["sequence"])
            try:
                if any(map(str.strip, row[len(columns) :])):
                    raise Refusal("the row has more cells than the header")
                entries.append(entry._replace(known=uniprot_sites.from_row(cells)))
            except Refusal as refusal:
                entries.append(entry._replace(fault=str(refusal)))
    return entries
