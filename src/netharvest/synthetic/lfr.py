"""LFR benchmark networks (Lancichinetti, Fortunato and Radicchi, 2008), with equal communities."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from netharvest.compiled.rng import new_rng
from netharvest.errors import InputError
from netharvest.graph.core import Graph, number_names, numbered_names
from netharvest.seeds import derive_seed
from netharvest.synthetic.lfr_request import DEGREE_TOLERANCE, MIXING_TOLERANCE, LfrRequest
from netharvest.synthetic.wiring import wire

_ATTEMPTS = 5


@dataclass(frozen=True)
class Lfr:
    """A generated network, each node's community, and what was asked for."""

    graph: Graph
    community: np.ndarray
    request: LfrRequest

    @property
    def degree(self) -> float:
        return len(self.graph.indices) / self.graph.nodes

    @property
    def mixing(self) -> float:
        """The share of edges that leave their community."""
        tails = np.repeat(self.community, self.graph.degrees)
        return float(np.mean(tails != self.community[self.graph.indices]))

    def labels(self) -> pd.DataFrame:
        return pd.DataFrame({"node": self.graph.names.to_pandas(), "label": self.community})

    def summary(self) -> dict[str, Any]:
        return {
            "nodes": self.graph.nodes,
            "edges": self.graph.edges,
            "directed": self.graph.directed,
            "requested": asdict(self.request),
            "realised": {
                "degree": self.degree,
                "max_degree": int(self.graph.degrees.max()),
                "max_degree_allowed": self.request.fitting_max_degree,
                "community_size": self.graph.nodes / self.request.communities,
                "mixing": self.mixing,
            },
        }


def generate_lfr(
    nodes: int = 5000,
    degree: float = 15,
    max_degree: int = 300,
    community_size: int = 300,
    mixing: float = 0.1,
    directed: bool = False,
    seed: int = 0,
) -> Lfr:
    """A simple, connected network whose degrees follow a power law of exponent 2.

    Its mean degree is within 3% of `degree`, and its mixing within 0.02 of `mixing`.

    >>> round(generate_lfr(nodes=1000, degree=10, community_size=100, mixing=0.3).mixing, 1)
    0.3
    """
    request = LfrRequest(nodes, degree, max_degree, community_size, mixing, directed)
    for attempt in range(_ATTEMPTS):
        network = _attempt(request, derive_seed(seed, "lfr", attempt))
        if (
            abs(network.degree / degree - 1) <= DEGREE_TOLERANCE
            and abs(network.mixing - mixing) <= MIXING_TOLERANCE
        ):
            return network
    raise InputError(
        f"no simple, connected network was found with degree {degree:g} and mixing {mixing:g}; the "
        f"last try had {network.degree:.2f} and {network.mixing:.3f}. Lower the maximum degree, "
        "or use more nodes."
    )


def _attempt(request: LfrRequest, seed: int) -> Lfr:
    rng = np.random.default_rng(seed)
    nodes, communities = request.nodes, request.communities
    # Dealt round the communities like cards, highest first, the degrees give each community about
    # the same number of stubs. Otherwise, with few communities, outside stubs lack partners.
    rounds = -(-nodes // communities)
    dealt = rng.permuted(np.tile(np.arange(communities, dtype=np.int32), (rounds, 1)), axis=1)
    order = np.argsort(dealt.ravel()[:nodes], kind="stable")
    community, degrees = dealt.ravel()[order], _power_law(request, rng)[order]
    degrees = _round_keeping_sum(degrees, rng)
    outside = _round_keeping_sum(degrees * request.mixing, rng)
    inside, node = degrees - outside, np.arange(nodes, dtype=np.int32)
    barred_inside, barred_outside = node, community
    if request.directed:
        # In-degrees are the out-degrees of the same community in another order.
        twin = np.lexsort((rng.random(nodes), community))
        inside, outside = np.append(inside, inside[twin]), np.append(outside, outside[twin])
        barred_inside, barred_outside = np.tile(node, 2), np.tile(community, 2)

    stream = new_rng(seed)
    within = wire(inside, community, communities, barred_inside, request.directed, stream)
    between = wire(outside, community, 1, barred_outside, request.directed, stream)
    # Shuffled, so that a node's name tells neither its degree nor its community.
    names, _ = number_names(numbered_names(nodes))
    position = rng.permutation(node)
    sources, targets = (position[np.append(*ends)] for ends in zip(within, between, strict=True))
    graph = Graph.from_edges(names, sources, targets, request.directed)
    community = community[np.argsort(position)]
    return Lfr(_connected(graph, rng), community, request)


def _power_law(request: LfrRequest, rng: np.random.Generator) -> np.ndarray:
    """Real-valued degrees, highest first, one from each quantile of a law with the asked mean."""
    quantiles = (np.arange(request.nodes) + rng.random(request.nodes)) / request.nodes
    highest = request.fitting_max_degree
    low, high = 1e-3, float(highest)
    for _ in range(24):
        lowest = (low * high) ** 0.5
        # No node may be left without an edge.
        degrees = np.maximum(1, 1 / (1 / highest + quantiles * (1 / lowest - 1 / highest)))
        low, high = (lowest, high) if degrees.mean() < request.degree else (low, lowest)
    return np.minimum(degrees, highest)


def _round_keeping_sum(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Round each value up or down so that the errors never add up to more than one."""
    whole = np.floor(values + 1e-9)
    carried = np.floor(np.cumsum(np.maximum(values - whole, 0)) + rng.random())
    return (whole + np.diff(carried, prepend=0)).astype(np.int64)


def _connected(graph: Graph, rng: np.random.Generator) -> Graph:
    """Tie each stray component to the largest, by an edge between nodes of low degree."""
    connection = "weak" if graph.directed else "strong"
    count, component = connected_components(graph.matrix(), connection=connection)
    if count == 1:
        return graph
    order = np.lexsort((graph.degrees, component))
    starts = np.searchsorted(component[order], np.arange(count))
    largest = np.bincount(component).argmax()
    strays = order[np.delete(starts, largest)]
    hosts = order[component[order] == largest]
    sources, targets, _ = graph.edge_arrays()
    anchors = rng.choice(hosts[: len(hosts) // 2 + 1], len(strays))
    return Graph.from_edges(
        graph.names, np.append(sources, strays), np.append(targets, anchors), graph.directed
    )
