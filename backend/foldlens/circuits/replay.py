"""Repeat part of one protein's last pass with some states changed, and read the states that follow."""

from collections.abc import Collection

import torch
from torch import Tensor

from foldlens.dictionaries.encoder import Encoder
from foldlens.models.model import PassInputs
from foldlens.models.trunk import Splice, State, run_blocks
from foldlens.proteins.sequences import Protein
from foldlens.taps import TRUNK_TRACKS, Tap


def pass_order(tap: Tap) -> tuple[bool, int, bool]:
    """Sorts taps as a pass reaches them."""
    return tap.track != "lm", tap.block, tap.track == "pair"


class Replay:
    """Runs only the blocks between the first change and the last tap that is read, and builds no structure."""

    def __init__(self, encoder: Encoder, protein: Protein) -> None:
        self.model = encoder.model
        self.dictionaries = encoder.dictionaries
        self.encoded = encoder.encode(protein)
        self.inputs = encoder.inputs(protein)

    def state(self, tap: Tap) -> Tensor:
        """The real state at one of the dictionaries' taps."""
        return self.encoded.fold.states[str(tap)]

    def after(self, block: int) -> State:
        """A copy of both tracks at a tapped block's output, as a batch of one."""
        return State(*(self.state(Tap(track, block)).clone()[None] for track in TRUNK_TRACKS))

    @torch.no_grad()
    def from_inputs(self, inputs: PassInputs, taps: Collection[Tap]) -> dict[Tap, Tensor]:
        """The states at `taps`, in a last pass that starts from other inputs."""
        states = {tap: inputs.language.layers[tap.block][0] for tap in taps if tap.track == "lm"}
        return states | self._run(self.model.start(inputs), 0, taps)

    @torch.no_grad()
    def spliced(self, tap: Tap, splice: Splice, taps: Collection[Tap]) -> dict[Tap, Tensor]:
        """The states at `taps`, none of them before `tap`, once the state there is spliced."""
        splices = self.model.batch_splices({str(tap): splice})
        if tap.track == "lm":
            return self.from_inputs(self.model.splice_language(self.inputs, splices), taps)
        tracks = self.after(tap.block)._asdict()
        tracks[tap.track] = splices[tap](tracks[tap.track])
        here = {one: tracks[one.track][0].clone() for one in taps if one.block == tap.block}
        return here | self._run(State(**tracks), tap.block + 1, taps)

    def _run(self, state: State, first: int, taps: Collection[Tap]) -> dict[Tap, Tensor]:
        last = max((tap.block for tap in taps if tap.track != "lm"), default=-1)
        _, captured = run_blocks(self.model.blocks, state, range(first, last + 1), taps=taps)
        return {tap: batch[0] for tap, batch in captured.items()}
