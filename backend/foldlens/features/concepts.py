"""Group one track's labels into concepts, by TF-IDF and k-means."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

from foldlens.features.label_records import UNEXPLAINED
from foldlens.storage import layout

_CONCEPTS_PER_TRACK = {"single": 28, "pair": 18, "lm": 28}
_STOP_WORDS = (
    "a an the of in on at to from or and with for by is are that this its between among more other just "
    "residue residues pair pairs feature apart sequence first second pointing where side chain chains backbone angles"
)
# Phrases whose sense is in their numbers, or in no one word.
_PHRASES = {
    r"over \d+ å|(1[5-9]|[2-9]\d) to \d+ å": "distant",
    r"within \d+ å|\d+ to (\d|1[0-2]) å": "close",
    r"\d+ to \d+ å": "mid-distance",
    r"\b\d\d+( to \d+| or more)? (apart|forward|back) in sequence": "far-in-sequence",
    r"\b(\d to )?\d (apart|forward|back) in sequence": "near-in-sequence",
    r"\d+( to \d+| or more)? (apart|forward|back) in sequence": "separated",
    r"(carbonyls? )?(pointing|heading|running) (toward|away|the same way|opposite ways)": "oriented",
    r"under \d+ residues": "short-chain",
    r"no long-range contact": "no-tertiary-contact",
    r"outside helices": "non-helical",
    r"positive φ": "positive-φ",
    r"\bstrands\b": "strand",
    r"\bhelical backbone|\bhelices": "helix",
}
_NAMING_TERMS = 3


def _replace_phrases(label: str) -> str:
    label = label.lower()
    for phrase, term in _PHRASES.items():
        label = re.sub(phrase, term, label)
    return label


def find_concepts(track: str, labels: Mapping[str, str]) -> dict[str, str]:
    """Each feature's concept, named by the terms that weigh most in it. An unexplained feature has none."""
    labels = {feature: _replace_phrases(label) for feature, label in labels.items() if label != UNEXPLAINED}
    vectoriser = TfidfVectorizer(stop_words=_STOP_WORDS.split(), token_pattern=r"[^\W\d][\w-]+", binary=True)
    if not any(map(vectoriser.build_analyzer(), labels.values())):
        return {}

    wordings = sorted(set(labels.values()))
    vectors = vectoriser.fit_transform(wordings)
    distinct = len({tuple(sorted(row.indices)) for row in vectors})
    kmeans = KMeans(min(_CONCEPTS_PER_TRACK[track], distinct), n_init=4, random_state=0).fit(vectors)

    words = vectoriser.get_feature_names_out()
    names = []
    times_used = Counter[str]()
    for cluster, centre in enumerate(kmeans.cluster_centers_):
        # Some clusters are just leftovers, so a term names a cluster only if half of its labels have it.
        common = (vectors[kmeans.labels_ == cluster] > 0).toarray().mean(0) >= 0.5
        heaviest = [word for word in (-centre).argsort(kind="stable")[:_NAMING_TERMS] if common[word]]
        name = ", ".join(words[heaviest]) or "other"
        times_used[name] += 1
        names.append(name if times_used[name] == 1 else f"{name} ({times_used[name]})")

    clusters = dict(zip(wordings, kmeans.labels_, strict=True))
    return {feature: names[clusters[label]] for feature, label in labels.items()}


def write_concepts(atlas: Path, label_set: int, labels: Mapping[str, str]) -> None:
    rows = []
    for track in _CONCEPTS_PER_TRACK:
        track_labels = {feature: labels[feature] for feature in sorted(labels) if feature.startswith(track)}
        rows += [{"id": feature, "concept": concept} for feature, concept in find_concepts(track, track_labels).items()]
    layout.write_table(layout.concept_set(atlas, label_set), pa.Table.from_pylist(rows, layout.CONCEPT_SCHEMA))
