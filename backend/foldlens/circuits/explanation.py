"""Why a feature fires on one protein: its attribution to the features of the tapped block before it."""

from collections.abc import Sequence

import torch
from torch import Tensor

from foldlens.circuits.attribution import AttributionPath, Target
from foldlens.circuits.integration import Integral, integrate
from foldlens.circuits.records import Cause, Explanation, Leg
from foldlens.dictionaries.encoder import Encoder
from foldlens.errors import Refusal
from foldlens.features.store import FeatureStore
from foldlens.proteins.records import Activations
from foldlens.proteins.sequences import Protein
from foldlens.taps import Place, Tap, parse_feature

_CAUSES = 20
_SITES_A_CAUSE = 16


def site_mask(sites: Sequence[Place], like: Tensor) -> Tensor:
    """True at these residues or pairs, whose positions count from 1."""
    mask = torch.zeros_like(like, dtype=torch.bool)
    mask[tuple(torch.tensor(sites).T - 1)] = True
    return mask


def _largest_sites(shares: Tensor) -> Activations:
    largest = shares.abs().flatten().topk(min(_SITES_A_CAUSE, int(shares.count_nonzero()))).indices
    i, *j = ((end + 1).tolist() for end in torch.unravel_index(largest, shares.shape))
    return Activations(i=i, j=j[0] if j else None, values=shares.flatten()[largest].tolist())


def _from_one_tap(features: FeatureStore, source: Tap, path: AttributionPath, integral: Integral) -> Leg:
    change, shares, steps = integral
    weights = path.code.indices.flatten().bincount(shares.flatten())
    heaviest = weights.abs().topk(min(_CAUSES, int(weights.count_nonzero()))).indices.tolist()
    labels = features.shown_labels([source.feature(index) for index in heaviest])
    attributions = path.code._replace(values=shares)
    causes = [
        Cause(id=name, label=label, weight=float(weights[index]), sites=_largest_sites(attributions.of(index)))
        for index, (name, label) in zip(heaviest, labels.items(), strict=True)
    ]
    return Leg(tap=str(source), change=change, attributed=float(shares.sum()), steps=steps, causes=causes)


def explain(
    encoder: Encoder, features: FeatureStore, protein: Protein, feature: str, site: Place | None, sources: list[Tap]
) -> Explanation:
    """Attribute a feature, at all its sites or at one, to the features at the taps `sources`."""
    tap, index = parse_feature(feature)
    _, fold, codes = encoder.encode(protein)
    target = Target.where_it_fires(tap, index, codes[tap])
    if site:
        target = target._replace(sites=target.sites & site_mask([site], target.sites))
    if not target.sites.any():
        raise Refusal(f"{feature} does not fire {'at that site' if site else 'anywhere'} on {protein.id}.")

    activation = float(target.read(fold.states[str(tap)], encoder.dictionaries[tap]))
    paths = [
        AttributionPath(encoder.model.blocks, encoder.dictionaries, fold.states, source, [target]) for source in sources
    ]
    integrals = integrate([path.point for path in paths])
    legs = [_from_one_tap(features, *parts) for parts in zip(sources, paths, integrals, strict=True)]
    return Explanation(
        provenance=encoder.provenance,
        protein=protein.id,
        feature=feature,
        site=site,
        sites=int(target.sites.sum()),
        activation=activation,
        legs=legs,
        unexplained=1 - sum(leg.attributed for leg in legs) / activation,
    )
