"""`foldlens compare` and `foldlens patch`, which each take two proteins."""

import textwrap
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from foldlens.circuits.site_names import site_name
from foldlens.cli.experiment_output import Contact, Output, change_lines, deliver, parse_segment, parse_sites, working
from foldlens.cli.options import AsJson, AtlasOption, Chain, Device, ForceProtein, Input, MovedModel, Precision
from foldlens.errors import Refusal

if TYPE_CHECKING:
    from foldlens.facade import AtlasFacade, Given
    from foldlens.mutations.experiment_records import PatchSweep
    from foldlens.mutations.records import Comparison

Other = Annotated[str, typer.Argument(metavar="OTHER", help="A second INPUT, or a variant of the first, such as G12D.")]
OtherChain = Annotated[str | None, typer.Option(help="The second structure's chain, by author id.")]

_SHOWN = 5
_COLUMNS = 100


def _second(opened: "AtlasFacade", other: str, chain: str | None, force_protein: bool) -> "Given":
    from foldlens.mutations.notation import is_variant

    return other if is_variant(other) and not chain else opened.one(other, chain, force_protein)


def _comparison(found: "Comparison") -> list[str]:
    sequence = found.original.sequence
    lines = [f"{found.original.id} and {found.changed.id}", *textwrap.wrap(found.summary, _COLUMNS), ""]
    for start in range(0, len(found.alignment.original), _COLUMNS):
        lines += [row[start : start + _COLUMNS] for row in (found.alignment.original, found.alignment.changed)] + [""]
    for verb, contacts in (("gained", found.contacts_gained), ("lost", found.contacts_lost)):
        lines += [
            f"{'contact':<8}{verb:<8}{site_name(sequence, one.site):<12}{one.before:.2f} to {one.after:.2f}"
            for one in contacts[:_SHOWN]
        ]
    for track, changes in found.tracks.items():
        for verb, features in (("gained", changes.gained), ("lost", changes.lost)):
            lines += [
                f"{track:<8}{verb:<8}{site_name(sequence, one.sites[0]):<12}{one.id:<18}{one.label}"
                for one in features[:_SHOWN]
            ]
    return [*lines, *found.notes]


def compare(
    given: Input,
    other: Other,
    other_chain: OtherChain = None,
    atlas: AtlasOption = None,
    chain: Chain = None,
    as_json: AsJson = False,
    output: Output = None,
    force_protein: ForceProtein = False,
    model: MovedModel = None,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Align two proteins, and list the features and contacts that the second gains and loses."""
    from foldlens.facade import open_atlas

    opened = open_atlas(atlas, model=model, precision=precision, device=device)
    first = opened.one(given, chain, force_protein)
    with working("Folding", output) as show:
        found = opened.compare(first, _second(opened, other, other_chain, force_protein), on_progress=show)
    deliver(found, "comparison", _comparison(found), as_json, output)


def _share(recovery: float | None) -> str:
    return "-" if recovery is None else f"{recovery:.0%}"


def _sweep(sweep: "PatchSweep") -> list[str]:
    rows = [["tap", "whole", *(f"{start}-{end}" for start, end in sweep.segments)]]
    rows += [[row.tap, *map(_share, [row.whole, *row.segments])] for row in sweep.rows]
    title = f"How far {sweep.protein} moves toward {sweep.donor}, in {sweep.provenance.model.name}"
    return [title, *("".join(f"{cell:>10}" for cell in row) for row in rows), *textwrap.wrap(sweep.summary, _COLUMNS)]


def patch(
    given: Input,
    donor: Other,
    tap: Annotated[list[str] | None, typer.Option(help="Where to patch, such as pair.4; repeatable.")] = None,
    site: Annotated[
        list[str] | None, typer.Option(help="Such as 52, 10-20 or 5,52; repeatable. By default, all.")
    ] = None,
    feature: Annotated[list[str] | None, typer.Option(help="Patch only this feature; repeatable.")] = None,
    sweep: Annotated[bool, typer.Option("--sweep", help="Patch each segment at each tap in turn.")] = False,
    align: Annotated[
        bool, typer.Option("--align", help="Align the donor first, as one of another length needs.")
    ] = False,
    contact: Contact = None,
    other_chain: OtherChain = None,
    atlas: AtlasOption = None,
    chain: Chain = None,
    as_json: AsJson = False,
    output: Output = None,
    force_protein: ForceProtein = False,
    model: MovedModel = None,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Put a donor's states into a protein's pass, and see how far its fold moves toward the donor's."""
    from foldlens.facade import open_atlas

    if (sweep and feature) or not (sweep or tap):
        raise Refusal("Give --tap, with any --feature to patch there; or --sweep, which patches whole states.")
    opened = open_atlas(atlas, model=model, precision=precision, device=device)
    protein = opened.one(given, chain, force_protein)
    other = _second(opened, donor, other_chain, force_protein)
    alignment: Literal["auto"] | None = "auto" if align else None
    if sweep:
        segments = [parse_segment(text) for text in site] if site else None
        with working("Patching", output) as show:
            swept = opened.patch_sweep(
                protein, other, tap, segments, alignment=alignment, contact=contact, on_progress=show
            )
        deliver(swept, "sweep", _sweep(swept), as_json, output)
    else:
        with working("Patching", output) as show:
            found = opened.patch(
                protein,
                other,
                tap or [],
                parse_sites(site),
                feature,
                alignment=alignment,
                contact=contact,
                on_progress=show,
            )
        lines = [f"Recovery of {found.donor}: {_share(found.recovery)}", *change_lines(found)]
        deliver(found, "patch", lines, as_json, output)
