"""Experiments on one protein: why a feature fires, whether an edge is real, and what scaling a feature does."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from foldlens.annotation.annotator import Annotator
from foldlens.annotation.comparing import Encoded, compare
from foldlens.atlas.requests import Place, Scaling, check_place, earlier_taps
from foldlens.circuits.ablation import ablate
from foldlens.circuits.attribution import Path, Target
from foldlens.circuits.refining import Integral, integrate
from foldlens.dictionaries.dictionary import Dictionary
from foldlens.errors import Refusal
from foldlens.proteins.sequences import Protein
from foldlens.results.circuit import Case, Cause, Change, EdgeTest, Explanation, Leg
from foldlens.results.features import ACTIVE, Activations
from foldlens.results.taps import Tap, parse_feature

_CAUSES = 20
_SITES = 16


def _mask(places: Sequence[Place], like: Tensor) -> Tensor:
    mask = torch.zeros_like(like, dtype=torch.bool)
    mask[tuple(torch.tensor(places).T - 1)] = True
    return mask


def _sites(shares: Tensor) -> Activations:
    largest = shares.abs().flatten().topk(min(_SITES, int(shares.count_nonzero()))).indices
    i, *j = ((end + 1).tolist() for end in torch.unravel_index(largest, shares.shape))
    return Activations(i=i, j=j[0] if j else None, values=shares.flatten()[largest].tolist())


def _leg(annotator: Annotator, source: Tap, path: Path, integral: Integral) -> Leg:
    change, shares, steps = integral
    weights = path.code.indices.flatten().bincount(shares.flatten())
    heaviest = weights.abs().topk(min(_CAUSES, int(weights.count_nonzero()))).indices.tolist()
    labels = annotator.atlas.labels_of([source.feature(index) for index in heaviest])
    causes = [
        Cause(
            id=name,
            label=label,
            weight=float(weights[index]),
            sites=_sites(path.code._replace(values=shares).of(index)),
        )
        for index, (name, label) in zip(heaviest, labels.items(), strict=True)
    ]
    return Leg(tap=str(source), change=change, attributed=float(shares.sum()), steps=steps, causes=causes)


def explain(annotator: Annotator, protein: Protein, feature: str, site: Place | None = None) -> Explanation:
    """Attribute a feature, at all its sites or at one, to the features of the tapped block before it."""
    sources, (tap, index) = earlier_taps(annotator.atlas, feature), parse_feature(feature)
    check_place(feature, site, protein)
    _, fold, codes = annotator.encode(protein)
    target = Target.where_it_fires(tap, index, codes[tap])
    if site:
        target = target._replace(sites=target.sites & _mask([site], target.sites))
    if not target.sites.any():
        raise Refusal(f"{feature} does not fire {'at that site' if site else 'anywhere'} on {protein.id}.")
    activation = float(target.read(fold.states[str(tap)], annotator.dictionaries[tap]))
    paths = [Path(annotator.model.blocks, annotator.dictionaries, fold.states, one, [target]) for one in sources]
    integrals = integrate([path.point for path in paths])
    legs = [_leg(annotator, *one) for one in zip(sources, paths, integrals, strict=True)]
    return Explanation(
        provenance=annotator.provenance,
        protein=protein.id,
        feature=feature,
        sites=int(target.sites.sum()),
        activation=activation,
        legs=legs,
        unexplained=1 - sum(leg.attributed for leg in legs) / activation,
    )


def ablate_edge(annotator: Annotator, proteins: Sequence[Protein], source: str, target: str) -> EdgeTest:
    cases = []
    for protein in proteins:
        _, fold, codes = annotator.encode(protein)
        if found := ablate(annotator.model, annotator.dictionaries, fold, codes, source, target):
            cases.append(Case(protein=protein.id, **dict(found)))
    if not cases:
        names = " or ".join(protein.id for protein in proteins)
        raise Refusal(f"{source} and {target} do not both fire on {names}: choose another protein.")
    return EdgeTest(provenance=annotator.provenance, source=source, target=target, cases=cases)


def _scaled(dictionary: Dictionary, scalings: Sequence[Scaling], state: Tensor) -> Tensor:
    """The reconstruction error stays in the state, so a scale of one adds exactly nothing."""
    code = dictionary.encode(state)
    scales = torch.ones_like(code.values)
    for scaling in scalings:
        chosen = code.indices == parse_feature(scaling.feature)[1]
        if scaling.sites is not None:
            chosen &= _mask(scaling.sites, chosen[..., 0])[..., None]
        scales[chosen] *= scaling.scale
    return state + dictionary.write(code._replace(values=(scales - 1) * code.values))


def _why_without_effect(annotator: Annotator, original: Encoded, scaling: Scaling) -> str | None:
    tap, index = parse_feature(scaling.feature)
    fires = original.codes[tap].of(index) > ACTIVE
    if not fires.any():
        return f"{scaling.feature} does not fire on this protein, so scaling it changes nothing."
    if not annotator.model.reaches_fold(tap):
        return (
            f"{scaling.feature} is at the last block, and {annotator.model.info.name} reads its fold from the pair "
            "track alone, so scaling it changes nothing. Choose an earlier block."
        )
    if silent := [site for site in scaling.sites or () if not fires[tuple(position - 1 for position in site)]]:
        sites = "; ".join(", ".join(map(str, site)) for site in silent)
        return f"{scaling.feature} does not fire at {sites}, so scaling it there changes nothing."
    return None


def steer(annotator: Annotator, protein: Protein, scalings: Sequence[Scaling]) -> Change:
    by_tap: dict[Tap, list[Scaling]] = {}
    for scaling in scalings:
        by_tap.setdefault(parse_feature(scaling.feature)[0], []).append(scaling)
    splices = {str(tap): partial(_scaled, annotator.dictionaries[tap], some) for tap, some in by_tap.items()}
    original = annotator.encode(protein)
    notes = list(filter(None, (_why_without_effect(annotator, original, scaling) for scaling in scalings)))
    if done := ", ".join(f"{one.feature} by {one.scale:g}" for one in scalings if one.scale != 1):
        protein = protein.noted(f"Scaled {done}.")
    changed = annotator.encode(protein.noted(*notes), splices=splices)
    change = compare(annotator.atlas, annotator.provenance, original, changed, min(tap.block for tap in by_tap))
    return change.model_copy(update={"notes": notes})
