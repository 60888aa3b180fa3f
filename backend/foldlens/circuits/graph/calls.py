"""A called site or region as a graph's target: the calibrated log-odds that its head gives it.

A head reads one tap. If that is the language model's, the graph ends there, since the trunk has no part in the call.
"""

import numpy as np
from scipy.special import expit, logit
from torch import Tensor
from torch.nn import functional

from foldlens.circuits.graph.records import CallQuestion, GraphTarget
from foldlens.circuits.graph.targets import Readout
from foldlens.circuits.replay import Replay
from foldlens.circuits.site_names import site_name
from foldlens.errors import Refusal
from foldlens.features.store import FeatureStore
from foldlens.sites.caller import Called, SiteCaller
from foldlens.sites.head import Head, load_head
from foldlens.sites.head_records import HeadDetector, Heads
from foldlens.sites.records import Region, Site
from foldlens.sites.store import SiteStore
from foldlens.taps import Tap

_ROUNDING = 0.0005  # Of a call's score.


def _find(called: Called, asked: CallQuestion, protein: str) -> Site | Region:
    calls: list[Site | Region] = [*called.sites, *called.regions]
    for call in calls:
        if call.type == asked.type and call.start <= asked.position <= call.end:
            return call
    raise Refusal(f"This atlas calls no {asked.type.replace('_', ' ')} at position {asked.position} of {protein}.")


def _output(heads: Heads, call: Site | Region) -> tuple[str, int, HeadDetector]:
    """The head that made a call, the number of its output, and that output's calibration."""
    if isinstance(call, Site):
        output = [(one.type, one.ligand) for one in heads.sites].index((call.type, call.ligand))
        return "sites", output, heads.sites[output]
    output = [(one.type, one.name, one.pfam) for one in heads.families].index((call.type, call.name, call.pfam))
    group = (call.type, heads.families[output].source)
    return "regions", output, next(one for one in heads.regions if (one.type, one.source) == group)


def _description(sequence: str, call: Site | Region) -> str:
    place = site_name(sequence, (call.start,) if call.start == call.end else (call.start, call.end))
    if isinstance(call, Region):
        return f"{place} as {call.name}"
    return f"{place} as {call.type.replace('_', ' ')}" + (f" ({call.ligand})" if call.ligand else "")


def call_readout(replay: Replay, sites: SiteStore, features: FeatureStore, asked: CallQuestion) -> Readout:
    protein = replay.encoded.protein
    call = _find(SiteCaller(sites, features, replay.dictionaries).calls(replay.encoded), asked, protein.id)
    heads = sites.heads
    assert heads is not None
    name, output, detector = _output(heads, call)
    head = Head(*(part.to(replay.model.device) for part in load_head(sites.head_weights(heads), name)))

    def calibrated(state: Tensor) -> Tensor:
        hidden = functional.linear(
            state[call.start - 1 : call.end].float(), head.hidden_weight, head.hidden_bias
        ).relu()
        mean = (hidden @ head.output_weight[output]).mean() + head.output_bias[output]
        return detector.slope * mean + detector.intercept

    tap = Tap.parse(heads.tap)
    # Smoothing, and what surrounds a site, move a call's logit too. The graph takes those as fixed.
    alone = float(calibrated(replay.state(tap)))
    nearest = np.clip(expit(alone), call.score - _ROUNDING, call.score + _ROUNDING)
    shift = 0.0 if nearest == expit(alone) else float(logit(nearest)) - alone

    def read(state: Tensor) -> Tensor:
        return calibrated(state) + shift

    value = read(replay.state(tap))
    record = GraphTarget(
        kind="call",
        description=_description(protein.sequence, call),
        feature=None,
        sites=[(position,) for position in range(call.start, call.end + 1)],
        probability=float(value.sigmoid()),
    )
    return Readout(tap, read, float(value), record)
