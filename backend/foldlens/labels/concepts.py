"""Group one track's labels into concepts, by TF-IDF and k-means."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

from foldlens.atlas import layout
from foldlens.results.labels import UNEXPLAINED

_CONCEPTS = {"single": 28, "pair": 18, "lm": 28}
_FILLER = (
    "a an the of in on at to from or and with for by is are that this its between among more other just "
    "residue residues pair pairs feature apart sequence first second pointing heading running way ways"
)
_NAMING_TERMS = 3


def find_concepts(track: str, labels: Mapping[str, str]) -> dict[str, str]:
    """Each feature's concept, named by the terms that weigh most in it. An unexplained feature has none."""
    labels = {feature: label for feature, label in labels.items() if label != UNEXPLAINED}
    vectoriser = TfidfVectorizer(stop_words=_FILLER.split(), token_pattern=r"[^\W\d][\w-]+", binary=True)
    if not any(map(vectoriser.build_analyzer(), labels.values())):
        return {}
    vectors = vectoriser.fit_transform(labels.values())
    distinct = len({tuple(sorted(row.indices)) for row in vectors})
    found = KMeans(min(_CONCEPTS[track], distinct), n_init=4, random_state=0).fit(vectors)
    words, names, taken = vectoriser.get_feature_names_out(), [], Counter[str]()
    for centre in found.cluster_centers_:
        heaviest = [
            word for word in (-centre).argsort(kind="stable")[:_NAMING_TERMS] if centre[word] > centre.max() / 3
        ]
        name = ", ".join(words[heaviest]) or "other"
        taken[name] += 1
        names.append(name if taken[name] == 1 else f"{name} ({taken[name]})")
    return {feature: names[cluster] for feature, cluster in zip(labels, found.labels_, strict=True)}


def write_concepts(atlas: Path, label_set: int, labels: Mapping[str, str]) -> None:
    rows = []
    for track in _CONCEPTS:
        own = {feature: labels[feature] for feature in sorted(labels) if feature.startswith(track)}
        rows += [{"id": feature, "concept": concept} for feature, concept in find_concepts(track, own).items()]
    layout.write_table(layout.concept_set(atlas, label_set), pa.Table.from_pylist(rows, layout.CONCEPT_SCHEMA))
