"""Variants of one protein: each is scored by the language model, refolded, and compared with the wild type."""

from collections.abc import Callable, Sequence

from foldlens.dictionaries.encoder import Encoder
from foldlens.features.store import FeatureStore
from foldlens.models.sequence_model import SequenceModel
from foldlens.mutations.comparison import compare
from foldlens.mutations.landscapes import local_likelihood_ratio, log_likelihood_ratio
from foldlens.mutations.notation import SequenceVariant
from foldlens.mutations.records import Variant, Variants
from foldlens.proteins.sequences import Protein


def compare_variants(
    encoder: Encoder,
    features: FeatureStore,
    scorer: SequenceModel,
    protein: Protein,
    variants: Sequence[SequenceVariant],
    on_progress: Callable[[float], None],
) -> Variants:
    wild = encoder.encode(protein)
    found = []
    for variant in variants:
        if variant.substitutions:
            ratio = log_likelihood_ratio(scorer, protein.sequence, variant.substitutions)
        else:
            ratio = local_likelihood_ratio(scorer, protein.sequence, variant.protein.sequence, variant.aligned)
        change = compare(encoder, features, wild, encoder.encode(variant.protein), aligned=variant.aligned)
        pairs = [] if variant.substitutions else variant.aligned.pairs
        found.append(Variant(**dict(change), variant=variant.name, pairs=pairs, scorer=scorer.info, llr=ratio))
        on_progress(len(found) / len(variants))
    return Variants(variants=sorted(found, key=lambda variant: variant.llr))
