"""Reading named nodes beside igraph's `Read_Ncol`, on one core. Goal: 2× at 10⁷."""

from functools import partial

import igraph
import pyarrow

from benchmarks.measuring import Rows, ratio, seconds
from benchmarks.networks import edge_list
from netharvest import read_graph


def rows() -> Rows:
    pyarrow.set_cpu_count(1)
    for nodes in (10_000, 1_000_000):
        path = str(edge_list(nodes))
        ours = seconds(partial(read_graph, path), 2)
        theirs = seconds(partial(igraph.Graph.Read_Ncol, path, weights=False, directed=False), 1)
        yield {
            "edges": f"{10 * nodes:,}",
            "ours": f"{ours:.2f} s",
            "speed": ratio(theirs, ours, 2 * (nodes == 1_000_000)),
        }
