"""`foldlens steer`."""

from typing import TYPE_CHECKING, Annotated

import typer

from foldlens.cli.experiment_output import Contact, Output, change_lines, deliver, parse_sites, working
from foldlens.cli.options import AsJson, AtlasOption, Chain, Device, ForceProtein, Input, MovedModel, Precision
from foldlens.errors import Refusal

if TYPE_CHECKING:
    from foldlens.mutations.experiment_records import DoseMode, DoseResponse


def _curve(curve: "DoseResponse") -> list[str]:
    followed = "" if curve.log_odds is None else f"  log-odds (unsteered {curve.log_odds:+.2f})"
    lines = [
        f"{curve.feature} on {curve.protein}, in {curve.provenance.model.name}",
        f"{curve.mode:>10}{'TM-score':>10}{'confidence':>12}{'contacts gained':>17}{'lost':>6}{followed}",
    ]
    for dose in curve.doses:
        log_odds = "" if dose.log_odds is None else f"{dose.log_odds:>+10.2f}"
        lines.append(
            f"{dose.strength:>10g}{dose.tm_score:>10.3f}{dose.confidence:>12.0f}"
            f"{dose.contacts_gained:>17}{dose.contacts_lost:>6}{log_odds}"
        )
    return [*lines, *curve.notes]


def steer(
    given: Input,
    feature: Annotated[str, typer.Option(help="The feature to change, such as pair.4.486.")],
    scale: Annotated[list[float] | None, typer.Option(help="Multiply its activation by this.")] = None,
    add: Annotated[list[float] | None, typer.Option(help="Add this to its activation.")] = None,
    clamp: Annotated[list[float] | None, typer.Option(help="Set its activation to this.")] = None,
    site: Annotated[
        list[str] | None, typer.Option(help="Such as 52, 10-20 or 5,52; repeatable. By default, all.")
    ] = None,
    contact: Contact = None,
    atlas: AtlasOption = None,
    chain: Chain = None,
    as_json: AsJson = False,
    output: Output = None,
    force_protein: ForceProtein = False,
    model: MovedModel = None,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Scale, add to or clamp a feature, and refold. Several strengths, or a contact to follow, give a curve."""
    from foldlens.analysis.questions import asked, check_doses
    from foldlens.facade import open_atlas
    from foldlens.mutations.experiment_records import DoseQuestion

    modes: dict[DoseMode, list[float] | None] = {"scale": scale, "add": add, "clamp": clamp}
    chosen = [(mode, strengths) for mode, strengths in modes.items() if strengths]
    if len(chosen) != 1:
        raise Refusal("Give one of --scale, --add and --clamp. Repeat it for a dose-response curve.")
    ((mode, strengths),) = chosen
    sites = parse_sites(site)
    question = asked(DoseQuestion, feature=feature, strengths=strengths, mode=mode, sites=sites, contact=contact)
    opened = open_atlas(atlas, model=model, precision=precision, device=device)
    protein = opened.one(given, chain, force_protein)
    check_doses(opened.stores, question, protein)
    if contact or len(strengths) > 1:
        with working("Folding", output) as show:
            curve = opened.analyzer.dose_response(protein, question, show)
        deliver(curve, "doses", _curve(curve), as_json, output)
    else:
        with working("Folding", output):
            change = opened.steer(protein, [question.steering(strengths[0])])
        deliver(change, "steering", change_lines(change), as_json, output)
