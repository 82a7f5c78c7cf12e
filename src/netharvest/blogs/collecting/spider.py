"""A crawl of blogrolls: replay what is saved, then visit several sites at a time.

Visits are heard in the order they were chosen, not the order they finish. So the result depends
neither on how fast the sites are, nor on whether the crawl was interrupted.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from multiprocessing.pool import AsyncResult, ThreadPool
from pathlib import Path
from typing import Any

from netharvest.blogs.collecting.feeds import Entry, feed_key, typed_url
from netharvest.blogs.collecting.frontier import Frontier
from netharvest.blogs.collecting.result import BlogCrawl
from netharvest.blogs.collecting.visit import Visit, visit
from netharvest.crawl.custom import CrawlerSpec
from netharvest.crawl.live.explorer import require_live
from netharvest.errors import InputError, require
from netharvest.seeds import derive_seed
from netharvest.web.fetcher import Fetcher
from netharvest.web.guard import Guard
from netharvest.web.journal import Journal, open_journal
from netharvest.web.progress_bar import progress_bar
from netharvest.web.urls import host_of

MAX_PARALLEL = 128
# This many in a row mean that the network is down, not that the sites are.
LONGEST_RUN_OF_FAILURES = 50
# Such a visit led nowhere, so it can be forgotten without harm to later ones.
_RETRIABLE = ("failed", "disallowed", "private")


def crawl_blogs(
    urls: str | Iterable[str],
    budget: int,
    output: str | Path,
    crawler: CrawlerSpec = "adaptive",
    seed: int = 0,
    *,
    delay: float = 1.0,
    parallel: int = 8,
    contact: str | None = None,
    allow_private: Iterable[str] = (),
    retry: bool = False,
    progress: bool = False,
) -> BlogCrawl:
    """Follow blogrolls from `urls` until `output` holds `budget` sites. Calling again goes on.

    `delay` is in seconds between requests to one host. Links lead to a private address only on
    the hosts of `urls`, and on the hosts and networks in `allow_private`.
    """
    require_live(crawler, budget)
    require(0 <= delay < math.inf, "the delay must be 0 seconds or more")
    require(1 <= parallel <= MAX_PARALLEL, f"from 1 to {MAX_PARALLEL} sites can be visited at once")
    seeds = _seeds([urls] if isinstance(urls, str) else list(urls))
    allowed = sorted([allow_private] if isinstance(allow_private, str) else allow_private)
    guard, folder = Guard([*map(host_of, seeds), *allowed]), Path(output)
    subject = {"API": "blogrolls", "start": sorted(set(map(feed_key, seeds)))}
    with open_journal(folder / "crawl.sqlite", subject) as journal:
        fetcher = Fetcher(guard, journal, delay, contact)
        for status in _RETRIABLE:
            if retry or (status == "private" and journal.recall("allowed") != allowed):
                journal.discard("status", status)
        journal.remember("allowed", allowed)
        frontier = Frontier(seeds, crawler, budget, parallel, derive_seed(seed, "blogs"))
        for saved in journal.replies():
            frontier.fill()
            frontier.hear(_restored(saved))
        try:
            _spend(frontier, fetcher, journal, budget, parallel, progress)
        finally:
            result = BlogCrawl.of(frontier.visits, frontier.spent, frontier.unvisited)
            if reached := any(each.name or each.leads for each in frontier.visits):
                result.write(folder)
            else:
                journal.retract(len(frontier.visits))
    if not reached:
        raise InputError(f"cannot start from {frontier.visits[0].url}: {frontier.visits[0].reason}")
    return result


def _seeds(urls: list[str]) -> list[str]:
    require(urls, "name at least one site to start from")
    seeds = [typed_url(url, is_site=True) for url in urls]
    for url, seed in zip(urls, seeds, strict=True):
        require(seed, f"'{url}' is not a web address, such as https://example.org/")
    return sorted(seeds)


def _spend(
    frontier: Frontier, fetcher: Fetcher, journal: Journal, budget: int, parallel: int, show: bool
) -> None:
    def visit_and_save(node: str, entry: Entry) -> dict[str, Any]:
        """Saved at once, so that it outlives a kill while slower visits hold up its turn."""
        saved = journal.recall(f"visit {node}")
        if not saved:
            hint = entry.site if entry.feed else ""
            saved = vars(visit(fetcher, node, entry.feed or entry.site, hint))
            if saved["status"] not in _RETRIABLE:
                journal.remember(f"visit {node}", saved)
        return dict(saved)

    running: dict[str, AsyncResult[dict[str, Any]]] = {}
    failures = 0
    # Unlike an executor's, these threads do not hold up the exit after Ctrl-C.
    with ThreadPool(parallel) as pool, progress_bar(frontier.spent, budget, show) as advance:
        frontier.fill()
        while due := frontier.due:
            for node in due:
                if node not in running:
                    running[node] = pool.apply_async(visit_and_save, (node, frontier.entries[node]))
            saved = running.pop(due[0]).get()
            journal.append(saved)
            journal.forget(f"visit {due[0]}")
            frontier.hear(_restored(saved))
            advance(frontier.spent, f"{len(frontier.entries):,} known")
            failures = failures + 1 if saved["status"] == "failed" else 0
            require(
                failures < LONGEST_RUN_OF_FAILURES,
                f"{failures} sites in a row failed ({saved['reason']}). The crawl is saved. Run "
                "the same command to go on, with --retry if the network was down.",
            )
            frontier.fill()


def _restored(saved: dict[str, Any]) -> Visit:
    return replace(Visit(**saved), entries=[Entry(*entry) for entry in saved["entries"]])
