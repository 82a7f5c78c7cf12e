"""The values that a graph database keeps on each node: ours, and those of the user's tables."""

from collections.abc import Collection, Iterable

import pyarrow as pa

from netharvest.errors import require, require_choice
from netharvest.graph.attributes import Attributes, AttributeSource, align_attributes
from netharvest.graph.edges import EdgeList
from netharvest.graph.read import read_graph

COMPUTED = ("community", "component", "pagerank")


def node_properties(
    edges: EdgeList, computed: Collection[str], tables: Iterable[AttributeSource], seed: int
) -> Attributes:
    """A column of the user's takes the place of a computed one with its name."""
    found: Attributes = {}
    for table in tables:
        for title, column in align_attributes(table, edges.names).items():
            taken = title.lower() in map(str.lower, found)
            require(not taken, f"two node tables have a column '{title}'; rename one")
            found[title] = column
    for title in computed:
        require_choice("node property", title, COMPUTED)
        if title not in map(str.lower, found):
            found[title] = _compute(title, edges, seed)
    return found


def _compute(title: str, edges: EdgeList, seed: int) -> pa.Array:
    from netharvest.analytics.measures import components, pagerank
    from netharvest.graph.communities import detect_communities, to_igraph

    # Signed weights, as of a trust network, mean nothing to these measures.
    weighted = edges.weights is not None and bool((edges.weights >= 0).all())
    if title == "community":
        graph = to_igraph(read_graph(edges, weighted=weighted))
        return pa.array(detect_communities(graph, "leiden", seed))
    table = pagerank(edges, weighted=weighted) if title == "pagerank" else components(edges)
    return pa.array(table["value"])
