"""Get the most from few queries: network crawlers, blog communities and entity harvesting."""

from importlib import import_module
from typing import Any

# Imported on first use, so that the command starts quickly and a rule loads only what it needs.
_HOMES = {
    "InputError": "errors",
    "Graph": "graph.core",
    "read_graph": "graph.read",
    "properties": "graph.properties",
    "generate_lfr": "synthetic.lfr",
    "generate_blogosphere": "synthetic.blogosphere",
    "QueryModel": "crawl.models",
    "Delivery": "crawl.models",
    "simulate": "crawl.simulate",
    "crawl_api": "crawl.live.session",
    "Page": "crawl.live.source",
    "Unavailable": "crawl.live.source",
    "TryAgain": "web.patience",
    "advise": "crawl.advice",
    "read_subscriptions": "blogs.subscriptions",
    "coreference": "blogs.relatedness",
    "Method": "blogs.methods",
    "cluster": "blogs.clustering",
    "CorpusIndex": "harvest.index",
    "harvest_entity": "harvest.session",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'netharvest' has no attribute '{name}'")
    return getattr(import_module(f"netharvest.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
