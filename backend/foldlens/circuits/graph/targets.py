"""The number that a graph explains, read from one state of the last pass."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from foldlens.circuits.attribution import Target
from foldlens.circuits.explanation import site_mask
from foldlens.circuits.graph.records import Ends, GraphQuestion, GraphTarget
from foldlens.circuits.replay import Replay
from foldlens.circuits.site_names import site_name
from foldlens.errors import Refusal
from foldlens.models.model import FoldingModel
from foldlens.proteins.geometry import CONTACT_DISTANCE
from foldlens.taps import Place, Tap, parse_feature

_NOT_LOCAL = 6  # Residues nearer than this in the sequence touch in almost any fold.


class Readout(NamedTuple):
    tap: Tap
    read: Callable[[Tensor], Tensor]
    value: float
    record: GraphTarget


def contact_log_odds(model: FoldingModel, contacts: Sequence[Ends], pair: Tensor) -> Tensor:
    """Of each contact, from the last pair state. Only their own residues are read out."""
    residues, ends = (torch.tensor(contacts, device=pair.device) - 1).unique(return_inverse=True)
    log_odds = model.distogram(pair[residues[:, None], residues]).log_odds(CONTACT_DISTANCE)
    return log_odds[ends[:, 0], ends[:, 1]]


def _likely_among(chances: Tensor, allowed: Tensor) -> list[Ends]:
    """The allowed pairs that are more likely than not in contact or, if there is none, the likeliest one."""
    allowed = (allowed | allowed.T).triu(1)
    if not allowed.any():
        raise Refusal(f"No residue is {_NOT_LOCAL} or more from these in the sequence, so they make no contacts.")
    chosen = allowed & ((chances > 0.5) | (chances == chances[allowed].max()))
    return [(i + 1, j + 1) for i, j in chosen.nonzero().tolist()]


def _contacts(question: GraphQuestion, chances: Tensor) -> list[Ends]:
    positions = torch.arange(1, len(chances) + 1)
    if question.segments:
        one, other = ((positions >= start) & (positions <= end) for start, end in question.segments)
        return _likely_among(chances, one[:, None] & other)
    if question.around:
        chosen = torch.isin(positions, torch.tensor(question.around))
        return _likely_among(chances, chosen[:, None] & ((positions[:, None] - positions).abs() >= _NOT_LOCAL))
    return [question.contact] if question.contact else list(dict.fromkeys(question.contacts or ()))


def _contact_readout(replay: Replay, question: GraphQuestion) -> Readout:
    fold = replay.encoded.fold
    contacts = _contacts(question, fold.contacts)
    i, j = torch.tensor(contacts).T - 1
    log_odds = fold.distogram.log_odds(CONTACT_DISTANCE)[i, j]
    first = site_name(fold.sequence, contacts[0])
    record = GraphTarget(
        kind="contact" if len(contacts) == 1 else "contacts",
        description=f"the contact {first}" if len(contacts) == 1 else f"{len(contacts)} contacts, from {first} on",
        feature=None,
        sites=list(contacts),
        probability=float(log_odds.sigmoid().mean()),
    )

    def read(pair: Tensor) -> Tensor:
        return contact_log_odds(replay.model, contacts, pair).mean()

    return Readout(Tap("pair", len(replay.model.blocks) - 1), read, float(log_odds.mean()), record)


def _feature_readout(replay: Replay, feature: str, site: Place | None) -> Readout:
    tap, index = parse_feature(feature)
    protein, _, codes = replay.encoded
    target = Target.where_it_fires(tap, index, codes[tap])
    if site:
        target = target._replace(sites=site_mask([site], target.sites))
    elif not target.sites.any():
        raise Refusal(f"{feature} does not fire anywhere on {protein.id}: give a site, to ask why not there.")
    where = site_name(protein.sequence, site) if site else f"the {int(target.sites.sum())} site(s) where it fires"
    sites = (target.sites.nonzero() + 1).tolist()
    record = GraphTarget(
        kind="feature", description=f"{feature} at {where}", feature=feature, sites=sites, probability=None
    )
    read = partial(target.read, dictionary=replay.dictionaries[tap])
    return Readout(tap, read, float(read(replay.state(tap))), record)


def readout_for(replay: Replay, question: GraphQuestion) -> Readout:
    if question.feature:
        return _feature_readout(replay, question.feature, question.site)
    return _contact_readout(replay, question)
