"""The documents collected so far, and the words in them."""

from collections import defaultdict
from itertools import count, islice

import numpy as np
from scipy.sparse import csr_array

from netharvest.harvest.search import Document
from netharvest.harvest.words import count_words, split_words, word_frequencies

# Longer strings are seldom words, and some engines do not index them.
_WORD_LENGTHS = range(2, 25)
_UNLISTED_FREQUENCY = 3e-7


class Holdings:
    """Documents are numbered as they arrive."""

    def __init__(self) -> None:
        self.documents: list[Document] = []
        self.numbers: dict[str, int] = {}
        self.captures = np.zeros(0, np.int64)
        """How many queries have returned each."""

    def __len__(self) -> int:
        return len(self.documents)

    def add(self, documents: list[Document]) -> np.ndarray:
        """The numbers of one reply's documents, in its order and each once."""
        numbers, held = self.numbers, self.documents
        for document in documents:
            if document.id not in numbers:
                numbers[document.id] = len(held)
                held.append(document)
        rows = np.array(list(dict.fromkeys([numbers[each.id] for each in documents])), np.int64)
        self.captures = np.concatenate(
            [self.captures, np.zeros(len(held) - len(self.captures), np.int64)]
        )
        self.captures[rows] += 1
        return rows


class WordTable:
    """Which held document has which word. Words are numbered as they arrive."""

    def __init__(self, entity: str, language: str) -> None:
        self._own, self._listed = dict.fromkeys(split_words(entity)), word_frequencies(language)
        self.numbers: dict[str, int] = defaultdict(count().__next__)
        self.words: list[str] = []
        self.usable = np.zeros(0, bool)
        """Whether a word may go into a query."""
        self.listed = np.zeros(0)
        """Each word's frequency in the external list."""
        self.holders = np.zeros(0)
        self.lengths = np.zeros(0, np.float32)
        self.mentions = np.zeros(0, np.float32)
        """How often each document has the entity, at most."""
        self.counts = self.presence = csr_array((0, 0), dtype=np.float32)
        self._columns, self._times = np.zeros(0, np.int32), np.zeros(0, np.float32)
        self._ones = self._times

    def extend(self, documents: list[Document]) -> None:
        if not documents:
            return
        counted, number = [count_words(each.text) for each in documents], self.numbers.__getitem__
        known, first = len(self.words), len(self.lengths)
        columns = np.fromiter(
            map(number, [word for words, _ in counted for word in words]), np.int32
        )
        times = np.concatenate([times for _, times in counted])
        ends = np.cumsum([0, *(len(words) for words, _ in counted)])
        self._add_words(list(islice(reversed(self.numbers), len(self.numbers) - known)))
        width = len(self.words)
        self.holders += np.bincount(columns, minlength=width)
        lengths = np.diff(np.concatenate([[0], times.cumsum(dtype=float)])[ends])
        self.lengths = np.concatenate([self.lengths, np.maximum(lengths, 1)], dtype=np.float32)

        start, end = self.counts.nnz, self.counts.nnz + len(columns)
        if end > len(self._columns):
            # Not more than twice what is used, or SciPy would copy the views below.
            self._columns = np.resize(self._columns, end * 3 // 2)
            self._times = np.resize(self._times, end * 3 // 2)
            self._ones = np.ones(end * 3 // 2, np.float32)
        self._columns[start:end], self._times[start:end] = columns, times
        offsets = np.concatenate([self.counts.indptr, start + ends[1:]], dtype=np.int32)
        shape = (len(self.lengths), width)
        self.counts = csr_array((self._times[:end], self._columns[:end], offsets), shape)
        self.presence = csr_array((self._ones[:end], self._columns[:end], offsets), shape)
        rows = np.arange(first, len(self.lengths))
        mentions = np.min([self.times(rows, word) for word in self._own], axis=0)
        self.mentions = np.concatenate([self.mentions, mentions], dtype=np.float32)

    def entries(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each word of these documents: the place in `rows`, the word, and how often."""
        # By hand, since SciPy spends longer on checking its arguments than this takes.
        starts = self.counts.indptr[rows]
        sizes = self.counts.indptr[rows + 1] - starts
        owners = np.repeat(np.arange(len(rows)), sizes)
        entries = np.arange(len(owners)) + np.repeat(starts - sizes.cumsum() + sizes, sizes)
        return owners, self._columns[entries], self._times[entries]

    def times(self, rows: np.ndarray, word: str) -> np.ndarray:
        """How often each of these documents has the word."""
        owners, words, times = self.entries(rows)
        found = words == self.numbers.get(word, -1)
        return np.bincount(owners[found], times[found], len(rows))

    def discard(self, words: tuple[str, ...]) -> None:
        self.usable[[self.numbers[word] for word in words if word in self.numbers]] = False

    def _add_words(self, newest_first: list[str]) -> None:
        words = newest_first[::-1]
        self.words += words
        usable = [
            word.isalpha() and len(word) in _WORD_LENGTHS and word not in self._own
            for word in words
        ]
        listed = [self._listed.get(word, _UNLISTED_FREQUENCY) for word in words]
        self.usable = np.concatenate([self.usable, np.array(usable, bool)])
        self.listed = np.concatenate([self.listed, listed])
        self.holders = np.concatenate([self.holders, np.zeros(len(words))])
