"""From gradients to nodes: what each feature, head and residue gives the target, and which of them to show.

    node(feature, sites) = sum over those sites p of z[p] * (W_dec[feature] . d target / d state[p])

A head is treated as a feature is. At each pair it writes a vector to the channels that start the pair track.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from jaxtyping import Float, Int
from torch import Tensor

from foldlens.circuits.graph.gradients import Gradients
from foldlens.circuits.graph.records import HEADS, RESIDUES, NodeKind
from foldlens.circuits.graph.targets import Readout
from foldlens.circuits.replay import Replay
from foldlens.dictionaries.dictionary import Code
from foldlens.models.language import HeadWrites
from foldlens.taps import Place, Tap

SITES_HOLD = 0.8
"""A node's sites are the fewest that hold this share of its feature's attribution, up to `MOST_SITES`."""
MOST_SITES = 8

# The shares of a graph that are kept for its inputs, which would lose to the last taps in an open contest.
_RESIDUE_SHARE = 0.15
_HEAD_SHARE = 0.1
_LANGUAGE_SHARE = 0.05
# A graph is of why the target came out as it did, so a node that pulls the other way must be the stronger to be shown.
_OPPOSING = 1 / 4
_ROWS_AT_ONCE = 1 << 14


@dataclass(frozen=True, eq=False)
class Source:
    """A feature, a head or a residue, at some sites."""

    kind: NodeKind
    tap: str
    index: int
    """A feature's in its dictionary, a head's in its layer, or a residue's in the sequence; from 0."""
    sites: Int[Tensor, "sites ends"]
    shares: Float[Tensor, " sites"]
    write: Float[Tensor, "sites width"] | None = None
    """What taking it out subtracts from the state. A residue is mutated instead."""
    layer: int = 0
    """A head's, from 0."""

    @property
    def id(self) -> str:
        if self.kind == "feature":
            return f"{self.tap}.{self.index}"
        return f"head.{self.layer + 1}.{self.index + 1}" if self.kind == "head" else f"residue.{self.index + 1}"

    @property
    def attribution(self) -> float:
        return float(self.shares.sum())

    def agrees_with(self, value: float) -> bool:
        """Whether it pushes the target the way that it went: toward a contact that is made, or from one that is not."""
        return (self.attribution > 0) == (value >= 0)

    @property
    def at(self) -> tuple[Tensor, ...]:
        """An index of its sites in a state."""
        return tuple(self.sites.T)

    @property
    def places(self) -> list[Place]:
        return [tuple(site) for site in (self.sites + 1).tolist()]


@dataclass
class Attributions:
    """All that one tap, the heads or the residues give the target."""

    candidates: list[Source] = field(default_factory=list)
    total: float = 0
    """Of every feature, head or residue, at all its sites."""
    unexplained: dict[str, float] = field(default_factory=dict)
    """At a tap: of the reconstruction error, and of the mean."""


def strongest_first(sources: Sequence[Source]) -> list[Source]:
    return sorted(sources, key=lambda source: -abs(source.attribution))


def _concentrate(flat: Tensor) -> tuple[Tensor, Tensor]:
    """The few sites that hold most of one feature's attribution, and their shares.

    They all have the sign that prevails among its largest shares.
    """
    sizes = (flat * (flat * flat.abs()).sum().sign()).clamp_min(0)
    largest, order = sizes.topk(min(MOST_SITES, len(flat)))
    chosen = order[(largest.cumsum(0) - largest < SITES_HOLD * sizes.sum()) & (largest > 0)]
    return chosen, flat[chosen]


def _unravelled(flat: Tensor, shape: Sequence[int]) -> Int[Tensor, "sites ends"]:
    return torch.stack([flat // shape[-1], flat % shape[-1]], dim=1)[:, -len(shape) :]


def _entry_shares(code: Code, decoder: Tensor, gradient: Tensor) -> Code:
    """Each entry of the code, times the gradient along its feature's decoder row."""
    tiles = (part.flatten(0, -2).split(_ROWS_AT_ONCE) for part in (code.indices, gradient))
    slopes = torch.cat([(decoder[indices] @ rows[..., None])[..., 0] for indices, rows in zip(*tiles, strict=True)])
    return code._replace(values=code.values * slopes.view_as(code.values))


def of_tap(replay: Replay, tap: Tap, gradient: Tensor, count: int) -> Attributions:
    """With the `count` features that are likeliest to be shown."""
    dictionary = replay.dictionaries[tap]
    code = replay.encoded.codes[tap]
    shares = _entry_shares(code, dictionary.W_dec, gradient)
    # Squares favour a feature that matters much at a few sites over one that matters a little everywhere.
    promise = shares.indices.flatten().bincount(shares.values.flatten().square())
    candidates = []
    for index in promise.topk(min(count, int(promise.count_nonzero()))).indices.tolist():
        entries = (code.indices.flatten() == index).nonzero()[:, 0]
        chosen, values = _concentrate(shares.values.flatten()[entries])
        entries = entries[chosen]
        write = code.values.flatten()[entries, None] * dictionary.W_dec[index]
        sites = _unravelled(entries // dictionary.k, gradient.shape[:-1])
        candidates.append(Source("feature", str(tap), index, sites, values, write))

    total = float(shares.values.sum())
    mean = float((gradient @ dictionary.mean).sum())
    error = float((gradient * replay.state(tap)).sum()) - mean - total
    return Attributions(candidates, total, {"reconstruction error": error, "mean": mean})


def of_residues(gradients: Gradients, target: Readout, count: int) -> Attributions:
    """With a lone site's own residues, and those that do most to make a contact or, if there is none, to prevent it."""
    shares = gradients.residues
    ranked = shares.argsort(descending=target.value >= 0).tolist()
    sites = target.record.sites
    own = [position - 1 for position in sites[0]] if len(sites) == 1 else []
    candidates = [
        Source("residue", RESIDUES, at, torch.tensor([[at]]), shares[at].view(1))
        for at in list(dict.fromkeys(own + ranked))[:count]
    ]
    return Attributions(candidates, float(shares.sum()))


class HeadCollector:
    """Gathers the heads' attributions a layer at a time, so that all their maps are never in memory together."""

    def __init__(self, count: int) -> None:
        self._count = count
        self.found = Attributions()

    @torch.no_grad()
    def read(self, layer: int, writes: HeadWrites, shares: Tensor) -> None:
        self.found.total += float(shares.sum())
        kept = self.found.candidates
        weakest = abs(kept[-1].attribution) if len(kept) == self._count else 0
        for head in (shares.abs().amax((1, 2)) * MOST_SITES > weakest).nonzero()[:, 0].tolist():
            chosen, values = _concentrate(shares[head].flatten())
            sites = _unravelled(chosen, shares.shape[1:])
            kept.append(Source("head", HEADS, head, sites, values, writes.at(head, sites), layer))
        self.found.candidates = strongest_first(kept)[: self._count]


def reserved(tap: str, nodes: int) -> int:
    """How many of a graph's nodes are kept for this tap, the heads or the residues."""
    share = {RESIDUES: _RESIDUE_SHARE, HEADS: _HEAD_SHARE}.get(tap, _LANGUAGE_SHARE if tap.startswith("lm") else 0)
    return max(1, round(share * nodes))


def prune(by_tap: dict[str, Attributions], nodes: int, value: float) -> list[Source]:
    """Each tap's best few, the strongest other feature that opposes, and then the best features at any tap."""

    def best_first(sources: Sequence[Source]) -> list[Source]:
        return sorted(sources, key=lambda one: -abs(one.attribution) * (1 if one.agrees_with(value) else _OPPOSING))

    assured = []
    others = []
    for tap, found in by_tap.items():
        ranked = best_first(found.candidates)
        assured += ranked[: reserved(tap, nodes)]
        others += [source for source in ranked[reserved(tap, nodes) :] if source.kind == "feature"]
    order = list(by_tap)
    against = strongest_first([source for source in others if not source.agrees_with(value)])[:1]
    residues = by_tap[RESIDUES].candidates  # However small a graph is, it goes back to the sequence.
    shown = list(dict.fromkeys([*residues, *best_first(assured), *against, *best_first(others)]))[:nodes]
    return sorted(strongest_first(shown), key=lambda source: order.index(source.tap))
