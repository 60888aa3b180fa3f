"""Train a dictionary on a language-model layer with no fold, which lets it see millions of residues."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rich.progress import Progress
from torch import Tensor

from foldlens.dictionaries.activations import Firing
from foldlens.dictionaries.dictionary import Dictionary
from foldlens.dictionaries.samples import Samples
from foldlens.dictionaries.training import measure, train_dictionary
from foldlens.models.model import FoldingModel
from foldlens.pipeline.language_states import language_states
from foldlens.pipeline.plan import DictionaryPlan, plan_dictionary
from foldlens.proteins.homology import clusters, hold_out
from foldlens.storage.manifest import Options
from foldlens.taps import Tap

_HELD_OUT = 0.02  # Only the explained variance is read from them.
_MOST_ACTIVE = 32  # A language model's state holds more than a trunk's does.
_ROWS_A_FEATURE = 750
_PEAK_ROWS = 1_000_000
_FEWEST_EPOCHS = 2
_LEARNING_RATE = 1e-3


class TrainedDictionary(NamedTuple):
    dictionary: Dictionary
    peaks: np.ndarray
    """Each feature's strongest activation on the proteins that it was trained on, whose families an atlas may lack."""


def _peaks(dictionary: Dictionary, states: Tensor) -> np.ndarray:
    evenly_spaced = states[:: max(1, len(states) // _PEAK_ROWS)]
    firings = (Firing(dictionary.encode(part), dictionary.features) for part in evenly_spaced.split(65_536))
    return np.asarray(np.max([firing.peaks for firing in firings], 0))


def _plan(model: FoldingModel, tap: Tap, rows: int, options: Options) -> DictionaryPlan:
    """With this many rows, a few quick passes over them do what a build's ten passes over its small sample do."""
    usual = plan_dictionary(model, tap, rows, options)
    wanted_rows = max(_ROWS_A_FEATURE * usual.features, options.min_steps * min(usual.batch_size, rows))
    return replace(
        usual,
        k=max(usual.k, min(_MOST_ACTIVE, model.width(tap) // 16, usual.features // 16)),
        epochs=max(_FEWEST_EPOCHS, wanted_rows / rows),
        learning_rate=_LEARNING_RATE,
    )


def train_language_dictionary(
    states_folder: Path, model: FoldingModel, tap: Tap, sequences: Sequence[str], options: Options, progress: Progress
) -> TrainedDictionary:
    """Its metadata records the training, and the variance that it explains on held-out homology clusters."""
    held = hold_out(clusters(sequences), _HELD_OUT, np.random.default_rng(options.seed))
    held_last = [sequences[index] for index in np.argsort(held, kind="stable")]
    task = progress.add_task("Running the language model", total=sum(map(len, sequences)))
    states = language_states(states_folder, model, tap.block, held_last, partial(progress.advance, task))

    rows = sum(len(sequence) for sequence, is_held in zip(sequences, held, strict=True) if not is_held)
    wanted = _plan(model, tap, rows, options)
    dictionary = train_dictionary(
        Samples.in_memory(states[:rows]),
        **wanted.training_settings,
        precision=model.precision,
        device=str(model.device),
        on_step=partial(progress.advance, progress.add_task("Training the dictionary", total=wanted.steps)),
    ).rounded()
    variance = measure(dictionary, Samples.in_memory(states[rows:])).explained_variance if held.any() else None
    described = replace(dictionary, metadata={"foldlens": wanted.describe(dictionary, variance).model_dump()})
    return TrainedDictionary(described, _peaks(dictionary, states))
