"""An order of edges in which sums over them stay in the processor's cache."""

import numpy as np

from netharvest.graph.core import Graph

_BLOCK_BITS = 16


def blocked_arcs(graph: Graph) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Tails, heads and weights, by blocks of heads and within a block by tails.

    Tails are then read in order and heads lie close together, which on a million nodes halves
    the time of each pass.
    """
    bits = max(_BLOCK_BITS, graph.nodes.bit_length() - 8)
    order = np.argsort((graph.indices >> bits).astype(np.uint8), kind="stable")
    weights = None if graph.weights is None else graph.weights[order]
    return graph.tails().take(order), graph.indices.take(order), weights
