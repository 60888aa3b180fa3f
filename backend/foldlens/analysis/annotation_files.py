"""One annotated protein as the files that other programs open. Only safe ids and numbers go into a script."""

import csv
import io
from collections.abc import Callable
from itertools import cycle
from urllib.parse import quote

from foldlens.analysis.records import AnnotatedProtein, Annotation
from foldlens.atlas.atlas import Atlas
from foldlens.errors import NotFound
from foldlens.features.records import Highlight
from foldlens.proteins.sequences import safe_id
from foldlens.sites.records import Region, Site

_COLOURS = ("#d55e00", "#0072b2", "#009e73")
_SITE_COLOUR = "#cc79a7"
_REGION_COLOURS = ("#56b4e9", "#e69f00")
_SILENT = "#c4c9d0"
_SEQUENCE_ONTOLOGY = {
    "disulfide": "disulfide_bond",
    "glycosylation": "post_translationally_modified_region",
    "active_site": "catalytic_residue",
    "metal_binding": "polypeptide_metal_contact",
    "ligand_binding": "polypeptide_ligand_contact",
    "modified_residue": "post_translationally_modified_region",
    "transmembrane": "transmembrane_polypeptide_region",
    "signal_peptide": "signal_peptide",
    "domain": "polypeptide_domain",
    "zinc_finger": "polypeptide_domain",
    "repeat": "polypeptide_repeat",
    "motif": "polypeptide_motif",
    "dna_binding": "polypeptide_DNA_contact",
    "coiled_coil": "coiled_coil",
}


def stored_annotation(atlas: Atlas, protein: str) -> Annotation:
    """What the atlas stores of one of its own proteins, for the writers. Its features are the notable ones."""
    findings = atlas.findings.of(protein)
    if findings is None:
        raise NotFound(f"This atlas has not stored the findings of {protein}. Annotate it to get its files.")
    folded = atlas.proteins.folded(protein)
    annotated = AnnotatedProtein(
        # An atlas may come from a stranger, and the id goes into scripts and a header.
        **dict(folded.model_copy(update={"id": safe_id(folded.id)})),
        **dict(findings),
        features=findings.notable,
        rankings=[],
        numbering=None,
        structure=None,
        similar=[],
    )
    return Annotation(
        provenance=atlas.manifest.provenance, detectors=atlas.sites.coverage, proteins=[annotated], refused=[]
    )


def _highlight(protein: AnnotatedProtein) -> list[Highlight]:
    """Of the last `single` tap, or else of the last tap that has one."""
    rankings = [ranking for ranking in protein.rankings if ranking.highlight]
    last = max(rankings, key=lambda one: (one.tap.startswith("single"), int(one.tap.split(".")[1])), default=None)
    return last.highlight if last else []


def _groups(protein: AnnotatedProtein) -> list[tuple[str, str, list[int]]]:
    """The name, colour and positions of each thing to show, the most important last."""
    regions = [
        (f"{region.type}_{number}", colour, list(range(region.start, region.end + 1)))
        for (number, region), colour in zip(enumerate(protein.regions, 1), cycle(_REGION_COLOURS), strict=False)
    ]
    sites: dict[str, list[int]] = {}
    for site in protein.sites:
        sites.setdefault(site.type, []).extend(range(site.start, site.end + 1))
    features = [
        (one.feature.replace(".", "_"), colour, sorted(one.positions))
        for one, colour in zip(_highlight(protein), _COLOURS, strict=False)
        if one.positions
    ]
    return [*regions, *features, *((kind, _SITE_COLOUR, positions) for kind, positions in sites.items())]


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts with a sign as a formula."""
    return cell if not cell or cell[0].isalnum() else f"'{cell}"


def _comment(result: Annotation) -> str:
    model = result.provenance.model.folder
    return "".join(
        filter(lambda letter: letter.isalnum() or letter in " :/._-", f"Folded by {model.name} {model.revision}")
    )


def residue_table(result: Annotation, protein: AnnotatedProtein) -> str:
    features = [feature for feature in protein.features if feature.track != "pair"]
    values = [dict(zip(one.activations.i, one.activations.values, strict=True)) for one in features]
    table = io.StringIO()
    writer = csv.writer(table, delimiter="\t", lineterminator="\n")
    confidence = f"{result.provenance.model.folder.architecture}_confidence"
    writer.writerow(
        [
            "position",
            "residue",
            "chain",
            "number",
            "insertion",
            "observed",
            confidence,
            "sites",
            "ligands",
            "regions",
            *(one.id for one in features),
        ]
    )
    for position, (letter, plddt) in enumerate(zip(protein.sequence, protein.plddt, strict=True), 1):
        author: list[object] = [""] * 4
        if protein.numbering:
            row = protein.numbering[position - 1]
            author = [_as_text(row.chain), row.number, _as_text(row.insertion), row.observed]
        here = [site for site in protein.sites if site.start <= position <= site.end]
        calls = [
            " ".join(site.type for site in here),
            _as_text("; ".join(site.ligand for site in here if site.ligand)),
            _as_text("; ".join(one.name for one in protein.regions if one.start <= position <= one.end)),
        ]
        writer.writerow([position, letter, *author, plddt, *calls, *(f"{one.get(position, 0):.4g}" for one in values)])
    return table.getvalue()


def _gff_line(protein: AnnotatedProtein, call: Site | Region, attributes: dict[str, object]) -> str:
    listed = ";".join(f"{name}={quote(str(value), ' :/')}" for name, value in attributes.items() if value is not None)
    cells = protein.id, "foldlens", _SEQUENCE_ONTOLOGY[call.type], call.start, call.end, call.score, ".", ".", listed
    return "\t".join(map(str, cells))


def gff(result: Annotation, protein: AnnotatedProtein) -> str:
    lines = ["##gff-version 3", f"##sequence-region {protein.id} 1 {len(protein.sequence)}", f"# {_comment(result)}"]
    lines += [f"# Not looked for: {one.type}" for one in result.detectors if not one.called]
    lines += [f"# Looked for only where expected: {one.type}" for one in result.detectors if one.only_in_regions]
    for number, site in enumerate(protein.sites, 1):
        attributes: dict[str, object] = {
            "ID": f"{protein.id}.site{number}",
            "Name": site.type,
            "confidence": site.plddt,
            "ligand": site.ligand,
            "group": site.group,
            "partner": site.partner,
            "partner_source": site.partner_source,
            "partner_score": site.partner_score,
            "check": site.check and ("passed" if site.check.passed else "failed"),
        }
        lines.append(_gff_line(protein, site, attributes))
    for number, region in enumerate(protein.regions, 1):
        family = region.pfam and f"Pfam:{region.pfam}"
        lines.append(
            _gff_line(protein, region, {"ID": f"{protein.id}.region{number}", "Name": region.name, "Dbxref": family})
        )
    return "\n".join(lines) + "\n"


def pymol(result: Annotation, protein: AnnotatedProtein) -> str:
    lines = [
        f"# {_comment(result)}",
        f"load {protein.id}.cif, fold",
        "dss fold",
        "as cartoon, fold",
        f"color 0x{_SILENT[1:]}, fold",
    ]
    for name, colour, positions in _groups(protein):
        lines += [f"select {name}, fold and resi {'+'.join(map(str, positions))}", f"color 0x{colour[1:]}, {name}"]
    return "\n".join([*lines, "deselect", "orient fold", ""])


def chimerax(result: Annotation, protein: AnnotatedProtein) -> str:
    lines = [f"# {_comment(result)}", f"open {protein.id}.cif", f"color last-opened {_SILENT}"]
    for name, colour, positions in _groups(protein):
        lines += [f"name frozen {name} last-opened & :{','.join(map(str, positions))}", f"color {name} {colour}"]
    return "\n".join([*lines, ""])


def scene(result: Annotation, protein: AnnotatedProtein) -> str:
    """MolViewSpec, with the structure inside it."""
    from molviewspec import ComponentExpression, create_builder  # It is slow to import.

    builder = create_builder()
    structure = builder.download(url=f"data:text/plain,{quote(protein.mmcif)}").parse(format="mmcif").model_structure()
    cartoon = structure.component(selector="polymer").representation(type="cartoon").color(color=_SILENT)
    for name, colour, positions in _groups(protein):
        residues = [ComponentExpression(label_seq_id=position) for position in positions]
        cartoon.color(color=colour, selector=residues)
        structure.component(selector=residues).tooltip(text=name)
    return str(
        builder.get_state(title=protein.id, description=_comment(result), description_format="plaintext").dumps()
    )


WRITERS: dict[str, Callable[[Annotation, AnnotatedProtein], str]] = {
    "cif": lambda _, protein: protein.mmcif,
    "tsv": residue_table,
    "gff3": gff,
    "mvsj": scene,
    "pml": pymol,
    "cxc": chimerax,
}
"""By file extension."""
