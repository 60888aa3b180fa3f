"""UniProt's JSON: one entry, a page of search results, or a page of id mappings."""

import json
import re
from typing import Any

from foldlens.errors import Refusal
from foldlens.proteins.formats import uniprot_fields
from foldlens.proteins.formats.entries import Document, Entry
from foldlens.proteins.known_regions import region_types_in
from foldlens.proteins.known_sites import Known, Written, gather, types_in

_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_RESULTS = re.compile(r'\s*\{\s*"results"\s*:\s*\[')


def matches(text: str) -> bool:
    return bool(_START.match(text)) and ('"primaryAccession"' in text or bool(_RESULTS.match(text)))


def _position(end: dict[str, Any]) -> int | None:
    return int(end["value"]) if end.get("modifier", "EXACT") == "EXACT" else None


def _written(feature: dict[str, Any]) -> Written:
    location = feature["location"]
    ligand = " ".join(feature.get(part, {}).get("name", "") for part in ("ligand", "ligandPart"))
    is_isoform = bool(location.get("sequence"))
    return Written(
        feature["type"],
        _position(location["start"]),
        _position(location["end"]),
        ligand,
        is_isoform,
        feature.get("description", ""),
    )


def _known(entries: list[dict[str, Any]]) -> list[Known]:
    """An export of chosen fields does not say which they were, so it covers the kinds that it has any of."""
    features = [[_written(feature) for feature in entry.get("features", [])] for entry in entries]
    seen = {feature.kind for some in features for feature in some}
    return [
        gather(some)
        if {"entryAudit", "references"} <= entry.keys()
        else gather(some, types_in(seen), region_types_in(seen))
        for entry, some in zip(entries, features, strict=True)
    ]


def _entry(entry: dict[str, Any], known: Known) -> Entry:
    description = entry.get("proteinDescription", {})
    named = description.get("recommendedName") or description.get("submissionNames", [{}])[0]
    organism = entry.get("organism", {}).get("scientificName")
    name = uniprot_fields.full_name(named.get("fullName", {}).get("value"), organism)
    return Entry(str(entry["primaryAccession"]), name, str(entry.get("sequence", {}).get("value", "")), known=known)


def read(document: Document) -> list[Entry]:
    try:
        parsed = json.loads(document.text)
        results = parsed if isinstance(parsed, list) else parsed.get("results", [parsed])
        entries = [result.get("to", result) for result in results]
        return list(map(_entry, entries, _known(entries)))
    except (ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError) as error:
        raise Refusal(f"This is not JSON in UniProt's layout: {error!r}") from error
