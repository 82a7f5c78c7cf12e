"""Any crawler, compiled or the user's, driven from Python one query at a time."""

from numbers import Integral

import numpy as np

from netharvest.compiled.jit import callable_from_python
from netharvest.crawl.crawlers.dispatch import ASK_USER, choose, set_aside, tell
from netharvest.crawl.custom import CrawlerSpec, Heard, Sample, crawler_name, custom_class
from netharvest.crawl.models import QueryModel
from netharvest.crawl.roster import KINDS, USERS
from netharvest.crawl.sample import NEW_EDGE, next_side
from netharvest.crawl.state import DIRECTIONS, NO_NODE, Crawl, restart
from netharvest.errors import InputError

_restart, _choose, _next_side, _tell = map(callable_from_python, (restart, choose, next_side, tell))
_set_aside = callable_from_python(set_aside)


class Stepper:
    """Starts a new crawl in `crawl`, which must have room for all that it will be told."""

    def __init__(self, crawl: Crawl, crawler: CrawlerSpec, model: QueryModel, seed: int) -> None:
        self._crawl, self._name = crawl, crawler_name(crawler)
        custom, status = custom_class(crawler), crawl.status[0]
        self._custom = custom() if custom else None
        self._sample = Sample(model, int(status["page_size"]), int(status["budget"]), seed)
        self._aside: set[int] = set()
        _restart(crawl, USERS if custom else KINDS[self._name], seed)

    def choose(self) -> tuple[int, int] | None:
        """The node and the side to ask for, or None if no node is open."""
        node = _choose(self._crawl)
        if node == ASK_USER and self._custom:
            node = self._custom.choose(self._sample)
            if not isinstance(node, Integral) or node not in self._sample.open:
                raise InputError(
                    f"crawler '{self._name}' chose {node!r}, which is not an open node"
                )
        return None if node == NO_NODE else (int(node), _next_side(self._crawl, int(node)))

    def set_aside(self, node: int) -> None:
        """Keep an open node from being chosen, while its reply is awaited or for good."""
        _set_aside(self._crawl, node)
        self._aside.add(node)
        if self._custom:
            self._sample.set_aside(node)

    def tell(
        self, node: int, side: int, count: int, more: bool, degree: int, observed: int
    ) -> None:
        """As `dispatch.tell`: the reply is in the crawl's `reply`."""
        crawl = self._crawl
        if node in self._aside:
            self._aside.remove(node)
            crawl.nodes["closed"][node] = False
            crawl.status["open"] += 1
        _tell(crawl, node, side, count, more, degree, observed)
        if self._custom:
            reply, closed = crawl.reply[:count], crawl.nodes["closed"]
            new = list(range(self._sample.observed, observed))
            told = degree if self._sample.model.tells_degree else None
            heard = Heard(node, DIRECTIONS[side], reply.tolist(), new, told, bool(closed[node]))
            touched = np.append(reply, node)
            newly_linked = reply[crawl.news[:count] & NEW_EDGE > 0]
            self._sample.update(heard, newly_linked.tolist(), touched[closed[touched]].tolist())
            if hasattr(self._custom, "hear"):
                self._custom.hear(heard, self._sample)
