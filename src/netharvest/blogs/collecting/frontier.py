"""The blogs that are known but not yet visited, in the order that one of the crawlers gives."""

from collections import deque
from dataclasses import dataclass

from netharvest.blogs.collecting.feeds import Entry, feed_key, is_web
from netharvest.blogs.collecting.visit import Visit
from netharvest.crawl.custom import CrawlerSpec
from netharvest.crawl.live.explorer import Explorer
from netharvest.crawl.models import QUERY_MODELS, QueryModel

_ROOT = ""  # A crawler has one start, so the seeds are given as the list of a made-up one.


@dataclass
class _Blogrolls:
    model: QueryModel = QUERY_MODELS["out"]
    page_size: int = 1
    ignore_case: bool = False


class Frontier:
    """A node is the key of the address by which a blog was first met.

    The same visits, heard in the same order, give the same nodes whatever the crawler.
    """

    def __init__(
        self, seeds: list[str], crawler: CrawlerSpec, budget: int, width: int, seed: int
    ) -> None:
        self._budget, self._width = budget, width
        self._explorer = Explorer(_Blogrolls(), _ROOT, crawler, budget, seed)
        self.entries: dict[str, Entry] = {}
        """How each node was first listed."""
        self.awaited: dict[str, None] = {}
        """The nodes to visit now, oldest first."""
        self.visits: list[Visit] = []
        self.spent = 0
        self._done: set[str] = set()
        self._visited_as: dict[str, str] = {}
        self._seeds = deque(dict.fromkeys(self._node(Entry("", url, "")) for url in seeds))
        self._explorer.choose()
        self._tell(_ROOT, list(self._seeds))

    @property
    def due(self) -> list[str]:
        """The awaited nodes that the budget has room for."""
        return list(self.awaited)[: max(self._budget - self.spent, 0)]

    @property
    def unvisited(self) -> int:
        return len(self.entries.keys() - self._done - self._visited_as.keys())

    def fill(self) -> None:
        """Choose nodes until as many are awaited as may be visited at once. Seeds come first."""
        while len(self.awaited) < min(self._width, self._budget - self.spent):
            if self._seeds:
                if (node := self._seeds.popleft()) in self._done:
                    continue
            elif query := self._explorer.choose():
                node = str(query[0])
            else:
                return
            self._explorer.set_aside(node)
            if node not in self._visited_as:
                self.awaited[node] = None

    def hear(self, visit: Visit) -> None:
        self.awaited.pop(visit.node, None)
        self._done.add(visit.node)
        self.visits.append(visit)
        # A blog that was reached by two addresses at once is paid for once.
        earlier = self._visited_as.get(visit.aliases[0]) if visit.aliases else None
        self.spent += earlier is None
        for alias in visit.aliases:
            self._visited_as.setdefault(alias, earlier or visit.node)
        listed = [*visit.entries, *(Entry("", lead, "") for lead in visit.leads)]
        on_the_web = [each for each in listed if is_web(each.feed or each.site)]
        self._tell(visit.node, [self._node(each) for each in on_the_web])

    def _node(self, entry: Entry) -> str:
        key = feed_key(entry.feed or entry.site)
        if key in self._visited_as:
            return self._visited_as[key]
        self.entries.setdefault(key, entry)
        return key

    def _tell(self, node: str, neighbours: list[str]) -> None:
        whole_list = {"direction": "out", "next": None, "degree": None, "name": None}
        self._explorer.hear({"node": node, "neighbours": neighbours, **whole_list})
