"""A search API as an engine. Every page is saved before it is used, and is never fetched again."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from netharvest.errors import InputError
from netharvest.harvest.live.api import SearchApi
from netharvest.harvest.search import Document, Query, Reply
from netharvest.web.journal import Journal
from netharvest.web.patience import Pacer

# So many in a row are not about the queries. Some services answer a lapsed token in the same way.
MOST_REFUSALS = 8
_USUAL_WORD = "x" * 7


class LiveEngine:
    def __init__(
        self, api: SearchApi, journal: Journal, entity: str, cap: int, budget: int
    ) -> None:
        self._api, self._journal, self._entity, self._budget = api, journal, entity, budget
        self._pacer, self.cap = Pacer(api.service.interval, journal), cap
        self._saved: dict[Query, list[dict[str, Any]]] = {}
        self._spent = self._refusals = 0
        for page in journal.replies():
            query = Query(entity, tuple(page["terms"]), tuple(page["excluded"]))
            self._saved.setdefault(query, []).append(page)
            self._spent += 1

    @property
    def operators(self) -> int | None:
        syntax = self._api.config.syntax
        if syntax.max_length is None:
            return syntax.max_operators
        spare = syntax.max_length - len(syntax.write(Query(self._entity)))
        each = max(len(syntax.term), len(syntax.exclude or "")) - 1 + len(_USUAL_WORD)
        return max(min(spare // each, syntax.max_operators or spare), 1)

    def accepts(self, query: Query) -> bool:
        return self._api.config.syntax.allows(query)

    def paid_for(self) -> list[Query]:
        return list(self._saved)

    def pages(self, query: Query) -> Iterator[Reply]:
        saved, cursor, returned = self._saved.pop(query, []), None, 0
        while saved or self._spent < self._budget:
            page = saved.pop(0) if saved else self._fetch(query, cursor, returned)
            if returned and "refused" in page:
                self.cap = returned  # The engine's window ends here, so do not ask past it again.
            documents = [Document(*each) for each in page["documents"][: self.cap - returned]]
            cursor, returned = page["next"], returned + len(documents)
            last = cursor is None or returned >= self.cap or not documents
            facts = {key: page[key] for key in ("count", "exact", "partial") if key in page}
            yield Reply(documents, **facts, refused="refused" in page, last=last)
            if last:
                return

    def _fetch(self, query: Query, cursor: Any, returned: int) -> dict[str, Any]:
        paging = self._api.config.paging
        # Numbered pages must all be of one size.
        size = self.cap - (returned if paging and paging.style == "offset" else 0)
        size = min(size, paging.size) if paging else size
        page = self._pacer.persist(partial(self._api.ask, query, size, cursor, self._pacer))
        self._refusals = self._refusals + 1 if "refused" in page else 0
        if self._refusals == MOST_REFUSALS:
            self._journal.retract(MOST_REFUSALS - 1)
            raise InputError(f"the engine refused {MOST_REFUSALS} in a row: {page['refused']}")
        self._journal.append({"terms": query.terms, "excluded": query.excluded, **page})
        self._spent += 1
        return page
