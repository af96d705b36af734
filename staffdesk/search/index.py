"""A BM25 index that grows one document at a time."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# An occurrence is one integer: 40 bits of its term's hash, then its document's number. Sorted,
# they are an inverted index that takes 8 bytes a word and no Python object.
_DOCUMENT = (1 << 24) - 1
_FRESH_OCCURRENCES = 4096


@dataclass(frozen=True)
class Matches:
    """Three parallel arrays, with an entry for each query term and document that holds it."""

    term: NDArray[np.int64]
    document: NDArray[np.int64]
    count: NDArray[np.int64]


class Index:
    """Documents are numbered from 0 as they are added. Use it from one thread at a time."""

    def __init__(self, k1: float = 1.2, b: float = 0.75) -> None:
        self._k1, self._b = k1, b
        self._lengths = array("q")
        self._unsorted = array("q")
        self._unsorted_from = 0
        # New occurrences wait in a short run, so that adding one does not move all the others.
        self._settled = self._fresh = np.empty(0, np.int64)

    def __len__(self) -> int:
        return len(self._lengths)

    @property
    def nbytes(self) -> int:
        return 8 * (len(self._settled) + len(self._fresh) + len(self._unsorted) + len(self))

    def add(self, terms: Sequence[str]) -> int:
        """Index a document, and return its number."""
        self._unsorted.extend(map(hash, terms))
        self._lengths.append(len(terms))
        return len(self) - 1

    def scores(self, terms: Iterable[str] | Mapping[str, float]) -> NDArray[np.float64]:
        """Each document's BM25 score; 0 where no term matches. A mapping weighs the terms."""
        weights = terms if isinstance(terms, Mapping) else dict.fromkeys(terms, 1.0)
        found = self.matches(list(weights))
        worth = self.rarity(np.bincount(found.term, minlength=len(weights)))
        worth *= list(weights.values())
        gains = worth[found.term] * self.strength(found)
        return np.bincount(found.document, gains, len(self)).astype(np.float64, copy=False)

    def rarity(self, documents: NDArray[np.int64]) -> NDArray[np.float64]:
        """The inverse document frequency of terms that occur in so many documents."""
        return np.log((len(self) + 1) / (documents + 0.5))

    def strength(self, found: Matches) -> NDArray[np.float64]:
        """How much each match is about its term: 1 for one mention in an average document."""
        mean = max(len(self._settled) + len(self._fresh), 1) / max(len(self), 1)
        lengths = np.frombuffer(self._lengths, np.int64)[found.document]
        damping = self._k1 * (1 - self._b) + lengths * (self._k1 * self._b / mean)
        return found.count * (self._k1 + 1) / (found.count + damping)

    def matches(self, terms: Sequence[str]) -> Matches:
        """Where the terms occur. `Matches.term` is a position in `terms`."""
        if self._unsorted:
            self._file(self._added())
        keys = np.fromiter(map(hash, terms), np.int64, len(terms)) & ~_DOCUMENT
        spans = [
            (run, run.searchsorted(keys).tolist(), run.searchsorted(keys | _DOCUMENT).tolist())
            for run in (self._settled, self._fresh)
        ]
        parts = [run[start[i] : end[i]] for i in range(len(keys)) for run, start, end in spans]
        occurrences = np.concatenate(parts) if parts else keys
        term = (np.arange(len(parts)) // 2).repeat([len(part) for part in parts])
        changes = np.ones(len(occurrences) + 1, np.bool_)
        changes[1:-1] = occurrences[1:] != occurrences[:-1]
        edges = changes.nonzero()[0]
        firsts = edges[:-1]
        return Matches(term[firsts], occurrences[firsts] & _DOCUMENT, edges[1:] - firsts)

    def novelty(self, horizons: Sequence[int]) -> list[NDArray[np.int64]]:
        """For the documents added since the last search or call, an array for each horizon: how
        many of their distinct terms occur in none of that many documents before them."""
        start, added = self._unsorted_from, self._added()
        previous = np.concatenate((added[:1] - _DOCUMENT, added[:-1]))
        for run in (self._settled, self._fresh):
            if len(run):
                before = run[run.searchsorted(added) - 1]
                np.maximum(previous, before, out=previous, where=before < added)
        self._file(added)
        gaps, documents = (added - previous).view(np.uint64), (added & _DOCUMENT) - start
        return [np.bincount(documents[gaps > h], minlength=len(self) - start) for h in horizons]

    def _added(self) -> NDArray[np.int64]:
        added = np.frombuffer(self._unsorted, np.int64) & ~_DOCUMENT
        start = self._unsorted_from
        added |= np.arange(start, len(self)).repeat(self._lengths[start:])
        added.sort()
        return added

    def _file(self, added: NDArray[np.int64]) -> None:
        fresh = _merged(self._fresh, added)
        if len(fresh) > _FRESH_OCCURRENCES:
            self._settled, fresh = _merged(self._settled, fresh), np.empty(0, np.int64)
        self._fresh, self._unsorted, self._unsorted_from = fresh, array("q"), len(self)


def _merged(first: NDArray[np.int64], second: NDArray[np.int64]) -> NDArray[np.int64]:
    both = np.concatenate((first, second))
    both.sort(kind="stable")  # linear on two sorted runs
    return both
