"""A ranked search of names by whole words and their starts, on SQLite's FTS5 in memory.

1. Every word of a query must match. A few neighbours may match together: as one word ("H Ras"), or as a synonym.
2. Each word earns points for the best way in which it matches, and a name that holds the query as typed earns more.
3. Among equals, a short name says more about the query than a long one.
"""

import re
import sqlite3
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from foldlens.features.search_words import SIGNS, Word, american, indexed_words, standard, words
from foldlens.features.synonyms import SYNONYMS

# The points of each way to match, by the field that it is in.
_WHOLE_WORD = {"symbols": 12, "name": 8, "context": 5}
_SYNONYM = {"name": 8, "context": 4}
_START_OF_WORD = {"symbols": 3, "name": 3, "context": 2}
_END_OF_WORD = {"name": 1}
_PHRASE_POINTS = 2
_WHOLE_NAME_POINTS = 1
_NO_MATCH = -1

_MOST_NEIGHBOURS = 4
_SHORTEST_ENDING = 5  # "Kinase" is the end of "pyrophosphokinase", but "rase" says nothing of an isomerase.
_NEGATION = re.compile(r"anti|non|un")


class Document(NamedTuple):
    name: str
    symbols: str
    """Short names that people type exactly, such as a gene's."""
    context: str
    """Whatever else it may be found by."""


class Matches(NamedTuple):
    rows: np.ndarray
    """In increasing order."""
    points: np.ndarray
    lengths: np.ndarray
    """How many words each one's name has, or 0 where the query is not about the name."""


def _any_of(phrases: Iterable[str], suffix: str = "") -> str:
    """In FTS5's syntax. No word holds a quote, so none can be read as an operator."""
    return " OR ".join(f'"{phrase}"{suffix}' for phrase in sorted(set(phrases)))


class SearchIndex:
    """Documents are known by their rows, from 0. Safe to use from several threads."""

    def __init__(self, documents: Iterable[Document], count: int) -> None:
        self._lock = threading.Lock()
        self._lengths = np.zeros(count, np.int32)
        self._name_words: set[str] = set()
        self._connection = sqlite3.connect(":memory:", check_same_thread=False)
        self._connection.execute(
            f"""CREATE VIRTUAL TABLE documents USING fts5(
                name, symbols, context, content='', columnsize=0, prefix=1, tokenize="ascii tokenchars '.{SIGNS}'"
            )"""
        )
        self._insert(enumerate(documents))

    def _insert(self, documents: Iterable[tuple[int, Document]]) -> None:
        def values() -> Iterator[tuple[object, ...]]:
            for row, document in documents:
                name, symbols, context = map(indexed_words, document)
                self._lengths[row] = name.length
                self._name_words.update(name.text.split())
                yield row, name.text, symbols.text, context.text

        with self._connection:
            statement = "INSERT INTO documents(rowid, name, symbols, context) VALUES (?, ?, ?, ?)"
            self._connection.executemany(statement, values())

    def replace(self, row: int, old: Document, new: Document) -> None:
        """The index keeps no text, so it must be told what the row held."""
        statement = "INSERT INTO documents(documents, rowid, name, symbols, context) VALUES ('delete', ?, ?, ?, ?)"
        with self._lock:
            self._connection.execute(statement, [row, *(indexed_words(field).text for field in old)])
            self._insert([(row, new)])

    def _rows(self, field: str, expression: str) -> np.ndarray:
        # As one string, which is several times faster than a tuple for each row.
        query = "SELECT group_concat(rowid) FROM documents(?)"
        (rows,) = self._connection.execute(query, [f"{field}: ({expression})"]).fetchone()
        return np.fromstring(rows or "", np.int32, sep=",")

    def _compounds(self, ending: str) -> list[str]:
        """The longer words that end in this one, except its opposites."""
        if len(ending) < _SHORTEST_ENDING:
            return []
        ending_so = (word for word in self._name_words if word.endswith(ending))
        return [word for word in ending_so if word != ending and not _NEGATION.fullmatch(word.removesuffix(ending))]

    def _ways_to_match(self, neighbours: Sequence[Word]) -> Iterator[tuple[dict[str, int], str]]:
        joined = "".join(word.text for word in neighbours)
        yield _WHOLE_WORD, _any_of([standard(joined)])
        if synonyms := SYNONYMS.get(" ".join(standard(word.text) for word in neighbours)):
            yield _SYNONYM, _any_of(synonyms)
        if not neighbours[-1].finished:
            yield _START_OF_WORD, _any_of([joined, american(joined)], "*")
        if len(neighbours) == 1 and (compounds := self._compounds(standard(joined))):
            yield _END_OF_WORD, _any_of(compounds)

    def _points(self, typed: Sequence[Word]) -> np.ndarray:
        """By row: the most points of any way to divide the words into groups of neighbours that all match."""
        rows_of = cache(self._rows)
        # The points for the words so far, and for the few shorter beginnings that a group could follow.
        earlier = deque([np.zeros(len(self._lengths), np.int32)], _MOST_NEIGHBOURS)
        for end in range(1, len(typed) + 1):
            best = np.full(len(self._lengths), _NO_MATCH, np.int32)
            for size, before in enumerate(reversed(earlier), 1):
                if (before == _NO_MATCH).all():
                    continue
                for by_field, expression in self._ways_to_match(typed[end - size : end]):
                    for field, points in by_field.items():
                        rows = rows_of(field, expression)
                        rows = rows[before[rows] != _NO_MATCH]
                        best[rows] = np.maximum(best[rows], before[rows] + size * points)
            earlier.append(best)
        return earlier[-1]

    def search(self, query: str) -> Matches:
        """A query without a word matches nothing."""
        typed = words(query)
        if not typed:
            return Matches(*np.zeros((3, 0), np.int32))
        whole = [standard(word.text) for word in typed]
        with self._lock:
            points = self._points(typed)
            with_phrase = self._rows("name", _any_of([" ".join(whole)]))
            named = self._rows("name", _any_of(whole, "*"))
        rows = np.flatnonzero(points != _NO_MATCH)
        points[with_phrase] += _PHRASE_POINTS + _WHOLE_NAME_POINTS * (self._lengths[with_phrase] == len(typed))
        return Matches(rows, points[rows], self._lengths[rows] * np.isin(rows, named))
