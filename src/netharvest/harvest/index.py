"""A tantivy index of a corpus, and the capped search engine in front of it."""

from dataclasses import dataclass

import numpy as np
import tantivy

from netharvest.errors import require, require_choice
from netharvest.harvest.corpus import CorpusSource, read_corpus
from netharvest.harvest.search import RANKINGS, Document, Query, Reply
from netharvest.harvest.words import ANALYZER, split_words
from netharvest.seeds import derive_seed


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
        index = tantivy.Index(self._schema)
        index.register_tokenizer("words", ANALYZER)
        # One thread and ample memory give one segment, in which equal scores keep our order.
        writer = index.writer(heap_size=3_000_000_000, num_threads=1)
        for place, document in enumerate(self._documents):
            entry = tantivy.Document()
            entry.add_text("text", document.text)
            entry.add_unsigned("place", place)
            writer.add_document(entry)
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        self._searcher = index.searcher()

    def search(self, query: Query, limit: int, ranking: str) -> Reply:
        # Built from terms, never parsed, so that no character of an entity acts as an operator.
        phrases = [self._phrase(text) for text in (query.entity, *query.terms)]
        found = self._searcher.search(
            tantivy.Query.boolean_query([(tantivy.Occur.Must, phrase) for phrase in phrases]),
            min(limit, len(self._documents)),
            order_by_field="place" if ranking == "fixed" else None,
            order=tantivy.Order.Asc,
        )
        places = self._searcher.fast_field_values("place", [address for _, address in found.hits])
        return Reply([self._documents[place] for place in places], found.count)  # type: ignore

    def _phrase(self, text: str) -> tantivy.Query:
        words = split_words(text)
        require(words, f"'{text}' holds no word to search for")
        if len(words) == 1:
            return tantivy.Query.term_query(self._schema, "text", words[0])
        return tantivy.Query.phrase_query(self._schema, "text", list(words))


@dataclass(frozen=True)
class CappedEngine:
    """All that a strategy may use of an index: at most `cap` documents a query, and a count."""

    index: CorpusIndex
    cap: int
    ranking: str

    def __post_init__(self) -> None:
        require(self.cap >= 1, "the cap must be at least 1")
        require_choice("ranking", self.ranking, RANKINGS)

    def search(self, query: Query) -> Reply:
        return self.index.search(query, self.cap, self.ranking)
