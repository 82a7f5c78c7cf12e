"""Words: how text is split into them, and the external list that strategies draw on."""

from functools import cache
from itertools import islice

import numpy as np
import tantivy

LIST_LENGTH = 30_000
# Words come in bursts, so fewer documents hold one than independent draws would give.
BURSTINESS = 0.6

ANALYZER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(tantivy.Filter.lowercase())
    .build()
)


def split_words(text: str) -> list[str]:
    return ANALYZER.analyze(text)


@cache
def word_list() -> tuple[list[str], np.ndarray]:
    """wordfreq's commonest English words, most frequent first, and their token frequencies.

    Entries that an index would not hold as one word, such as "don't" and number patterns, are
    left out.
    """
    from wordfreq import cB_to_freq, get_frequency_list

    entries = (
        (word, cB_to_freq(-centibels))
        for centibels, words in enumerate(get_frequency_list("en"))
        for word in words
        if word.isalpha()
    )
    words, frequencies = zip(*islice(entries, LIST_LENGTH), strict=True)
    return list(words), np.array(frequencies)


def document_share(frequencies: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The expected share of documents, of these lengths, that hold a word of each frequency."""
    return -np.expm1(-BURSTINESS * np.outer(frequencies, lengths)).mean(axis=1)
