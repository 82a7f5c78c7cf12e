"""Sharing nodes out among machines. Each edge that is cut costs a message over the network."""

import heapq
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from netharvest.errors import require
from netharvest.graph.communities import detect_communities, to_igraph
from netharvest.graph.core import Graph
from netharvest.graph.read import GraphSource, read_graph

if TYPE_CHECKING:
    import pandas as pd

MACHINES = 8


@dataclass(frozen=True)
class Partitions:
    """Each node's machine, by each method."""

    graph: Graph
    machines: dict[str, np.ndarray]

    def summary(self) -> dict[str, dict[str, float]]:
        """The share of edges cut, and the share of nodes on the fullest machine."""
        return {
            method: {
                "edges_cut": cut_share(self.graph, machine),
                "largest_part": float(np.bincount(machine).max() / len(machine)),
            }
            for method, machine in self.machines.items()
        }

    def table(self) -> "pd.DataFrame":
        return pa.table({"node": self.graph.names, **self.machines}).to_pandas()


def partition(graph: GraphSource, machines: int = MACHINES, seed: int = 0) -> Partitions:
    """Partition by a hash of the names, as Pregel does, and by Louvain communities."""
    graph = read_graph(graph, weighted=False)
    require(graph.edges, "the graph holds no edges but loops")
    require(1 <= machines < 2**31, f"there must be at least one machine, not {machines}")
    community = detect_communities(to_igraph(graph), "louvain", seed)
    return Partitions(
        graph, {"hash": by_hash(graph, machines), "community": by_community(community, machines)}
    )


def by_hash(graph: Graph, machines: int = MACHINES) -> np.ndarray:
    from pandas.util import hash_array

    hashes = hash_array(graph.names.to_numpy(zero_copy_only=False), categorize=False)
    return (hashes % np.uint64(machines)).astype(np.int64)


def by_community(community: np.ndarray, machines: int = MACHINES) -> np.ndarray:
    """Communities, largest first, each on the emptiest machine.

    No machine takes more than a tenth over its share, or one machine for all would cut nothing.
    What does not fit spills to the next emptiest.
    """
    capacity = -(-11 * len(community) // (10 * machines))
    members = np.split(np.argsort(community, kind="stable"), np.bincount(community).cumsum()[:-1])
    loads = [(0, machine) for machine in range(min(machines, len(community)))]
    placed = np.empty(len(community), dtype=np.int64)
    for waiting in sorted(members, key=len, reverse=True):
        while len(waiting):
            load, machine = loads[0]
            taken, waiting = waiting[: capacity - load], waiting[capacity - load :]
            placed[taken] = machine
            heapq.heapreplace(loads, (load + len(taken), machine))
    return placed


def cut_share(graph: Graph, machine: np.ndarray) -> float:
    return float(np.mean(np.repeat(machine, graph.degrees) != machine[graph.indices]))
