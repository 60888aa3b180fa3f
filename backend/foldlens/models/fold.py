"""What folding one protein returns."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor

from foldlens.proteins.geometry import CA, CONTACT_DISTANCE
from foldlens.provenance import ModelInfo


class Distogram(NamedTuple):
    logits: Float[Tensor, "residues residues bins"]
    edges: Float[Tensor, " bins-1"]
    """Evenly spaced, in Å. The first and last bins are open."""

    def cumulative(self) -> Float[Tensor, "residues residues bins+1"]:
        """The probability that each pair is nearer than each bin's boundary, from 0 up to 1."""
        return torch.nn.functional.pad(self.logits.softmax(-1).cumsum(-1), (1, 0))

    def _position(self, distance: Tensor | float) -> Tensor:
        """How many bins lie under this distance, with a fraction for the one that it falls in."""
        return ((distance - self.edges[0]) / (self.edges[1] - self.edges[0]) + 1).clamp(0, len(self.edges))

    def log_odds(self, distance: float) -> Float[Tensor, "residues residues"]:
        """The logit of `below`, which stays exact where that probability rounds to 0 or 1."""
        under = (self._position(distance) - torch.arange(len(self.edges) + 1).to(self.edges)).clamp(0, 1)
        logits = self.logits.float()
        return (logits + under.log()).logsumexp(-1) - (logits + (1 - under).log()).logsumexp(-1)

    def below(self, distance: Tensor | float, cumulative: Tensor | None = None) -> Float[Tensor, "residues residues"]:
        """The probability that each pair is nearer than `distance`, taking each bin as flat."""
        cumulative = self.cumulative() if cumulative is None else cumulative
        position = self._position(distance).expand(self.logits.shape[:2])[..., None]
        lower = position.long()
        at_lower = cumulative.gather(-1, lower)
        at_upper = cumulative.gather(-1, lower + 1)
        return at_lower.lerp(at_upper, position - lower)[..., 0].clamp(0, 1)


class Structure(NamedTuple):
    atoms: Float[Tensor, "residues 14 3"]
    plddt: Float[Tensor, " residues"]
    distogram: Distogram


@dataclass(frozen=True)
class Fold:
    model: ModelInfo
    sequence: str
    atoms: Float[Tensor, "residues 14 3"]
    """In Å: N, Cα, C, O, Cβ, then the side chain in AlphaFold's order. NaN where the model places no atom."""
    plddt: Float[Tensor, " residues"]
    """From 0 to 100; `model.confidence` says what it measures."""
    distogram: Distogram
    """Between Cβ atoms."""
    states: dict[str, Tensor]
    """By tap, from the last pass, on the model's device."""

    @property
    def ca(self) -> Float[Tensor, "residues 3"]:
        return self.atoms[:, CA]

    @property
    def contacts(self) -> Float[Tensor, "residues residues"]:
        """P(Cβ distance < 8 Å)."""
        return self.distogram.below(CONTACT_DISTANCE).cpu()

    @property
    def notes(self) -> list[str]:
        return self.model.notes(len(self.sequence))
