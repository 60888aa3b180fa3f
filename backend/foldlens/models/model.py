"""Folding, written once for any model that supplies an embedding, blocks and a read-out."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from foldlens.errors import Refusal
from foldlens.models.block import Block, Mask, Widths
from foldlens.models.early_layers import layer_states
from foldlens.models.fold import Distogram, Fold, Structure
from foldlens.models.language import HeadWrites, LanguageModel, LanguageOutput, MapReader
from foldlens.models.memory import require_memory
from foldlens.models.trunk import Splice, State, run_blocks
from foldlens.proteins.sequences import Protein, check_length, clean_sequence, residue_ids
from foldlens.provenance import ModelInfo
from foldlens.taps import TRUNK_TRACKS, Tap

# Padded pairs in one batch. On a CPU, batching helps only short proteins, where reading the weights dominates.
BATCH_PAIRS = {"cpu": 20_000, "cuda": 600_000}


def batches_by_length(lengths: Sequence[int], pairs: int) -> Iterator[list[int]]:
    """Indices, shortest first, in groups that hold at most `pairs` padded pairs and little padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        too_large = (len(batch) + 1) * lengths[index] ** 2 > pairs
        if batch and (too_large or lengths[index] > 1.15 * lengths[batch[0]] + 2):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def _unpadded(batch: Tensor, index: int, length: int) -> Tensor:
    return batch[index, :length, :length] if batch.ndim == 4 else batch[index, :length]


class PassInputs(NamedTuple):
    """What the last pass starts from. Experiments repeat that pass, and leave the earlier ones as they were."""

    sequences: Sequence[str]
    language: LanguageOutput
    previous: State | None
    """The end of the pass before, in a model that recycles."""


class FoldingModel(ABC):
    info: ModelInfo
    language: LanguageModel
    blocks: Sequence[Block]
    widths: Widths
    dtype: torch.dtype
    default_recycles = 0

    @abstractmethod
    def embed(self, residues: Tensor, language: LanguageOutput) -> State:
        """The padded state before any pass."""

    @abstractmethod
    def read_out(self, sequence: str, single: Tensor, pair: Tensor) -> Structure:
        """One protein's structure, from its last block's states."""

    @abstractmethod
    def distogram(self, pair: Tensor) -> Distogram:
        """The part of the read-out that needs no coordinates."""

    def read_language(
        self, sequences: Sequence[str], splices: Mapping[int, Splice] | None = None, read_maps: MapReader | None = None
    ) -> LanguageOutput:
        """Run the language model. `read_maps` is shown its attention only if the trunk reads that too."""
        return LanguageOutput(self.language.states(sequences, splices=splices))

    def head_writes(self, layer: int, maps: Tensor) -> HeadWrites:
        """For a model whose `LanguageOutput` has channels: what this layer's heads add to them."""
        raise NotImplementedError(f"{self.info.name}'s trunk does not read attention maps.")

    def tapped_layers(self, inputs: PassInputs) -> Sequence[Tensor]:
        """The states at the `lm` taps."""
        return inputs.language.layers

    def begin_pass(self, embedded: State, previous: State | None, sequences: Sequence[str]) -> State:
        """The first block's input. A model that recycles mixes in the previous pass here."""
        return embedded

    def language_states(self, sequences: Sequence[str], layer: int) -> list[Tensor]:
        """Each protein's state at an `lm` tap, with no fold."""
        return layer_states(self.language, sequences, layer)

    def reaches_fold(self, tap: Tap) -> bool:
        """Whether a change to the state at this tap can change the structure."""
        return True

    def check_recycles(self, recycles: int | None) -> int:
        if recycles is not None and recycles < 0:
            raise Refusal("The number of recycles cannot be negative.")
        return self.default_recycles if recycles is None else recycles

    @property
    def device(self) -> torch.device:
        return self.language.device

    @property
    def layers(self) -> int:
        """The number of layers in the language model."""
        return self.language.layers

    @property
    def precision(self) -> str:
        return str(self.dtype).removeprefix("torch.")

    @property
    def default_taps(self) -> list[str]:
        """Five evenly spaced blocks on both tracks, and the language model's last layer."""
        count = len(self.blocks)
        blocks = sorted({min(round(quarter * count / 4), count - 1) for quarter in range(5)})
        return [str(Tap(track, block)) for track in TRUNK_TRACKS for block in blocks] + [f"lm.{self.layers}"]

    def tap(self, name: str) -> Tap:
        tap = Tap.parse(name)
        last = self.layers if tap.track == "lm" else len(self.blocks) - 1
        if tap.block > last:
            raise Refusal(f"{self.info.name} has no tap {name}: that track runs from 0 to {last}.")
        return tap

    def width(self, tap: Tap) -> int:
        return {"single": self.widths.single, "pair": self.widths.pair, "lm": self.language.width}[tap.track]

    def check_fits(self, protein: Protein, taps: Iterable[Tap]) -> None:
        """Refuse a protein that is too long for the model, or for the free memory when these taps are kept."""
        check_length(protein, self.info.name, self.info.max_length)
        length = len(protein.sequence)
        pair_states = 10 + sum(tap.track == "pair" for tap in taps)
        require_memory(length**2 * self.widths.pair * 4 * pair_states, self.device, f"Folding {length:,} residues")

    def fold(
        self,
        sequence: str,
        recycles: int | None = None,
        taps: Iterable[str] = (),
        splices: Mapping[str, Tensor | Splice] | None = None,
    ) -> Fold:
        """Fold one protein, in `recycles + 1` passes.

        On the last pass, the state at each tap in `splices` is replaced by a tensor or by a function of itself.
        """
        wanted = [self.tap(name) for name in taps]
        edits = self.batch_splices(splices or {})
        return self.finish(self.prepare([sequence], recycles, wanted), wanted, edits)[0]

    def fold_many(
        self, sequences: Sequence[str], recycles: int | None = None, taps: Iterable[str] = ()
    ) -> Iterator[tuple[int, Fold]]:
        """Each sequence's index and fold, shortest first. Short proteins of similar length go through together."""
        wanted = [self.tap(name) for name in taps]
        accepted = [self._checked_sequence(sequence, wanted) for sequence in sequences]
        for batch in batches_by_length([len(sequence) for sequence in accepted], BATCH_PAIRS[self.device.type]):
            chosen = [accepted[index] for index in batch]
            yield from zip(batch, self.finish(self.prepare(chosen, recycles, wanted), wanted, {}), strict=True)

    @torch.no_grad()
    def resume(self, sequence: str, block: int, states: Mapping[str, Tensor], taps: Iterable[str] = ()) -> Fold:
        """Finish the last pass from both tracks' `states` at the output of `block`."""
        wanted = [self.tap(name) for name in taps]
        sequence = self._checked_sequence(sequence, wanted)
        if early := [str(tap) for tap in wanted if tap.track == "lm" or tap.block <= block]:
            raise Refusal(f"Resuming after block {block} does not compute {', '.join(early)}.")

        start = [self.tap(f"{track}.{block}") for track in TRUNK_TRACKS]
        for rank, tap in enumerate(start, 1):
            shape = (*[len(sequence)] * rank, self.width(tap))
            if str(tap) not in states or states[str(tap)].shape != shape:
                raise Refusal(f"Resuming needs the state at {tap}, of shape {shape}.")

        state = State(*(states[str(tap)].to(self.device, torch.float32, copy=True)[None] for tap in start))
        state, captured = run_blocks(self.blocks, state, range(block + 1, len(self.blocks)), taps=wanted)
        return self._read_out_batch([sequence], state, captured)[0]

    def _checked_sequence(self, text: str, taps: Sequence[Tap]) -> str:
        sequence, _ = clean_sequence(text, force_protein=True)
        self.check_fits(Protein("The sequence", sequence), taps)
        return sequence

    def batch_splices(self, splices: Mapping[str, Tensor | Splice]) -> dict[Tap, Splice]:
        """Edits of one protein's states, as edits of the batch that holds it alone."""
        return {self.tap(name): self._splice(name, edit) for name, edit in splices.items()}

    def _splice(self, name: str, edit: Tensor | Splice) -> Splice:
        def splice(batch: Tensor) -> Tensor:
            spliced = edit if isinstance(edit, Tensor) else edit(batch[0])
            if spliced.shape != batch[0].shape:
                raise Refusal(f"The state at {name} has shape {tuple(batch[0].shape)}, not {tuple(spliced.shape)}.")
            return spliced.to(batch)[None]

        return splice

    def _padded(self, sequences: Sequence[str]) -> tuple[Tensor, Mask]:
        rows = [torch.tensor(residue_ids(sequence)) for sequence in sequences]
        padded = pad_sequence(rows, batch_first=True, padding_value=-1).to(self.device)
        return padded.clamp_min(0), padded >= 0 if len(set(map(len, sequences))) > 1 else None

    def start(self, inputs: PassInputs) -> State:
        """The first block's input."""
        residues, _ = self._padded(inputs.sequences)
        return self.begin_pass(self.embed(residues, inputs.language), inputs.previous, inputs.sequences)

    @torch.no_grad()
    def prepare(self, sequences: Sequence[str], recycles: int | None, taps: Sequence[Tap]) -> PassInputs:
        """Run the language model and every pass but the last, if there is room to keep these taps afterwards."""
        sequences = [self._checked_sequence(sequence, taps) for sequence in sequences]
        passes = self.check_recycles(recycles)
        _, mask = self._padded(sequences)
        inputs = PassInputs(sequences, self.read_language(sequences), None)
        for _ in range(passes):
            end, _ = run_blocks(self.blocks, self.start(inputs), range(len(self.blocks)), mask=mask)
            inputs = inputs._replace(previous=end)
        return inputs

    def splice_language(
        self, inputs: PassInputs, splices: Mapping[Tap, Splice], read_maps: MapReader | None = None
    ) -> PassInputs:
        """The inputs after those of `splices` that are at `lm` taps."""
        by_layer = {tap.block: splice for tap, splice in splices.items() if tap.track == "lm"}
        if not by_layer:
            return inputs
        if set(by_layer) == {self.layers} and not self.info.folded_by:  # No layer follows, so none need run again.
            *earlier, last = inputs.language.layers
            layers = [*earlier, by_layer[self.layers](last.clone())]
            return inputs._replace(language=inputs.language._replace(layers=layers))
        return inputs._replace(language=self.read_language(inputs.sequences, by_layer, read_maps))

    @torch.no_grad()
    def finish(self, inputs: PassInputs, taps: Sequence[Tap], splices: Mapping[Tap, Splice]) -> list[Fold]:
        """Run the last pass, and read out each protein's fold."""
        inputs = self.splice_language(inputs, splices)
        _, mask = self._padded(inputs.sequences)
        span = range(len(self.blocks))
        state, captured = run_blocks(self.blocks, self.start(inputs), span, mask=mask, taps=taps, splices=splices)
        layers = self.tapped_layers(inputs)
        captured |= {tap: layers[tap.block] for tap in taps if tap.track == "lm"}
        return self._read_out_batch(inputs.sequences, state, captured)

    def _read_out_batch(self, sequences: Sequence[str], state: State, captured: Mapping[Tap, Tensor]) -> list[Fold]:
        folds = []
        for index, sequence in enumerate(sequences):
            single, pair = (_unpadded(track, index, len(sequence)) for track in state)
            atoms, plddt, distogram = self.read_out(sequence, single, pair)
            states = {str(tap): _unpadded(batch, index, len(sequence)).contiguous() for tap, batch in captured.items()}
            folds.append(Fold(self.info, sequence, atoms.cpu(), plddt.cpu(), distogram, states))
        return folds
