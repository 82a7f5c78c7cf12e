"""A tantivy index of a corpus."""

from collections import Counter
from functools import cached_property

import numpy as np
import tantivy

from netharvest.errors import require
from netharvest.harvest.corpus import CorpusSource, read_corpus
from netharvest.harvest.search import Document, Query, Reply
from netharvest.harvest.words import ANALYZER, composed, split_words
from netharvest.seeds import derive_seed

_STEMMER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(tantivy.Filter.lowercase())
    .filter(tantivy.Filter.stopword("english"))
    .filter(tantivy.Filter.stemmer("english"))
    .build()
)


class CorpusIndex:
    """A corpus indexed in memory. The seed sets the `fixed` ranking, and breaks BM25's ties."""

    def __init__(self, corpus: CorpusSource, seed: int = 0) -> None:
        table = read_corpus(corpus).sort_values(["text", "id"])
        table = table.iloc[
            np.random.default_rng(derive_seed(seed, "order")).permutation(len(table))
        ]
        self._documents = [Document(*row) for row in zip(table["id"], table["text"], strict=True)]
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("text", tokenizer_name="words")
        builder.add_unsigned_field("place", fast=True)
        self._schema = builder.build()

    def search(self, query: Query, limit: int, ranking: str, stemmed: bool = False) -> Reply:
        """`stemmed` searches English stems, and passes over stop words."""
        # Built from terms, never parsed, so that no character of an entity acts as an operator.
        entity = self._phrase(query.entity, stemmed)
        require(entity, f"'{query.entity}' holds no word to search for")
        clauses = [(tantivy.Occur.Must, entity)]
        for term, times in Counter(query.terms).items():
            if phrase := self._phrase(term, stemmed):
                # The score that so many equal clauses would add up to, in less time.
                clauses.append((tantivy.Occur.Must, tantivy.Query.boost_query(phrase, times)))
        for word in query.excluded:
            if phrase := self._phrase(word, stemmed):
                clauses.append((tantivy.Occur.MustNot, phrase))
        searcher = self._stems if stemmed else self._words
        found = searcher.search(
            tantivy.Query.boolean_query(clauses),  # type: ignore[arg-type]
            min(limit, len(self._documents)),
            order_by_field="place" if ranking == "fixed" else None,
            order=tantivy.Order.Asc,
        )
        places = searcher.fast_field_values("place", [address for _, address in found.hits])
        return Reply([self._documents[place] for place in places], found.count, True)  # type: ignore

    @cached_property
    def _words(self) -> tantivy.Searcher:
        return self._searcher(ANALYZER)

    @cached_property
    def _stems(self) -> tantivy.Searcher:
        return self._searcher(_STEMMER)

    def _searcher(self, analyzer: tantivy.TextAnalyzer) -> tantivy.Searcher:
        index = tantivy.Index(self._schema)
        index.register_tokenizer("words", analyzer)
        # One thread and ample memory give one segment, in which equal scores keep our order.
        writer = index.writer(heap_size=3_000_000_000, num_threads=1)
        for place, document in enumerate(self._documents):
            entry = tantivy.Document()
            entry.add_text("text", composed(document.text))
            entry.add_unsigned("place", place)
            writer.add_document(entry)
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        return index.searcher()

    def _phrase(self, text: str, stemmed: bool) -> tantivy.Query | None:
        words = list(enumerate(split_words(text)))
        if stemmed:
            words = [(place, stem) for place, word in words for stem in _STEMMER.analyze(word)]
        if len(words) > 1:
            return tantivy.Query.phrase_query(self._schema, "text", list(words))
        return tantivy.Query.term_query(self._schema, "text", words[0][1]) if words else None
