"""Train a dictionary on a language-model layer with no fold, which lets it see millions of residues."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from rich.progress import Progress

from foldlens.dictionaries.dictionary import Dictionary
from foldlens.dictionaries.samples import Samples
from foldlens.dictionaries.training import measure, train_dictionary
from foldlens.models.model import FoldingModel
from foldlens.pipeline.language_states import language_states
from foldlens.pipeline.plan import plan_dictionary
from foldlens.proteins.homology import clusters, hold_out
from foldlens.storage.manifest import Options
from foldlens.taps import Tap

_HELD_OUT = 0.05  # Only the explained variance is read from them.


def train_language_dictionary(
    states_folder: Path, model: FoldingModel, tap: Tap, sequences: Sequence[str], options: Options, progress: Progress
) -> Dictionary:
    """Its metadata records the training, and the variance that it explains on held-out homology clusters."""
    held = hold_out(clusters(sequences), _HELD_OUT, np.random.default_rng(options.seed))
    held_last = [sequences[index] for index in np.argsort(held, kind="stable")]
    task = progress.add_task("Running the language model", total=sum(map(len, sequences)))
    states = language_states(states_folder, model, tap.block, held_last, partial(progress.advance, task))

    rows = sum(len(sequence) for sequence, is_held in zip(sequences, held, strict=True) if not is_held)
    wanted = plan_dictionary(model, tap, rows, options)
    dictionary = train_dictionary(
        Samples.in_memory(states[:rows]),
        **wanted.training_settings,
        precision=model.precision,
        device=str(model.device),
        on_step=partial(progress.advance, progress.add_task("Training the dictionary", total=wanted.steps)),
    )
    variance = measure(dictionary, Samples.in_memory(states[rows:])).explained_variance if held.any() else None
    return replace(dictionary, metadata={"foldlens": wanted.describe(dictionary, variance).model_dump()})
