"""Graphs from files, pandas frames and NetworkX graphs."""

import re
from collections.abc import Sequence
from os import PathLike, fspath
from typing import TYPE_CHECKING, TypeAlias

from netharvest.errors import InputError, require
from netharvest.files.content import Content, read_content
from netharvest.files.pairs import Roles, read_pairs, table_pairs
from netharvest.files.tables import parquet_table
from netharvest.graph.core import Graph, text_array
from netharvest.graph.edges import EdgeList
from netharvest.graph.gml import read_gml
from netharvest.graph.matrix_market import BANNER, read_matrix_market, second_kind
from netharvest.graph.store import graph_from_table, is_saved_graph

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

GraphSource: TypeAlias = "str | PathLike[str] | Graph | EdgeList | pd.DataFrame | nx.Graph"

EDGE_ROLES = Roles(
    "edges",
    ("source", "from", "src", "blog", "follower", "subscriber", "sender", "citing", "origin"),
    (
        *("target", "to", "dst", "feed", "followee", "followed", "following", "receiver"),
        *("recipient", "cited", "destination", "dest"),
    ),
)
_KONECT = re.compile(r"%\s*(sym|asym|bip)\b")
_ARROW = re.compile(r"^[^#%\s]\S*[ \t]+->[ \t]", re.MULTILINE)
_OTHER_FORMATS = {".graphml", ".gexf", ".net", ".json", ".jsonl", ".xlsx", ".xls", ".dot"}


def read_graph(
    source: GraphSource, directed: bool | None = None, header: bool | None = None
) -> Graph:
    """A graph without loops or repeated edges.

    It is directed if `directed` says so or, failing that, if the source declares it. `header`
    settles whether a table's first row is a header, in the rare file where that is unclear.
    """
    if isinstance(source, Graph) and directed in (None, source.directed):
        return source
    return read_edges(source, header).graph(directed)


def read_edges(source: GraphSource, header: bool | None = None) -> EdgeList:
    if isinstance(source, EdgeList):
        return source
    if isinstance(source, Graph):
        return EdgeList.from_graph(source)
    if isinstance(source, str | PathLike):
        return parse_edges(read_content(fspath(source)), header=header)
    if hasattr(source, "is_directed"):
        return _from_networkx(source)
    if hasattr(source, "columns"):
        return EdgeList.from_names(*table_pairs(source, EDGE_ROLES))
    raise InputError(f"expected a path, a frame or a graph, not {type(source).__name__}")


def parse_edges(
    content: Content, columns: Sequence[str] | None = None, header: bool | None = None
) -> EdgeList:
    """Choose the parser by the file's extension or its first line."""
    require(
        content.suffix not in _OTHER_FORMATS,
        f"{content.name}: {content.suffix} files are not read. "
        "Use an edge list, CSV, TSV, Parquet, Matrix Market, KONECT or GML.",
    )
    if content.suffix == ".parquet":
        table = parquet_table(content)
        if is_saved_graph(table):
            return EdgeList.from_graph(graph_from_table(table, content.name))
        return EdgeList.from_names(*table_pairs(table, EDGE_ROLES, columns, content.name))
    if content.suffix == ".gml":
        edges = read_gml(content)
        require(len(edges.sources), f"{content.name} holds no edges")
        return edges
    opening = content.opening().lstrip()
    if content.suffix == ".mtx" or BANNER.match(opening):
        return read_matrix_market(content, opening)
    sources, targets = read_pairs(content, EDGE_ROLES, columns, header)
    if konect := _KONECT.match(opening):
        if konect[1] == "bip":
            targets = second_kind(targets)
        return EdgeList.from_names(sources, targets, konect[1] != "sym")
    return EdgeList.from_names(sources, targets, True if _ARROW.search(opening) else None)


def _from_networkx(graph: "nx.Graph") -> EdgeList:
    require(graph.number_of_edges(), "the graph holds no edges")
    ends = (text_array(edge[end] for edge in graph.edges()) for end in (0, 1))
    edges = EdgeList.from_names(next(ends), next(ends), graph.is_directed(), text_array(graph))
    require(len(edges.names) == len(graph), "two nodes of the graph have the same name as text")
    return edges
