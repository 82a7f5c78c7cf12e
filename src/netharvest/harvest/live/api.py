"""One page of results from a JSON search API, in the form in which it is saved."""

import json
from typing import Any
from urllib.parse import quote

from lxml import html

from netharvest.errors import InputError, require
from netharvest.harvest.live.config import SearchConfig
from netharvest.harvest.search import Query
from netharvest.web.json_service import Answer, JsonService, find
from netharvest.web.patience import Pacer

# How services turn down a query as too long or too complex.
REFUSALS = (400, 413, 414, 422)


class SearchApi:
    def __init__(self, config: SearchConfig) -> None:
        self.config, self.service = config, JsonService(config, config.template)

    def ask(self, query: Query, size: int, cursor: Any, pacer: Pacer) -> dict[str, Any]:
        config, service = self.config, self.service
        url = config.template.replace("{size}", str(size))
        url = url.replace("{query}", quote(config.syntax.write(query), safe=""))
        answer = service.get(url, cursor, pacer)
        refused = answer.response.status in REFUSALS or find(config.refused_when, answer.body)
        if refused and (query.operators or cursor is not None):
            return {"refused": service.excerpt(answer), "documents": [], "next": None}
        service.check(answer)
        results = find(config.results, answer.body)
        self._require(isinstance(results, list), f"no list at '{config.results}'", answer)
        documents = [self._document(result, answer) for result in results]
        self._require(
            not results or any(find(config.text, result) is not None for result in results),
            f"no text at '{config.text}'",
            answer,
        )
        count = find(config.count, answer.body)
        count = int(count) if str(count).isdecimal() else None
        partial = _holds(config.partial, answer)
        exact = count is not None and not partial and _holds(config.exact, answer)
        # A count that may be too low must not end the paging.
        following = service.following(answer, results, count if exact else None)
        saved = json.dumps(following)
        require(service.client.redact(saved) == saved, "a cursor in the reply holds the token")
        facts = {"count": count, "exact": exact, "partial": partial, "next": following}
        return {"documents": documents, **facts}

    def _document(self, result: Any, answer: Answer) -> list[Any]:
        config = self.config
        name = find(config.id, result)
        self._require(isinstance(name, str | int), f"a result with no id at '{config.id}'", answer)
        text = "\n".join(_strings(find(config.text, result)))
        fields = {key: self._field(find(path, result)) for key, path in config.fields.items()}
        text = self._clean(text)
        return [
            self._clean(str(name)),
            _without_markup(text) if config.html else text,
            fields,
        ]

    def _field(self, value: Any) -> str | None:
        """As text, so that a column has one type."""
        if value is None:
            return None
        return self._clean(value if isinstance(value, str) else json.dumps(value))

    def _clean(self, text: str) -> str:
        """JSON can spell half of a surrogate pair, which no file can hold."""
        return self.service.client.redact(text.encode(errors="replace").decode())

    def _require(self, condition: bool, lack: str, answer: Answer) -> None:
        if not condition:
            raise InputError(f"the reply has {lack}. It begins: {self.service.excerpt(answer)}")


def _holds(condition: bool | str, answer: Answer) -> bool:
    return condition if isinstance(condition, bool) else bool(find(condition, answer.body))


def _strings(value: Any) -> list[str]:
    """All the text in a JSON value, in order."""
    found, waiting = [], [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            found.append(value)
        elif isinstance(value, dict | list):
            waiting += reversed(value.values() if isinstance(value, dict) else value)
    return found


def _without_markup(text: str) -> str:
    """
    >>> _without_markup("<b>Zoë</b> &amp; co, 1 < 2<!-- -->"), _without_markup("")
    ('Zoë & co, 1 < 2', '')
    """
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    return str(html.document_fromstring(f"<div>{text}".encode(), parser).text_content())
