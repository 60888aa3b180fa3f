"""An annotation in words, for a terminal. It leads with what a biologist asks first."""

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from foldlens.analysis.records import AnnotatedProtein, Annotation
    from foldlens.features.records import RankedFeature
    from foldlens.sites.records import Site

_SHOWN_PER_TAP = 3
_SHOWN_RELATIVES = 3


def _place(protein: "AnnotatedProtein", start: int, end: int) -> str:
    return f"{protein.sequence[start - 1]}{start}" if start == end else f"{start}-{end}"


def _author_numbers(protein: "AnnotatedProtein", spans: list[tuple[int, int]]) -> str:
    if not protein.numbering:
        return ""
    rows = [[protein.numbering[end - 1] for end in dict.fromkeys(span)] for span in spans]
    places = ("-".join("?" if one.number is None else f"{one.number}{one.insertion}" for one in row) for row in rows)
    return f"  [author's {' '.join(places)}]"


def _regions(protein: "AnnotatedProtein") -> Iterator[str]:
    if protein.regions:
        yield f"\n{'region':<12}{'score':>6}  name"
    for region in protein.regions:
        name = f"{region.name} ({region.pfam})" if region.pfam else region.name
        authors = _author_numbers(protein, [(region.start, region.end)])
        yield f"{_place(protein, region.start, region.end):<12}{region.score:>6.2f}  {name}{authors}"


def _remarks(site: "Site") -> str:
    check = f"{'passed' if site.check.passed else 'FAILED'}: {site.check.name}" if site.check else ""
    if not site.partner:
        return check
    evidence = "in the supplied structure" if site.partner_score is None else f"probability {site.partner_score:.2f}"
    return f"{check} (C{site.partner}, {evidence})"


def _sites(protein: "AnnotatedProtein") -> Iterator[str]:
    """The ligands of one ion share a line, which gives their mean score and confidence."""
    yield f"\n{'site':<30}{'at':<22}{'score':>6}{'confidence':>12}  check" if protein.sites else "\nNo site called."
    lines: dict[object, list[Site]] = {}
    for number, site in enumerate(protein.sites):
        lines.setdefault((site.group, site.ligand) if site.group else number, []).append(site)
    for sites in lines.values():
        first = sites[0]
        name = f"{first.type} ({first.ligand})" if first.ligand else first.type
        at = " ".join(_place(protein, site.start, site.end) for site in sites)
        score = sum(site.score for site in sites) / len(sites)
        confidence = sum(site.plddt for site in sites) / len(sites)
        authors = _author_numbers(protein, [(site.start, site.end) for site in sites])
        yield f"{name:<29} {at:<22}{score:>6.2f}{confidence:>12.0f}  {_remarks(first)}".rstrip() + authors


def _features(protein: "AnnotatedProtein", title: str, features: "list[RankedFeature]") -> Iterator[str]:
    if features:
        yield f"\n{title:<18}{'max':>8}{'prevalence':>12}  {'peak':<12}label"
    for feature in features:
        ends = [end[0] for end in (feature.activations.i, feature.activations.j) if end]
        peak = "-".join(_place(protein, position, position) for position in ends)
        yield f"{feature.id:<18}{feature.max:>8.2f}{feature.prevalence:>12.1%}  {peak:<12}{feature.label}"


def _relatives(protein: "AnnotatedProtein") -> Iterator[str]:
    aligned = [(one, one.alignment) for one in protein.similar if one.alignment][:_SHOWN_RELATIVES]
    if aligned:
        yield f"\n{'relative':<18}{'identity':>8}  {'aligned':<10}name"
    for relative, alignment in aligned:
        end = alignment.start + len(alignment.own.replace("-", "")) - 1
        yield f"{relative.id:<18}{alignment.identity:>8.0%}  {_place(protein, alignment.start, end):<10}{relative.name}"
        for kind, sites in groupby(sorted(relative.transferred, key=lambda site: site.type), lambda site: site.type):
            yield f"  transferred {kind}: {' '.join(_place(protein, site.start, site.end) for site in sites)}"


def summary(result: "Annotation", protein: "AnnotatedProtein") -> Iterator[str]:
    model = result.provenance.model
    yield f"{protein.id}: {len(protein.sequence)} residues, folded by {model.folder.name}"
    yield f"Mean confidence {sum(protein.plddt) / len(protein.plddt):.0f} of 100 ({model.confidence})"
    if given := protein.structure:
        scores = f"TM-score {given.tm_score:.2f}, Cα lDDT {given.lddt:.2f}"
        yield f"Against chain {given.chain} (source: {given.source}): {scores}"
    yield from _regions(protein)
    yield from _sites(protein)
    yield from _features(protein, "notable feature", protein.notable)
    yield from _relatives(protein)
    by_tap = ([one for one in protein.features if one.tap == tap] for tap in result.provenance.dictionaries)
    yield from _features(protein, "feature", [one for features in by_tap for one in features[:_SHOWN_PER_TAP]])
    yield from ["", *protein.notes, ""]
