"""Removing the links and pages of a web graph that say nothing about its subject."""

from collections.abc import Iterable
from os import PathLike, fspath
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netharvest.errors import require
from netharvest.files.rows import holds, read_list
from netharvest.graph.core import Graph, text_array
from netharvest.graph.edges import EdgeList
from netharvest.graph.read import GraphSource, read_edges
from netharvest.graph.sites import SHARED_HOSTS, hosts, pages, site

Urls: TypeAlias = str | PathLike[str] | Iterable[str]


def clean(
    graph: GraphSource,
    internal: bool = False,
    nepotistic: bool = False,
    stop_urls: Urls = (),
    undirected: bool = False,
    shared_hosts: Iterable[str] = (),
) -> Graph:
    """The graph after the chosen clean-ups.

    `internal` removes links within a host, and `nepotistic` those within a site too; both keep
    the pages. `stop_urls`, a list or a file of one URL a line, are removed with their links.
    `undirected` keeps the larger weight of two opposite links. `shared_hosts` adds to the domains
    on which each subdomain is its own site.

    >>> import networkx as nx
    >>> web = nx.DiGraph([("a.org/1", "a.org/2"), ("a.org/1", "m.a.org"), ("a.org/1", "b.org")])
    >>> clean(web, internal=True).edges, clean(web, nepotistic=True).edges
    (2, 1)
    """
    edges = read_edges(graph, weighted=True)
    edges = clean_edges(edges, internal, nepotistic, stop_urls, shared_hosts)
    return edges.graph(False if undirected else None, keep_loops=True)


def clean_edges(
    edges: EdgeList, internal: bool, nepotistic: bool, stop_urls: Urls, shared_hosts: Iterable[str]
) -> EdgeList:
    if isinstance(stop_urls, str | PathLike):
        stop_urls = read_list(fspath(stop_urls))
    if len(stops := text_array(stop_urls)):
        edges = edges.among(~holds(pc.is_in(pages(edges.names), pages(stops))))
    if internal or nepotistic:
        owner = _owners(edges.names, _with_defaults(shared_hosts) if nepotistic else None)
        edges = edges.where(owner[edges.sources] != owner[edges.targets])
    return edges


def _with_defaults(shared_hosts: Iterable[str]) -> frozenset[str]:
    given = [shared_hosts] if isinstance(shared_hosts, str) else list(shared_hosts)
    found = hosts(text_array(host.lstrip("*.") for host in given)).to_pylist()
    for name, host in zip(given, found, strict=True):
        require(host, f"the shared host '{name}' is not a domain")
    return SHARED_HOSTS.union(found)


def _owners(names: pa.Array, shared_hosts: frozenset[str] | None) -> np.ndarray:
    """A number for each name's host or, given the shared hosts, for its site."""
    encoded = hosts(names).dictionary_encode()
    numbers = encoded.indices
    if shared_hosts is not None:
        sites = text_array(site(host, shared_hosts) for host in encoded.dictionary.to_pylist())
        numbers = sites.dictionary_encode().indices.take(numbers)
    # A name that is no URL shares its host with no other.
    return pc.coalesce(numbers.cast(pa.int64()), pa.array(-1 - np.arange(len(names)))).to_numpy()
