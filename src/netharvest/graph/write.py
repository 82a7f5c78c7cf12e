"""Writing a graph in the format that a file's extension names, and saying what that leaves out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pyarrow.compute as pc

from netharvest.errors import InputError, require
from netharvest.files.atomic import require_separate
from netharvest.files.content import format_suffix
from netharvest.files.lines import write_blocks
from netharvest.files.markup import NOT_IN_XML
from netharvest.files.tables import write_table
from netharvest.graph.attributes import Attributes, AttributeSource, align_attributes, kind
from netharvest.graph.edges import EdgeList
from netharvest.graph.formats.edge_tables import described_table, write_arrows, write_edge_list
from netharvest.graph.formats.gexf import write_gexf
from netharvest.graph.formats.gml import write_gml
from netharvest.graph.formats.graphml import write_graphml
from netharvest.graph.formats.matrix_market import write_matrix_market
from netharvest.graph.formats.metis import holds_weights, write_metis
from netharvest.graph.formats.node_link import write_node_link
from netharvest.graph.formats.numbered import are_numbers
from netharvest.graph.formats.pajek import write_pajek
from netharvest.graph.read import GraphSource, read_edges


@dataclass(frozen=True)
class Format:
    """How a format is written, a table if `blocks` is None, and what it can hold."""

    blocks: Callable[[EdgeList, Attributes], Iterable[str | bytes]] | None
    direction: bool = True
    isolated: bool = True
    attributes: bool = False
    names: bool = True
    trims: bool = False
    unwritable: str | None = None
    """A pattern for the names that it cannot hold."""


_LINE_BREAK = r"[\x00\r\n]"
_TABLE = Format(None, direction=False, isolated=False, trims=True, unwritable=_LINE_BREAK)
_ARROWS = Format(write_arrows, isolated=False, unwritable=r"[\x00\t\r\n]")
_EDGE_LIST = Format(
    write_edge_list, direction=False, isolated=False, unwritable=r'[\s\x00\x0b",;|]|^[#%]|^->$'
)
_METIS = Format(write_metis, direction=False, names=False)
FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".xlsx"), _TABLE),
    ".jsonl": Format(None, direction=False, isolated=False),
    ".parquet": Format(None),
    ".arrows": _ARROWS,
    **dict.fromkeys((".edges", ".edgelist", ".ncol"), _EDGE_LIST),
    ".mtx": Format(write_matrix_market, names=False),
    ".gml": Format(write_gml, attributes=True, unwritable=r"\x00"),
    ".graphml": Format(write_graphml, attributes=True, unwritable=NOT_IN_XML),
    ".gexf": Format(write_gexf, attributes=True, unwritable=NOT_IN_XML),
    **dict.fromkeys((".net", ".pajek"), Format(write_pajek, unwritable=r"\x00")),
    **dict.fromkeys((".metis", ".graph"), _METIS),
    ".json": Format(write_node_link, attributes=True),
}


def write_graph(
    graph: GraphSource,
    path: str | Path,
    node_attributes: "AttributeSource | None" = None,
    directed: bool | None = None,
) -> list[str]:
    """Write `graph`, and return what the format could not hold.

    `node_attributes` is a frame indexed by node name, or a file with a row for each node.
    """
    require_graph_format(path)
    given = [
        Path(source) for source in (graph, node_attributes) if isinstance(source, str | PathLike)
    ]
    require_separate([*given], [Path(path)])
    return write_edges(read_edges(graph, weighted=True), path, node_attributes, directed)[1]


def require_graph_format(path: str | Path) -> None:
    require(
        format_suffix(path) in FORMATS,
        f"cannot tell which format to write to {path}. End its name in {', '.join(FORMATS)}.",
    )


def write_edges(
    given: EdgeList,
    path: str | Path,
    node_attributes: "AttributeSource | None",
    directed: bool | None,
) -> tuple[EdgeList, list[str]]:
    """The edges as written, and what was not kept."""
    edges = given.simplified(directed)
    suffix = format_suffix(path)
    chosen = _ARROWS if suffix == ".txt" and edges.directed else FORMATS[suffix]
    attributes = align_attributes(node_attributes, edges.names)
    values = [c for c in attributes.values() if chosen.attributes and kind(c) == "string"]
    for texts in [edges.names, *values] if chosen.unwritable else []:
        if len(found := texts.filter(pc.match_substring_regex(texts, chosen.unwritable))):
            raise InputError(
                f"a {suffix} file cannot hold the text {found[0].as_py()[:80]!r}. "
                "Parquet and JSON hold any."
            )
    if chosen.blocks:
        write_blocks(path, chosen.blocks(edges, attributes))
    else:
        write_table(described_table(edges) if suffix == ".parquet" else edges.table(), path)
    lost = _losses(edges, chosen) + ["node attributes"] * bool(attributes and not chosen.attributes)
    if directed is None and given.directed is None and len(given.sources) > len(edges.sources):
        merged = given.graph(directed=True, keep_loops=True).edges - len(edges.sources)
        lost += [f"opposite links ({merged:,} merged; --directed keeps them)"] * bool(merged)
    return edges, lost


def _losses(edges: EdgeList, chosen: Format) -> list[str]:
    lost = []
    if edges.directed and not chosen.direction:
        lost.append("direction" if chosen is _METIS else "direction (read it with --directed)")
    if not edges.directed and chosen is _ARROWS:
        lost.append("undirected edges (each is written both ways)")
    if not chosen.isolated and (alone := len(edges.isolated())):
        lost.append(f"nodes without an edge ({alone:,})")
    if not chosen.names and not are_numbers(edges.names):
        lost.append("names (kept in comments, which other programs pass over)")
    if chosen.trims and not edges.names.equals(pc.utf8_trim_whitespace(edges.names)):
        lost.append("blanks around names (trimmed on reading)")
    if chosen is _METIS:
        if loops := int((edges.sources == edges.targets).sum()):
            lost.append(f"loops ({loops:,})")
        if edges.weights is not None and not holds_weights(edges.weights):
            lost.append("weights (only whole positive ones fit)")
    return lost
