"""The commands `coreference` and `cluster`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import netharvest
from netharvest.blogs.methods import CYCLES, DEFINITIONS, METHODS, WEIGHTINGS, Method
from netharvest.cli.options import Header, Json, Output, Seed, SubscriptionsFile, Threads
from netharvest.cli.outputs import check_tables, write_tables
from netharvest.cli.printing import show
from netharvest.errors import require

Threshold = Annotated[float, Option(help="Keep pairs with at least this relatedness, in bits.")]
Undirected = Annotated[bool, Option("--undirected", help="Count each link both ways.")]


def coreference(
    subscriptions: SubscriptionsFile,
    output: Output,
    threshold: Threshold = 0,
    undirected: Undirected = False,
    header: Header = None,
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Relate blogs by the feeds that they share, as a table `source, target, weight`."""
    check_tables([subscriptions], [output])
    arcs = netharvest.read_subscriptions(subscriptions, undirected, header)
    graph = netharvest.coreference(arcs, threshold, threads)
    write_tables({output: graph.edge_table})
    counts = {"subscriptions": arcs.edges, "blogs": graph.nodes, "edges": graph.edges}
    show({**counts, "blogs_without_edges": int((graph.degrees == 0).sum())}, as_json)


def cluster(
    subscriptions: SubscriptionsFile,
    output: Output,
    method: Annotated[str, Option(help=f"{', '.join(METHODS)} or cdlib:NAME.")] = Method.name,
    threshold: Threshold = 0,
    labels: Annotated[Path | None, Option(help="A table `node, label`, only for scores.")] = None,
    cycles: Annotated[str, Option(help=f"Radicchi: {', '.join(CYCLES)}.")] = Method.cycles,
    definition: Annotated[
        str, Option(help=f"Radicchi: {', '.join(DEFINITIONS)}.")
    ] = Method.definition,
    weighting: Annotated[
        str, Option(help=f"Radicchi: {', '.join(WEIGHTINGS)}.")
    ] = Method.weighting,
    tolerance: Annotated[
        float, Option(help="Batch Radicchi: remove edges within this share of the lowest.")
    ] = Method.tolerance,
    dendrogram: Annotated[
        Path | None, Option(help="Radicchi: write the nested communities.")
    ] = None,
    seed: Seed = 0,
    undirected: Undirected = False,
    header: Header = None,
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Find blog communities, as a table `blog, cluster`."""
    chosen = Method(method, cycles, definition, weighting, tolerance)
    require(chosen.is_radicchi or not dendrogram, "only the Radicchi methods make a dendrogram")
    check_tables([subscriptions, labels], [output, dendrogram])
    arcs = netharvest.read_subscriptions(subscriptions, undirected, header)
    found = netharvest.cluster(arcs, chosen, threshold, labels, seed=seed, threads=threads)
    write_tables({output: lambda: found.clusters, dendrogram: lambda: found.dendrogram})
    show(found.scores, as_json)
