"""The search index of an atlas's features, kept up with people's edits of their labels."""

import re
import threading
from collections.abc import Mapping, Sequence

from foldlens.features.search_index import Document, Matches, SearchIndex

# What a label says that its sites are not: "outside helices", "no long-range contact", "helix-breaking".
_DENIED = re.compile(r"\b(outside|without|no|not in|non)[ -][^,]+|\b\w+-(breaking)", re.IGNORECASE)


def _with_label(own: Document, label: str) -> Document:
    """What the label denies counts only as context, so that "helix" does not lead to residues outside helices."""
    return Document(_DENIED.sub(r"\1\2", label), own.symbols, f"{label} {own.context}")


class LabelIndex:
    def __init__(self, documents: Sequence[Document]) -> None:
        """In order of place, each with the atlas's own label as its name, and the feature's id as its symbol."""
        self._documents = documents
        self._index = SearchIndex((_with_label(own, own.name) for own in documents), len(documents))
        self._edits: Mapping[int, str] = {}
        self._lock = threading.Lock()

    def _edited(self, place: int, edits: Mapping[int, str]) -> Document:
        own = self._documents[place]
        return _with_label(own, edits.get(place, own.name))

    def search(self, query: str, edits: Mapping[int, str]) -> Matches:
        """`edits` has every edited label, by place."""
        with self._lock:
            for place in {place for place, _ in edits.items() ^ self._edits.items()}:
                self._index.replace(place, self._edited(place, self._edits), self._edited(place, edits))
            self._edits = edits
            return self._index.search(query)
