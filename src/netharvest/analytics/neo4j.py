"""The CSV files that Neo4j's bulk importer takes."""

import re
import shlex
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from netharvest.analytics.node_properties import COMPUTED, node_properties
from netharvest.files.atomic import require_separate
from netharvest.files.lines import lines, picked, quoted, spelt, write_blocks
from netharvest.graph.attributes import Attributes, AttributeSource, kind, table_list
from netharvest.graph.edges import EdgeList
from netharvest.graph.read import GraphSource, read_edges


def export_neo4j(
    graph: GraphSource,
    folder: str | Path,
    directed: bool | None = None,
    nodes: Iterable[AttributeSource] = (),
    header: bool | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """Write `nodes.csv` and `links.csv`, with the labels and properties that `query` has.

    Returns their counts, and the command that imports them.
    """
    tables = table_list(nodes)
    node_file, link_file = Path(folder, "nodes.csv"), Path(folder, "links.csv")
    given = [source for source in (graph, *tables) if isinstance(source, str | PathLike)]
    require_separate([*map(Path, given)], [node_file, link_file])
    edges = read_edges(graph, header, weighted=True).simplified(directed)
    properties = node_properties(edges, COMPUTED, tables, seed)
    write_blocks(node_file, _node_rows(edges, properties))
    write_blocks(link_file, _link_rows(edges))
    command = ["neo4j-admin", "database", "import", "full", "neo4j"]
    texts = [edges.names, *(column for column in properties.values() if kind(column) == "string")]
    if any(pc.any(pc.match_substring_regex(text, r"[\r\n]")).as_py() for text in texts):
        command.append("--multiline-fields=true")
    command += [f"--nodes={node_file}", f"--relationships={link_file}"]
    counts = {"nodes": len(edges.names), "edges": len(edges.sources), "directed": edges.directed}
    return {**counts, "command": shlex.join(command)}


def _node_rows(edges: EdgeList, properties: Attributes) -> Iterator[str | bytes]:
    titles = [re.sub(r"\W", "_", title) or "unnamed" for title in properties]
    typed = (f"{t}:{kind(column)}" for t, column in zip(titles, properties.values(), strict=True))
    yield ",".join(["name:ID", *typed, ":LABEL"]) + "\n"
    parts = []
    for column in [edges.names, *properties.values()]:
        text = quoted(column, "") if kind(column) == "string" else spelt(column)
        parts += [text.fill_null(""), ","]
    yield from lines(*parts, "Node")


def _link_rows(edges: EdgeList) -> Iterator[str | bytes]:
    names = quoted(edges.names, "")
    sources, targets = picked(names, edges.sources), picked(names, edges.targets)
    yield ":START_ID,:END_ID,weight:double,:TYPE\n"
    yield from lines(sources, ",", targets, ",", edges.weights_or_ones(), ",LINK")
