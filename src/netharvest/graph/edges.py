"""Edges as a source gave them, before anyone has decided whether they are directed."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from netharvest.graph.core import Graph, number_names


@dataclass(frozen=True)
class EdgeList:
    """Positions in sorted `names`. `directed` is what the format declares, if it does."""

    names: pa.Array
    sources: np.ndarray
    targets: np.ndarray
    directed: bool | None

    @classmethod
    def from_names(
        cls,
        sources: pa.Array,
        targets: pa.Array,
        directed: bool | None = None,
        nodes: pa.Array | None = None,
    ) -> "EdgeList":
        """`nodes` may add names that no edge touches."""
        names, positions = number_names(sources, targets, *([] if nodes is None else [nodes]))
        return cls(names, positions[0], positions[1], directed)

    @classmethod
    def from_graph(cls, graph: Graph) -> "EdgeList":
        sources, targets, _ = graph.edge_arrays()
        return cls(graph.names, sources, targets, graph.directed)

    def graph(self, directed: bool | None = None, keep_loops: bool = False) -> Graph:
        """Directed as asked, or else as declared, or else not."""
        directed = bool(self.directed) if directed is None else directed
        sources, targets = self.sources, self.targets
        if directed and self.directed is False:
            sources, targets = np.append(sources, targets), np.append(targets, sources)
        return Graph.from_edges(self.names, sources, targets, directed, keep_loops=keep_loops)
