"""Words: how text is split into them, and the external list that strategies draw on."""

import unicodedata
from collections import Counter
from functools import cache, lru_cache
from itertools import islice

import numpy as np
import tantivy

from netharvest.errors import require_choice

LIST_LENGTH = 30_000
# Words come in bursts, so fewer documents hold one than independent draws would give.
BURSTINESS = 0.6

ANALYZER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(tantivy.Filter.lowercase())
    .build()
)


def composed(text: str) -> str:
    """An accent may be saved as part of its letter or after it. Both are to match."""
    return unicodedata.normalize("NFC", text)


def split_words(text: str) -> list[str]:
    return ANALYZER.analyze(composed(text))


# A study harvests the same few thousand documents many times over.
@lru_cache(maxsize=2048)
def count_words(text: str) -> tuple[tuple[str, ...], np.ndarray]:
    """The distinct words of a text, and how often each occurs."""
    counts = Counter(split_words(text))
    return tuple(counts), np.fromiter(counts.values(), np.float32, len(counts))


def require_language(language: str) -> None:
    from wordfreq import available_languages

    require_choice("language", language, sorted(available_languages()))


@cache
def word_list(language: str = "en") -> tuple[list[str], np.ndarray]:
    """wordfreq's commonest words, most frequent first, and their token frequencies.

    Entries that an index would not hold as one word, such as "don't" and number patterns, are
    left out.
    """
    from wordfreq import cB_to_freq, get_frequency_list

    require_language(language)
    entries = (
        (word, cB_to_freq(-centibels))
        for centibels, words in enumerate(get_frequency_list(language))
        for word in words
        if word.isalpha()
    )
    words, frequencies = zip(*islice(entries, LIST_LENGTH), strict=True)
    return list(words), np.array(frequencies)


@cache
def word_frequencies(language: str) -> dict[str, float]:
    words, frequencies = word_list(language)
    return dict(zip(words, frequencies.tolist(), strict=True))


def document_share(frequencies: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The expected share of documents, of these lengths, that hold a word of each frequency."""
    return -np.expm1(-BURSTINESS * np.outer(frequencies, lengths)).mean(axis=1)


def typical(lengths: np.ndarray, most: int) -> np.ndarray:
    """At most `most` evenly spaced quantiles, to stand in for all the lengths."""
    kept = min(len(lengths), most)
    return np.sort(lengths)[((np.arange(kept) + 0.5) * len(lengths) / kept).astype(int)]
