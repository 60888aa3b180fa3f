"""Variants of one protein: each is scored by the language model, refolded, and compared with the wild type."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from foldlens.dictionaries.encoder import Encoder
from foldlens.features.store import FeatureStore
from foldlens.models.sequence_model import SequenceModel
from foldlens.mutations.comparison import compare
from foldlens.mutations.landscapes import log_likelihood_ratio
from foldlens.mutations.records import Variant, Variants
from foldlens.proteins.sequences import Protein
from foldlens.proteins.variants import Substitution, mutate


def compare_variants(
    encoder: Encoder,
    features: FeatureStore,
    scorer: SequenceModel,
    protein: Protein,
    variants: Sequence[list[Substitution]],
    on_progress: Callable[[float], None],
) -> Variants:
    wild = encoder.encode(protein)
    found = []
    for changes in variants:
        ratio = log_likelihood_ratio(scorer, protein.sequence, changes)
        mutant = encoder.encode(replace(protein, sequence=mutate(protein.sequence, changes)))
        change = compare(encoder, features, wild, mutant)
        found.append(Variant(**dict(change), variant=":".join(map(str, changes)), scorer=scorer.info, llr=ratio))
        on_progress(len(found) / len(variants))
    return Variants(variants=sorted(found, key=lambda variant: variant.llr))
