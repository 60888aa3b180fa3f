"""`foldlens why`."""

from typing import TYPE_CHECKING, Annotated

import typer

from foldlens.cli.experiment_output import Contact, Output, deliver, parse_segment, parse_site, working
from foldlens.cli.options import AsJson, AtlasOption, Chain, Device, ForceProtein, Input, MovedModel, Precision

if TYPE_CHECKING:
    from foldlens.circuits.graph.records import AttributionGraph


def _lines(graph: "AttributionGraph") -> list[str]:
    lines = [
        graph.summary,
        "",
        f"{'node':<20}{'predicted':>10}{'measured':>10}  label, and what is true there",
    ]
    for node in graph.nodes:
        measured = "" if node.measured is None else f"{node.measured:+.2f}"
        holds = f"here only: {node.label_here}" if node.label_here else "does not fit here"
        misfit = f" [{holds}]" if node.label_fits is False else ""
        lines.append(f"{node.id:<20}{node.attribution:>+10.2f}{measured:>10}  {node.label}{misfit}")
        if node.description:
            lines.append(f"{'':<44}{node.description}")
    return [*lines, *graph.notes]


def why(
    given: Input,
    contact: Contact = None,
    segments: Annotated[
        tuple[str, str] | None, typer.Option(metavar="A-B C-D", help="Explain the contacts between two segments.")
    ] = None,
    around: Annotated[list[int] | None, typer.Option(help="Explain this residue's contacts; repeatable.")] = None,
    call: Annotated[
        tuple[str, int] | None, typer.Option(metavar="TYPE POSITION", help="Explain a called site or region.")
    ] = None,
    feature: Annotated[str | None, typer.Option(help="Explain this feature.")] = None,
    site: Annotated[str | None, typer.Option(help="Where the feature is read, such as 52 or 5,52.")] = None,
    nodes: Annotated[int, typer.Option(help="How many nodes to show.")] = 40,
    checks: Annotated[int, typer.Option(help="How many of the strongest features to measure.")] = 20,
    nodes_only: Annotated[bool, typer.Option("--nodes-only", help="Skip the edges and the checks.")] = False,
    atlas: AtlasOption = None,
    chain: Chain = None,
    as_json: AsJson = False,
    output: Output = None,
    force_protein: ForceProtein = False,
    model: MovedModel = None,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Trace a contact, or a feature, back through the trunk and the language model to the sequence."""
    from foldlens.facade import open_atlas

    opened = open_atlas(atlas, model=model, precision=precision, device=device)
    with working("Tracing", output) as show:
        graph = opened.why(
            opened.one(given, chain, force_protein),
            contact,
            segments=(parse_segment(segments[0]), parse_segment(segments[1])) if segments else None,
            around=around,
            call=call,
            feature=feature,
            site=parse_site(site) if site else None,
            nodes=nodes,
            checks=checks,
            nodes_only=nodes_only,
            on_progress=show,
        )
    deliver(graph, "graph", _lines(graph), as_json, output)
