"""Store each of an atlas's proteins' regions, sites and notable features, as an annotation would give them."""

import shutil
from typing import Any

import pyarrow as pa
from rich.progress import Progress

from foldlens.analysis.analyzer import Analyzer
from foldlens.atlas.atlas import Atlas
from foldlens.atlas.records import Findings
from foldlens.dictionaries.activations import Firing
from foldlens.dictionaries.encoder import EncodedFold, Encoder
from foldlens.features.protein_highlights import notable_features
from foldlens.models.model import FoldingModel
from foldlens.pipeline.stored_folds import stored_fold
from foldlens.proteins.sequences import Protein
from foldlens.sites.caller import SiteCaller
from foldlens.storage import layout


class _Finder:
    def __init__(self, atlas: Atlas, encoder: Encoder) -> None:
        self._atlas = atlas
        self._encoder = encoder
        self._caller = SiteCaller(atlas.sites, atlas.features, encoder.dictionaries)
        self._language = {tap: dictionary for tap, dictionary in encoder.dictionaries.items() if tap.track == "lm"}

    def _without_the_trunk(self, protein: Protein) -> EncodedFold:
        fold = stored_fold(self._atlas.proteins, protein.id, self._encoder.model, self._language)
        codes = {tap: dictionary.encode(fold.states[str(tap)]) for tap, dictionary in self._language.items()}
        return EncodedFold(protein, fold, codes)

    def _findings(self, encoded: EncodedFold) -> Findings:
        firings = {tap: Firing(code, self._encoder.dictionaries[tap].features) for tap, code in encoded.codes.items()}
        regions, sites = self._caller.calls(encoded)
        notable = notable_features(self._atlas.features, firings, self._atlas.manifest.corpus.proteins)
        return Findings(regions=regions, sites=sites, notable=notable)

    def row(self, name: str) -> dict[str, Any]:
        """The protein is folded again only if a sparse detector reads the trunk, or cysteines are to be paired."""
        protein = self._atlas.proteins.as_input(name)
        findings = None
        if self._language and not self._atlas.sites.rules:
            findings = self._findings(self._without_the_trunk(protein))
        if findings is None or any(site.type == "disulfide" for site in findings.sites):
            findings = self._findings(self._encoder.encode(protein))
        return {"id": name, **findings.model_dump()}


def store_findings(atlas: Atlas, model: FoldingModel, progress: Progress) -> None:
    """Shards that are done are passed over, and the findings of earlier heads or dictionaries are removed."""
    store = atlas.findings
    missing = {shard: names for shard, names in atlas.proteins.by_shard().items() if not store.file(shard).exists()}
    task = progress.add_task("Calling the proteins' sites", total=sum(map(len, missing.values())))
    finder = _Finder(atlas, Analyzer(atlas).encoder_with(model))
    for shard, names in missing.items():
        rows = []
        for name in names:
            rows.append(finder.row(name))
            progress.advance(task)
        layout.write_findings(store.file(shard), pa.Table.from_pylist(rows, layout.FINDING_SCHEMA))
    for folder in set(store.folder.parent.iterdir()) - {store.folder}:
        shutil.rmtree(folder)
