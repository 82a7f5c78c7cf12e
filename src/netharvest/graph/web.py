"""A web graph that can be edited a link at a time, and asked about its pages by URL."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc

from netharvest.errors import require
from netharvest.graph.cleaning import Urls, clean
from netharvest.graph.core import Graph, number_names, text_array
from netharvest.graph.edges import EdgeList
from netharvest.graph.read import GraphSource, read_edges, read_graph
from netharvest.graph.write import write_graph

Links = dict[str, dict[str, float]]


class WebGraph:
    """A Graph, and the edits made since it was built. Any function that takes a graph takes this.

    Ids count pages in sorted order as read, then as added. Only removing pages changes them.

    >>> web = WebGraph()
    >>> web.add_link("http://a.org/", "http://b.org/", 2.5)
    >>> web.in_links("http://b.org/"), web.weight("http://b.org/", "http://a.org/")
    ({'http://a.org/': 2.5}, 0.0)
    """

    _reversed: Graph | None

    def __init__(
        self,
        source: "GraphSource | None" = None,
        directed: bool | None = None,
        header: bool | None = None,
    ) -> None:
        if source is None:
            none = np.empty(0, dtype=np.int32)
            source = Graph.from_edges(text_array([]), none, none, directed is not False)
        self._rebase(read_graph(source, directed, header, keep_loops=True))
        self._urls: list[str] = self._base.names.to_pylist()
        self._ids = {url: number for number, url in enumerate(self._urls)}

    def __len__(self) -> int:
        return len(self._urls)

    def __iter__(self) -> Iterator[str]:
        return iter(self._urls)

    def __contains__(self, url: object) -> bool:
        return url in self._ids

    @property
    def directed(self) -> bool:
        return self._base.directed

    @property
    def graph(self) -> Graph:
        """The Graph with all edits so far."""
        if self._out or len(self) > self._base.nodes:
            self._rebase(self._merged())
        return self._base

    def id(self, url: str) -> int:
        require(url in self._ids, f"'{url}' is not a node of the graph")
        return self._ids[url]

    def url(self, id: int) -> str:
        require(0 <= id < len(self), f"no node has the id {id}")
        return self._urls[id]

    def add_node(self, url: str) -> int:
        """Add a page unless it is there, and give its id."""
        require(isinstance(url, str) and url, f"a URL is text that is not empty, not {url!r}")
        if url not in self._ids:
            self._ids[url] = len(self._urls)
            self._urls.append(url)
        return self._ids[url]

    def add_link(self, source: str | int, target: str | int, weight: float = 1.0) -> None:
        """Add a link and any page that is new. Adding a link again replaces its weight."""
        require(math.isfinite(weight), f"a weight is a finite number, not {weight}")
        ends = [self._named(page) for page in (source, target)]
        for url in ends:
            self.add_node(url)
        for tail, head in [ends] if self.directed else [ends, ends[::-1]]:
            self._out.setdefault(tail, {})[head] = self._in.setdefault(head, {})[tail] = float(
                weight
            )

    def out_links(self, page: str | int) -> dict[str, float]:
        """The pages that `page`, a URL or an id, links to, with the weights."""
        return self._links(self._base, self._out, page)

    def in_links(self, page: str | int) -> dict[str, float]:
        if self._reversed is None:
            self._reversed = self._base.reversed() if self.directed else self._base
        return self._links(self._reversed, self._in, page)

    def weight(self, source: str | int, target: str | int) -> float:
        """0 where there is no such link."""
        source, target = self._named(source), self._named(target)
        if target in self._out.get(source, {}):
            return self._out[source][target]
        tail, head, base = self._position(source), self._position(target), self._base
        if tail is None or head is None:
            return 0.0
        entry = bisect_left(base.indices, head, base.indptr[tail], base.indptr[tail + 1])
        if entry == base.indptr[tail + 1] or base.indices[entry] != head:
            return 0.0
        return 1.0 if base.weights is None else float(base.weights[entry])

    def make_undirected(self) -> None:
        """Two opposite links become one, with the larger weight."""
        self._rebase(self.graph.undirected(keep_loops=True))

    def remove_internal_links(self) -> None:
        self._clean(internal=True)

    def remove_nepotistic_links(self, shared_hosts: Iterable[str] = ()) -> None:
        self._clean(nepotistic=True, shared_hosts=shared_hosts)

    def remove_stop_urls(self, urls: Urls) -> None:
        self._clean(stop_urls=urls)
        self._urls = [url for url in self._urls if self._position(url) is not None]
        self._ids = {url: number for number, url in enumerate(self._urls)}

    def write(self, path: str | Path) -> list[str]:
        """As `write_graph`. A `.txt` file of a directed graph has lines `FROM -> TO WEIGHT`."""
        return write_graph(self.graph, path)

    def _rebase(self, graph: Graph) -> None:
        self._base = graph
        self._sorted: list[str] = graph.names.to_pylist()
        self._reversed = None
        self._out: Links = {}
        self._in: Links = {}

    def _clean(self, **steps: Any) -> None:
        self._rebase(clean(self.graph, **steps))

    def _named(self, page: str | int) -> str:
        return page if isinstance(page, str) else self.url(page)

    def _position(self, url: str) -> int | None:
        at = bisect_left(self._sorted, url)
        return at if self._sorted[at : at + 1] == [url] else None

    def _links(self, rows: Graph, added: Links, page: str | int) -> dict[str, float]:
        url = self._named(page)
        self.id(url)
        at = self._position(url)
        return ({} if at is None else _row(rows, at)) | added.get(url, {})

    def _merged(self) -> Graph:
        added = [(tail, *link) for tail, links in self._out.items() for link in links.items()]
        columns = (text_array(link[end] for link in added) for end in (0, 1))
        names, (tails, heads, old, _) = number_names(*columns, self._base.names, text_array(self))
        base = self._base
        weights = np.ones(len(base.indices)) if base.weights is None else base.weights
        # Later rows replace earlier ones. An undirected edge is here in both directions.
        edges = EdgeList(
            names,
            np.append(old[base.tails()], tails),
            np.append(old[base.indices], heads),
            base.directed,
            np.append(weights, [link[2] for link in added]),
        )
        return edges.graph(keep_loops=True)


def links(
    graph: GraphSource, node: object, directed: bool | None = None, header: bool | None = None
) -> dict[str, Any]:
    """The links `in` to a node and `out` of it, each {node: weight}, and whether `directed`."""
    edges = read_edges(graph, header, weighted=True)
    at = pc.index(edges.names, str(node)).as_py()
    require(at >= 0, f"'{node}' is not a node of the graph")
    near = edges.where((edges.sources == at) | (edges.targets == at)).graph(directed, True)
    return {"directed": near.directed, "in": _row(near.reversed(), at), "out": _row(near, at)}


def _row(graph: Graph, position: int) -> dict[str, float]:
    entries = slice(graph.indptr[position], graph.indptr[position + 1])
    names = graph.names.take(graph.indices[entries]).to_pylist()
    weights = [1.0] * len(names) if graph.weights is None else graph.weights[entries].tolist()
    return dict(zip(names, weights, strict=True))
