"""A live crawl: replay what is saved, then ask, save and learn until the budget is spent."""

import json
from collections.abc import Callable
from dataclasses import asdict
from numbers import Integral
from pathlib import Path
from typing import Any

from netharvest.crawl.custom import CrawlerSpec
from netharvest.crawl.live.api_config import read_api_config
from netharvest.crawl.live.explorer import Explorer, require_live
from netharvest.crawl.live.json_api import JsonApi
from netharvest.crawl.live.result import LiveCrawl
from netharvest.crawl.live.source import FunctionSource, Name, Refused, Source, Unavailable
from netharvest.crawl.models import Delivery, QueryModel, query_model
from netharvest.errors import InputError, require
from netharvest.seeds import derive_seed
from netharvest.web.journal import Journal, open_journal
from netharvest.web.patience import GaveUp, Pacer
from netharvest.web.progress_bar import progress_bar

# This many in a row mean that the service is down or has banned us, not that the nodes are bad.
LONGEST_RUN = {"failed": 3, "refused": 20}
Reply = dict[str, Any]


def crawl_api(
    api: str | Path | dict[str, Any] | Callable[..., Any],
    start: Name,
    budget: int,
    output: str | Path,
    crawler: CrawlerSpec = "adaptive",
    seed: int = 0,
    base_url: str | None = None,
    query: str | QueryModel = "complete",
    page_size: int = 100,
    interval: float = 0.0,
    progress: bool = False,
) -> LiveCrawl:
    """Crawl from `start` until `output` holds `budget` replies. Calling again goes on from there.

    `api` is a config (a file, a mapping or a shipped name) or a function that gives a node's
    neighbours. `query`, `page_size` and `interval`, in seconds between calls, describe a function.
    """
    require_live(crawler, budget)
    require(1 <= page_size < 2**31, "the page size must be at least 1")
    require(str(start).strip(), "name the node to start from")
    source: Source = (
        FunctionSource(api, query_model(query), page_size, interval)
        if callable(api)
        else JsonApi(read_api_config(api, base_url))
    )
    folder = Path(output)
    subject = {"API": source.identity, "query model": asdict(source.model), "start": str(start)}
    with open_journal(folder / "crawl.sqlite", subject) as journal:

        def replayed() -> Explorer:
            explorer = Explorer(source, start, crawler, budget, derive_seed(seed, "live"))
            for reply in journal.replies():
                explorer.choose()  # Draws the random numbers that it drew the first time.
                explorer.hear(reply)
            return explorer

        explorer = replayed()
        try:
            _spend(explorer, source, journal, budget, progress)
        except BaseException:
            # It may have been cut off in mid-reply, or have heard replies since retracted.
            if not explorer.settled or explorer.queries != journal.count():
                explorer = replayed()
            raise
        finally:
            result = LiveCrawl.of(explorer, source.model.directed)
            if result.queries:
                result.write(folder)
    return result


def _spend(explorer: Explorer, source: Source, journal: Journal, budget: int, show: bool) -> None:
    pacer = Pacer(source.interval, journal)
    doubtful: list[str | None] = []
    with progress_bar(explorer.queries, budget, show) as advance:
        while explorer.queries < budget and (query := explorer.choose()):
            reply = _ask(source, pacer, *query)
            problem = reply.get("problem")
            if problem and not explorer.queries:
                raise InputError(f"cannot start from '{query[0]}': {reply['reason']}")
            doubtful = [*doubtful, problem] if problem in LONGEST_RUN else []
            if problem and doubtful.count(problem) == LONGEST_RUN.get(problem):
                journal.retract(len(doubtful) - 1)
                raise InputError(
                    f"{len(doubtful)} queries in a row came to nothing ({reply['reason']}). The "
                    "earlier replies are saved: run the same command again to go on. If that is "
                    "how the service marks a bad node, add it under `missing` in the config."
                )
            journal.append(reply)
            explorer.hear(reply)
            advance(explorer.queries, f"{len(explorer.names):,} nodes")
    if "failed" in doubtful:
        # No later reply has shown that the service was up, so the next run asks these again.
        journal.retract(len(doubtful))


def _ask(source: Source, pacer: Pacer, node: Name, direction: str, cursor: Any) -> Reply:
    """One query, as it is saved."""
    asked = {"node": node, "direction": direction}
    try:
        page = pacer.persist(lambda: source.ask(node, direction, cursor, pacer))
    except (Unavailable, GaveUp) as error:
        kinds = {Refused: "refused", GaveUp: "failed"}
        return asked | {"problem": kinds.get(type(error), "unavailable"), "reason": str(error)}
    require(isinstance(page.neighbours, list), f"the neighbours of '{node}' are not a list")
    require(
        page.next is None or source.model.delivery == Delivery.PAGES,
        "the function gives pages, so its query model must have paged delivery",
    )
    told = source.model.tells_degree and isinstance(page.degree, Integral)
    # Through JSON, so that a reply is the same when new as when replayed.
    following = json.loads(json.dumps(page.next))
    return asked | {
        "neighbours": [_name(each, node) for each in page.neighbours if each not in (None, "")],
        "next": None if following == cursor else following,
        "degree": min(max(int(page.degree or 0), 0), 2**31 - 1) if told else None,
        "name": None if page.name is None else _name(page.name, node),
    }


def _name(value: Any, node: Name) -> Name:
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    require(
        isinstance(value, str),
        f"the reply for '{node}' holds a {type(value).__name__} where a name should be",
    )
    return str(value)
