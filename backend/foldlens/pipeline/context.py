"""What one process needs to do any unit of a build. Each thing is loaded when a stage first asks for it."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from foldlens.atlas.atlas import Atlas
from foldlens.atlas.protein_store import ProteinStore
from foldlens.dictionaries.dictionary import Dictionary
from foldlens.dictionaries.saelens import load_dictionary
from foldlens.errors import Refusal
from foldlens.files import write_text
from foldlens.models.fold import Fold
from foldlens.models.loader import shared_model
from foldlens.models.model import FoldingModel
from foldlens.pipeline import edge_tests, edge_traces, protein_index, state_samples
from foldlens.pipeline.label_tables import SampleLabeller
from foldlens.pipeline.plan import Plan
from foldlens.pipeline.state_samples import Advance
from foldlens.pipeline.stored_folds import stored_fold
from foldlens.proteins.known_sites import SiteType
from foldlens.proteins.sequences import Protein
from foldlens.storage import layout
from foldlens.taps import Tap


class BuildContext:
    def __init__(self, plan: Plan, model: FoldingModel) -> None:
        self.plan = plan
        self.model = model

    @cached_property
    def dictionaries(self) -> dict[Tap, Dictionary]:
        folders = {tap: layout.dictionary_folder(self.plan.folder, tap) for tap in self.plan.dictionaries}
        return {tap: load_dictionary(folder).to(self.model.device) for tap, folder in folders.items()}

    @cached_property
    def measurements(self) -> SampleLabeller:
        return SampleLabeller(self.plan, self.dictionaries)

    @cached_property
    def _top_peaks(self) -> protein_index.TopPeaks:
        return protein_index.TopPeaks(self.plan)

    @cached_property
    def targets(self) -> edge_traces.TargetChoice:
        return edge_traces.choose_targets(self.plan, self.model, self.dictionaries)

    @cached_property
    def edges(self) -> list[dict[str, Any]]:
        return edge_traces.estimated_edges(self.plan)

    @cached_property
    def cases(self) -> edge_tests.AblationCases:
        return edge_tests.choose_cases(self.plan, self.edges)

    @cached_property
    def _folded(self) -> ProteinStore | None:
        return Atlas(self.plan.folded_in).proteins if self.plan.folded_in else None

    def _fold_shard(self, proteins: Sequence[Protein]) -> Iterator[tuple[int, Fold]]:
        folded = self._folded
        known = set(folded.sequences(protein.id for protein in proteins)) if folded else set()
        new = []
        for index, protein in enumerate(proteins):
            if folded and (protein.id, protein.sequence) in known:
                yield index, stored_fold(folded, protein.id, self.model, self.plan.dictionaries)
            else:
                new.append(index)
        sequences = [proteins[index].sequence for index in new]
        for place, fold in self.model.fold_many(sequences, self.plan.recycles, self.plan.taps):
            yield new[place], fold

    def sample(self, shard: str, advance: Advance) -> None:
        state_samples.sample_shard(self.plan, self._fold_shard, shard, advance)

    def train(self, tap: Tap, advance: Advance) -> None:
        state_samples.train_tap_dictionary(self.plan, self.model, tap, advance)

    def label(self, tap: Tap, advance: Advance) -> None:
        self.measurements.label(tap, advance)

    def detect(self, kind: SiteType, advance: Advance) -> None:
        self.measurements.detect(kind)
        advance()

    def index(self, shard: int, advance: Advance) -> None:
        protein_index.index_shard(self.plan, self._fold_shard, self.dictionaries, self._top_peaks, shard, advance)

    def survey(self, first: int, advance: Advance) -> None:
        edge_traces.survey(self.plan, self.model, self.dictionaries, first, advance)

    def choose(self, _: int, advance: Advance) -> None:
        edge_traces.choose_targets(self.plan, self.model, self.dictionaries)
        advance()

    def ablate(self, protein: int, advance: Advance) -> None:
        edge_tests.ablate_protein(self.plan, self.model, self.dictionaries, self.cases, protein, advance)

    def trace(self, protein: int, advance: Advance) -> None:
        edge_traces.trace_protein(
            self.plan, self.model, self.dictionaries, self.targets.by_protein[protein], protein, advance
        )


class _StoredContext(BaseModel):
    plan: Plan
    source: str
    revision: str
    precision: str


def write_context(context: BuildContext) -> Path:
    """Write all that another process needs to open the same context. Each run's file is new, so none is stale."""
    plan = replace(context.plan, folder=context.plan.folder.resolve())
    model = context.model
    stored = _StoredContext(
        plan=plan, source=model.info.source, revision=model.info.revision, precision=model.precision
    )
    path = plan.work / f"context-{secrets.token_hex(4)}.json"
    write_text(path, stored.model_dump_json())
    return path


def open_context(path: Path, device: str) -> BuildContext:
    if not path.is_file():
        raise Refusal(f"A worker cannot see {path}: every worker must have the atlas's folder at that same path.")
    stored = _StoredContext.model_validate_json(path.read_bytes())
    return BuildContext(stored.plan, shared_model(stored.source, stored.revision, stored.precision, device))
