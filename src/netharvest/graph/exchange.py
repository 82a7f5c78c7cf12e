"""Graphs to and from NetworkX, igraph and SciPy, with their names, weights and direction."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from netharvest.errors import require
from netharvest.graph.core import Graph, numbered_names, text_array
from netharvest.graph.edges import EdgeList
from netharvest.graph.formats.declared import weights_from

if TYPE_CHECKING:
    import igraph
    import networkx as nx
    from scipy.sparse import csr_array, sparray


def to_networkx(graph: Graph) -> "nx.Graph":
    import networkx as nx

    converted = nx.DiGraph() if graph.directed else nx.Graph()
    names = np.array(graph.names.to_pylist(), dtype=object)
    converted.add_nodes_from(names)
    sources, targets, weights = graph.edge_arrays()
    if weights is None:
        converted.add_edges_from(zip(names[sources], names[targets], strict=True))
    else:
        rows = zip(names[sources], names[targets], weights.tolist(), strict=True)
        converted.add_weighted_edges_from(rows)
    return converted


def to_igraph(graph: Graph) -> "igraph.Graph":
    """With the vertex attribute `name`, and the edge attribute `weight` if there are weights."""
    import igraph

    sources, targets, weights = graph.edge_arrays()
    pairs = zip(sources.tolist(), targets.tolist(), strict=True)
    converted = igraph.Graph(graph.nodes, pairs, directed=graph.directed)
    converted.vs["name"] = graph.names.to_pylist()
    if weights is not None:
        converted.es["weight"] = weights.tolist()
    return converted


def to_scipy(graph: Graph) -> tuple["csr_array", list[str]]:
    """The matrix of weights and, since a matrix cannot hold them, the names of its rows."""
    return graph.matrix().astype(np.float64), graph.names.to_pylist()


def from_scipy(
    matrix: "sparray | np.ndarray",
    names: Iterable[object] | None = None,
    directed: bool | None = None,
) -> Graph:
    """The graph of a square matrix. By default it is directed unless the matrix is symmetric."""
    return matrix_edges(matrix, names).graph(directed, keep_loops=True)


def matrix_edges(matrix: "sparray | np.ndarray", names: Iterable[object] | None = None) -> EdgeList:
    from scipy.sparse import coo_array

    square = matrix.ndim == 2 and matrix.shape[0] == matrix.shape[1]
    require(square, f"an adjacency matrix is square, not of shape {matrix.shape}")
    cells = coo_array(matrix, dtype=np.float64).tocsr()
    require(np.isfinite(cells.data).all(), "the matrix holds a value that is not a finite number")
    texts = numbered_names(cells.shape[0]) if names is None else text_array(names)
    require(len(texts) == cells.shape[0], f"expected {cells.shape[0]} names, not {len(texts)}")
    directed = True if (cells != cells.T).nnz else None
    sources, targets = cells.tocoo().coords
    return EdgeList.from_positions(texts, sources, targets, directed, cells.data)


def networkx_edges(graph: "nx.Graph", weighted: bool) -> EdgeList:
    position = {node: at for at, node in enumerate(graph)}
    edges = list(graph.edges(data="weight"))
    ends = (np.array([position[edge[end]] for edge in edges], dtype=np.int64) for end in (0, 1))
    weights = _weights([edge[2] for edge in edges]) if weighted else None
    names = text_array(graph)
    return EdgeList.from_positions(names, next(ends), next(ends), graph.is_directed(), weights)


def igraph_edges(graph: "igraph.Graph", weighted: bool) -> EdgeList:
    names = text_array(graph.vs["name"]) if graph.is_named() else numbered_names(graph.vcount())
    ends = np.array(graph.get_edgelist(), dtype=np.int64).reshape(-1, 2)
    weights = _weights(graph.es["weight"]) if weighted and graph.is_weighted() else None
    return EdgeList.from_positions(names, ends[:, 0], ends[:, 1], graph.is_directed(), weights)


def _weights(values: list[object]) -> np.ndarray:
    return weights_from(text_array("" if v is None else v for v in values), "the graph")
