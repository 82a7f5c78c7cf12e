"""A JSON API as a source of neighbours."""

import hashlib
import json
import zlib
from typing import Any
from urllib.parse import quote, urlsplit

import jmespath

from netharvest.crawl.live.api_config import ApiConfig
from netharvest.crawl.live.source import Name, Page, Refused, Unavailable
from netharvest.crawl.models import Delivery, QueryModel
from netharvest.errors import InputError, require
from netharvest.web.client import Client, Response, with_params
from netharvest.web.patience import GaveUp, Pacer, TryAgain


class JsonApi:
    def __init__(self, config: ApiConfig) -> None:
        self._config, paging, endpoints = config, config.paging, config.endpoints.values()
        self._client = Client(config.template(config.outgoing), config.token, config.headers)
        self.model = QueryModel(
            directed=config.directed,
            incoming=bool(config.incoming),
            delivery=Delivery.PAGES if paging else Delivery.WHOLE,
            tells_degree=all(endpoint.degree for endpoint in endpoints),
        )
        self.page_size = paging.size if paging else 1
        self.interval = config.rate.seconds / config.rate.requests
        self.ignore_case = config.ignore_case
        # The rate, the token and what counts as an error may all be changed in mid-crawl.
        asked = [[config.template(endpoint), endpoint.neighbours] for endpoint in endpoints]
        described = json.dumps([asked, paging and paging.style, config.ignore_case])
        self.identity = hashlib.sha256(described.encode()).hexdigest()

    def ask(self, node: Name, direction: str, cursor: Any, pacer: Pacer) -> Page:
        endpoint = self._config.endpoints[direction]
        url = self._url(self._config.template(endpoint), str(node), cursor)
        response = self._client.get(url, pacer)
        body = self._checked(response)
        neighbours = _find(endpoint.neighbours, body)
        if not isinstance(neighbours, list):
            raise InputError(
                f"the reply for '{node}' has no list at '{endpoint.neighbours}'. "
                f"It begins: {self._excerpt(response)}"
            )
        # A projection skips entries that lack the field, so a misspelt one would look like none.
        entries, bracket, _ = endpoint.neighbours.rpartition("[].")
        if bracket and not neighbours and _find(f"{entries}[]", body):
            raise InputError(
                f"the entries for '{node}' have no name at '{endpoint.neighbours}'. "
                f"The reply begins: {self._excerpt(response)}"
            )
        degree = _find(endpoint.degree, body)
        degree = int(degree) if isinstance(degree, str) and degree.isdecimal() else degree
        following = self._following(url, response, body, cursor, neighbours, degree)
        page = Page(neighbours, following, degree, _find(self._config.name, body))
        saved = json.dumps(vars(page))
        require(
            self._client.redact(saved) == saved, "a name or cursor in the reply holds the token"
        )
        return page

    def _url(self, template: str, node: str, cursor: Any) -> str:
        if node in (".", "..") and "{node}" in urlsplit(template).path:
            raise Unavailable("no URL can name it")
        url, paging = (
            template.replace("{node}", quote(node, safe="", errors="replace")),
            self._config.paging,
        )
        if paging and paging.style in ("page", "offset"):
            first = int(paging.style == "page") if paging.first is None else paging.first
            position = (cursor or {"page": 0, "offset": 0})[paging.style]
            return with_params(url, {paging.param or paging.style: str(first + position)})
        if cursor is None or not paging:
            return url
        if paging.style == "link":
            return str(cursor)
        params = cursor if isinstance(cursor, dict) else {paging.param or "cursor": cursor}
        return with_params(url, {key: str(value) for key, value in params.items()})

    def _following(
        self,
        url: str,
        response: Response,
        body: Any,
        cursor: Any,
        neighbours: list[Any],
        degree: Any,
    ) -> Any:
        if not (paging := self._config.paging):
            require(
                not response.next_page, "the reply has a next page, so the config needs `paging`"
            )
            return None
        pointer = _find(paging.next, body)
        if paging.style == "link":
            if not paging.next:
                return response.next_page
            return self._client.resolve(url, str(pointer)) if pointer else None
        if paging.style == "cursor":
            return pointer or None
        cursor = cursor or {"page": 0, "offset": 0}
        count, checksum = len(neighbours), zlib.crc32(json.dumps(neighbours).encode())
        offset = cursor["offset"] + count
        if count and checksum == cursor.get("checksum"):
            return None  # Past the end, some services give the last page again.
        if paging.next:
            more = bool(pointer)
        else:
            more = (
                count > 0 and offset < degree if isinstance(degree, int) else count >= paging.size
            )
        return (
            {"page": cursor["page"] + 1, "offset": offset, "checksum": checksum} if more else None
        )

    def _checked(self, response: Response) -> Any:
        """The parsed body of a good reply. Any other raises what it means for the crawl."""
        config, status = self._config, response.status
        try:
            body, parsed = json.loads(response.body), True
        except (ValueError, RecursionError):
            body, parsed = None, False
        if status in config.missing.statuses or _find(config.missing.when, body):
            raise Unavailable(f"HTTP {status}" if status >= 400 else "missing")
        if _find(config.retry_when, body) or (status < 300 and not parsed):
            raise TryAgain(f"HTTP {status}: {self._excerpt(response)}")
        if status == 403:
            raise Refused("HTTP 403")
        require(status != 401, "the service answered 401 Unauthorized. Check the token.")
        if status >= 300 or _find(config.error, body):
            raise GaveUp(f"HTTP {status}: {self._excerpt(response)}")
        return body

    def _excerpt(self, response: Response) -> str:
        text = response.body.decode(errors="replace").replace("\\/", "/")
        return ascii(" ".join(self._client.redact(text)[:200].split()))


def _find(expression: str | None, body: Any) -> Any:
    try:
        return jmespath.search(expression, body) if expression else None
    except jmespath.exceptions.JMESPathError:
        return None  # A function met a field that this reply does not have.
