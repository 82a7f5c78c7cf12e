"""The sample of a live crawl, by name, and the crawler that is fed from it."""

from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np

from netharvest.crawl.adaptive.prior import load_prior
from netharvest.crawl.custom import CrawlerSpec, custom_class
from netharvest.crawl.live.source import Name, Terms
from netharvest.crawl.models import require_budget
from netharvest.crawl.roster import ORACLE
from netharvest.crawl.state import DIRECTIONS, allocate
from netharvest.crawl.stepper import Stepper
from netharvest.errors import require

_FIRST_ROOM = 4096


@dataclass(frozen=True)
class Told:
    """A reply as the crawler heard it."""

    node: int
    side: int
    neighbours: np.ndarray
    more: bool
    degree: int
    observed: int


def require_live(crawler: CrawlerSpec, budget: int) -> None:
    """Refuse a crawler or a budget that cannot serve, before anything is written."""
    require_budget(budget)
    require(crawler != ORACLE, "the oracle needs true degrees, so it only runs in simulation")
    custom_class(crawler)


class Explorer:
    def __init__(
        self, source: Terms, start: Name, crawler: CrawlerSpec, budget: int, seed: int
    ) -> None:
        self._source, self._crawler, self._budget, self._seed = source, crawler, budget, seed
        self.names: list[Name] = [start]
        self._numbers = {self._key(start): 0}
        # All that the crawler went through: replies, nodes set aside, and None for a choice.
        self._events: list[Told | int | None] = []
        self.settled = True
        """False if it was interrupted in mid-reply."""
        self.problems: dict[int, dict[str, str]] = {}
        self.first_query: dict[int, int] = {}
        self.queries = self._entries = 0
        self._cursors: dict[tuple[int, int], Any] = {}
        self._random = Random(seed)
        self._make_room(_FIRST_ROOM)

    def choose(self) -> tuple[Name, str, Any] | None:
        """The node, direction and cursor to ask for, or None if no node is open."""
        self._events.append(None)
        if not (query := self._stepper.choose()):
            return None
        return self.names[query[0]], DIRECTIONS[query[1]], self._cursors.get(query)

    def set_aside(self, name: Name) -> None:
        """Keep an open node from being chosen. Only for lists that come whole, on one side."""
        self._events.append(node := self._numbers[self._key(name)])
        self._stepper.set_aside(node)

    def hear(self, reply: dict[str, Any]) -> None:
        """Take in a reply in its saved form. It need not be to the query last chosen."""
        self.settled = False
        self._take_in(reply)
        self.settled = True

    @property
    def history(self) -> list[Told]:
        return [event for event in self._events if isinstance(event, Told)]

    def _take_in(self, reply: dict[str, Any]) -> None:
        node, side = self._numbers[self._key(reply["node"])], DIRECTIONS.index(reply["direction"])
        self.queries += 1
        self.first_query.setdefault(node, self.queries)
        if "problem" in reply:
            self.problems[node] = {key: reply[key] for key in ("problem", "reason")}
            for either in range(1 + self._source.model.incoming):
                self._tell(Told(node, either, np.empty(0, np.uint32), False, 0, len(self.names)))
            return
        if self.queries == 1 and reply["name"] is not None:
            # The user may have typed a handle, where lists hold the account's number.
            self.names[0], self._numbers[self._key(reply["name"])] = reply["name"], 0
        listed = {self._key(name): name for name in reply["neighbours"]}
        new = [key for key in listed if key not in self._numbers]
        self._random.shuffle(new)
        for key in new:
            self._numbers[key] = len(self.names)
            self.names.append(listed[key])
        numbers = {self._numbers[key] for key in listed} - {node}
        self._cursors[node, side] = reply["next"]
        more, degree = reply["next"] is not None, reply["degree"] or 0
        self._tell(
            Told(node, side, np.array(sorted(numbers), np.uint32), more, degree, len(self.names))
        )

    @property
    def nodes(self) -> np.ndarray:
        return self._crawl.nodes[: len(self.names)]

    def _key(self, name: Name) -> str:
        return str(name).lower() if self._source.ignore_case else str(name)

    def _tell(self, told: Told) -> None:
        self._entries += len(told.neighbours)
        if self._entries >= self._room:
            self._make_room(4 * self._entries)
        self._events.append(told)
        self._pass_on(told)

    def _pass_on(self, told: Told) -> None:
        node, count = self._crawl.nodes[told.node], len(told.neighbours)
        if node["done"] >> told.side & 1:
            require(not count, "the saved crawl is damaged: it goes on with a list that had ended")
            return
        self._crawl.reply[:count] = told.neighbours
        self._stepper.tell(told.node, told.side, count, told.more, told.degree, told.observed)

    def _make_room(self, entries: int) -> None:
        """Start again in arrays that hold this many list entries, and replay the events."""
        source, self._room = self._source, entries
        self._crawl = allocate(
            source.model,
            source.page_size,
            self._budget,
            entries + 1,
            entries,
            entries,
            load_prior(),
        )
        self._stepper = Stepper(self._crawl, self._crawler, source.model, self._seed)
        for event in self._events:
            if event is None:
                self._stepper.choose()
            elif isinstance(event, Told):
                self._pass_on(event)
            else:
                self._stepper.set_aside(event)
