"""Comparing crawlers on a known network."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from netharvest.crawl.adaptive.prior import load_prior
from netharvest.crawl.custom import CrawlerSpec, crawler_name, custom_class
from netharvest.crawl.models import Delivery, QueryModel, budget_in_queries, query_model
from netharvest.crawl.roster import CONTENDERS
from netharvest.crawl.server import askable_lists
from netharvest.crawl.starts import draw_starts
from netharvest.crawl.state import IN
from netharvest.crawl.trial import Runner, Trial
from netharvest.errors import require
from netharvest.graph.core import Graph
from netharvest.graph.read import GraphSource, read_edges, read_graph
from netharvest.parallel import thread_map
from netharvest.seeds import derive_seed


@dataclass(frozen=True)
class Simulation:
    """Every trial of every crawler on `graph`, the largest component of the network given."""

    graph: Graph
    nodes_given: int
    budget: int
    page_size: int | None
    fallback_starts: bool
    """No node could reach `budget` nodes, so starts came from the highest out-degrees."""
    trials: dict[str, list[Trial]]

    def outcomes(self) -> pd.DataFrame:
        """A row for each crawler and trial, at the end of the budget.

        `queries_to` lists the queries that it took to observe 1%, 2%, … of the nodes.
        """
        return pd.DataFrame(
            {
                "crawler": crawler,
                "trial": number,
                "coverage": trial.observed[-1] / self.graph.nodes,
                "edge_coverage": trial.edges[-1] / self.graph.edges,
                "exhausted": trial.exhausted,
                "jumps": trial.jumps,
                "believed_closed": trial.believed_closed,
                "wrongly_closed": trial.wrongly_closed,
                "queries_to": self._queries_to(trial),
            }
            for crawler, number, trial in self._each_trial()
        )

    def curves(self, points: int = 25) -> pd.DataFrame:
        """Coverage at evenly spaced numbers of queries. An exhausted crawl keeps its last."""
        queries = np.unique(np.linspace(0, self.budget, points + 1).round().astype(int).clip(1))
        observed, edges = [], []
        for _, _, trial in self._each_trial():
            made = np.minimum(queries, len(trial.observed)) - 1
            observed.append(trial.observed[made])
            edges.append(trial.edges[made])
        return self._keyed(
            len(queries),
            queries=np.tile(queries, len(observed)),
            coverage=np.concatenate(observed) / self.graph.nodes,
            edge_coverage=np.concatenate(edges) / self.graph.edges,
        )

    def trace(self) -> pd.DataFrame:
        """A row a query: the node asked, and how many nodes had been observed after the reply."""
        trials = [trial for _, _, trial in self._each_trial()]
        lengths = [len(trial.queried) for trial in trials]
        queried = np.concatenate([trial.queried for trial in trials])
        return self._keyed(
            lengths,
            query=np.concatenate([np.arange(1, length + 1) for length in lengths]),
            node=self.graph.names.take(queried).to_pandas(),
            observed=np.concatenate([trial.observed for trial in trials]),
        )

    def summary(self) -> dict[str, Any]:
        crawlers = {
            crawler: {
                "coverage": float(rows["coverage"].mean()),
                "coverage_sd": float(rows["coverage"].std()) if len(rows) > 1 else 0.0,
                "edge_coverage": float(rows["edge_coverage"].mean()),
                **{
                    count: int(rows[count].sum())
                    for count in ("exhausted", "jumps", "believed_closed", "wrongly_closed")
                },
            }
            for crawler, rows in self.outcomes().groupby("crawler", sort=False)
        }
        return {
            "nodes": self.graph.nodes,
            "edges": self.graph.edges,
            "directed": self.graph.directed,
            "nodes_given": self.nodes_given,
            "budget": self.budget,
            "page_size": self.page_size,
            "fallback_starts": self.fallback_starts,
            "crawlers": crawlers,
        }

    def sample(self, trial: Trial) -> Graph:
        """The graph that a trial observed. Its replies must have been kept."""
        assert trial.replies is not None
        asked = np.repeat(trial.queried, trial.reply_sizes)
        incoming = np.repeat(trial.sides, trial.reply_sizes) == IN
        sources = np.where(incoming, trial.replies, asked)
        targets = np.where(incoming, asked, trial.replies)
        seen = np.bincount(np.append(trial.queried, trial.replies), minlength=self.graph.nodes) > 0
        observed = Graph.from_edges(self.graph.names, sources, targets, self.graph.directed)
        return observed.subgraph(seen)

    def _queries_to(self, trial: Trial) -> np.ndarray:
        percents = np.arange(1, 100 * int(trial.observed[-1]) // self.graph.nodes + 1)
        return np.searchsorted(trial.observed, percents * self.graph.nodes / 100) + 1

    def _each_trial(self) -> list[tuple[str, int, Trial]]:
        return [
            (crawler, number, trial)
            for crawler, trials in self.trials.items()
            for number, trial in enumerate(trials, start=1)
        ]

    def _keyed(self, rows: int | list[int], **columns: Any) -> pd.DataFrame:
        """`columns`, which hold `rows` rows for each trial, after its crawler and number."""
        crawlers, numbers, _ = zip(*self._each_trial(), strict=True)
        keys = {"crawler": np.repeat(crawlers, rows), "trial": np.repeat(numbers, rows)}
        return pd.DataFrame({**keys, **columns})


def simulate(
    graph: GraphSource,
    crawlers: CrawlerSpec | Sequence[CrawlerSpec] = CONTENDERS,
    query: str | QueryModel = "complete",
    budget: int | str = "10%",
    trials: int = 10,
    seed: int = 0,
    page_size: int | None = None,
    threads: int | None = None,
    keep_replies: bool = False,
    prior: str | Path | None = None,
) -> Simulation:
    """Crawl the largest component of `graph` with each crawler, `trials` times.

    The query model decides whether the graph is read as directed. Within a trial all crawlers
    have the same start. `page_size` defaults to the average degree. `prior` replaces the one
    packaged for `adaptive`.

    >>> import networkx as nx
    >>> simulate(nx.complete_graph(5), "bfs", budget=1).summary()["crawlers"]["bfs"]["coverage"]
    1.0
    """
    listed = [crawlers] if isinstance(crawlers, str | type) else crawlers
    specs = {crawler_name(spec): spec for spec in listed}
    require(specs, "name at least one crawler")
    require(len(specs) == len(set(listed)), "two crawlers have the same name")
    custom = [name for name, spec in specs.items() if custom_class(spec)]
    weights = load_prior(prior)
    model = query_model(query)
    require(trials >= 1, "trials must be at least 1")
    require(page_size is None or page_size >= 1, "the page size must be at least 1")
    budget_in_queries(budget, nodes=1)

    given = graph if isinstance(graph, Graph) else read_edges(graph)
    require(
        not model.directed or given.directed is not False,
        "this network is undirected, so it cannot be crawled under a directed query model",
    )
    whole = read_graph(given, model.directed, weighted=False)
    require(whole.edges, "the graph holds no edges but loops")
    network = whole.largest_component()
    queries = budget_in_queries(budget, network.nodes)
    page_size = page_size or max(2, round(network.average_degree))
    starts, fallback = draw_starts(network, model, queries, trials, seed)
    lists = askable_lists(network, model)
    local = threading.local()

    def run(task: tuple[str, int]) -> Trial:
        crawler, trial = task
        if not hasattr(local, "runner"):
            local.runner = Runner(
                lists, network.nodes, model, min(page_size, 2**31), queries, weights
            )
        return local.runner.run(
            specs[crawler], starts[trial], derive_seed(seed, "trial", trial), keep_replies
        )

    # A user's class need not be safe to run on threads.
    tasks = [(name, trial) for name in specs if name not in custom for trial in range(trials)]
    done = dict(zip(tasks, thread_map(run, tasks, threads, "crawling"), strict=True))
    done |= {task: run(task) for task in product(custom, range(trials))}
    return Simulation(
        graph=network,
        nodes_given=whole.nodes,
        budget=queries,
        page_size=None if model.delivery == Delivery.WHOLE else page_size,
        fallback_starts=fallback,
        trials={name: [done[name, trial] for trial in range(trials)] for name in specs},
    )
