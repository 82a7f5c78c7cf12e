"""Components, PageRank, distances and HITS, as tables with a row for each node.

Each takes its direction and weights as `read_graph` does, and counts loops as NetworkX does. A
table's `attrs` say whether the graph was taken as `directed` and as `weighted`.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netharvest.analytics import programs, sparse
from netharvest.analytics.pregel import open_tables, require_engine, run
from netharvest.analytics.program import VertexProgram
from netharvest.errors import require
from netharvest.graph.core import Graph
from netharvest.graph.read import GraphSource, read_graph

if TYPE_CHECKING:
    import pandas as pd

_NEGATIVE = "the graph has negative weights. Use --unweighted to count each link as 1."


def components(
    graph: GraphSource,
    directed: bool | None = None,
    engine: str = "local",
    master: str | None = None,
    header: bool | None = None,
) -> "pd.DataFrame":
    """Each node's weakly connected component, numbered from 0 in the order of the names.

    >>> import networkx as nx
    >>> components(nx.Graph(["ad", "bc"]))["value"].tolist()
    [0, 1, 1, 0]
    """
    directed = False if engine == "spark" else directed  # Its messages must run both ways.
    program = programs.connected_components()
    table = _measure(sparse.component_of, program, graph, directed, False, engine, master, header)
    table["value"] = table["value"].factorize()[0]
    return table


def pagerank(
    graph: GraphSource,
    directed: bool | None = None,
    weighted: bool = True,
    damping: float = 0.85,
    tolerance: float = 1e-8,
    engine: str = "local",
    master: str | None = None,
    header: bool | None = None,
) -> "pd.DataFrame":
    """PageRank, which sums to 1. A node with no link out shares its rank among all nodes."""
    require(0 <= damping < 1, f"damping must be at least 0 and below 1, not {damping}")
    require(0 < tolerance < 1, f"the tolerance must lie between 0 and 1, not {tolerance}")

    def local(loaded: Graph) -> np.ndarray:
        return sparse.rank_of(loaded, damping, tolerance)

    program = programs.page_rank(damping, tolerance)
    return _measure(local, program, graph, directed, weighted, engine, master, header)


def distances(
    graph: GraphSource,
    source: object,
    directed: bool | None = None,
    weighted: bool = True,
    engine: str = "local",
    master: str | None = None,
    header: bool | None = None,
) -> "pd.DataFrame":
    """The least total weight of a path from `source`. Nodes that it cannot reach are left out."""
    unknown = f"the source '{source}' is not a node of the graph"

    def local(loaded: Graph) -> np.ndarray:
        position = pc.index(loaded.names, str(source)).as_py()
        require(position >= 0, unknown)
        return sparse.distance_from(loaded, position)

    program = programs.shortest_paths(str(source))
    table = _measure(local, program, graph, directed, weighted, engine, master, header)
    table = table[table["value"] < np.inf].reset_index(drop=True)
    require(len(table), unknown)
    return table if table.attrs["weighted"] else table.astype({"value": np.int64})


def hits(
    graph: GraphSource,
    directed: bool | None = None,
    weighted: bool = True,
    header: bool | None = None,
) -> "pd.DataFrame":
    """A table `node, hub, authority` (Kleinberg, JACM 1999). Each score sums to 1."""
    loaded = _load(graph, directed, weighted, header)
    require(loaded.edges and (loaded.weights is None or loaded.weights.any()), "no link has weight")
    hub, authority = sparse.hubs_and_authorities(loaded)
    return _table(loaded, hub=hub, authority=authority)


def _measure(
    local: Callable[[Graph], np.ndarray],
    program: VertexProgram,
    graph: GraphSource,
    directed: bool | None,
    weighted: bool,
    engine: str,
    master: str | None,
    header: bool | None,
) -> "pd.DataFrame":
    require_engine(engine, master)
    if engine == "local":
        loaded = _load(graph, directed, weighted, header)
        return _table(loaded, value=local(loaded))
    with open_tables(graph, directed, engine, master, weighted, header) as tables:
        extremes = tables.fetch("SELECT min(weight) AS low, max(weight) AS high FROM edges", {})
        low, high = (
            1 if (end := column[0].as_py()) is None else end for column in extremes.columns
        )
        require(low >= 0, _NEGATIVE)
        table = run(program, tables)
    table.attrs["weighted"] = (low, high) != (1, 1)
    return table


def _load(graph: GraphSource, directed: bool | None, weighted: bool, header: bool | None) -> Graph:
    loaded = read_graph(graph, directed, header, weighted, keep_loops=True)
    require(loaded.nodes, "the graph holds no nodes")
    require(loaded.weights is None or loaded.weights.min(initial=0) >= 0, _NEGATIVE)
    return loaded


def _table(graph: Graph, **columns: np.ndarray) -> "pd.DataFrame":
    table = pa.table({"node": graph.names, **columns}).to_pandas()
    table.attrs.update(directed=graph.directed, weighted=graph.weights is not None)
    return table
