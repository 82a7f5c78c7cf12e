"""METIS: a line of neighbours for each node, undirected, with whole positive weights."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netharvest.errors import InputError, require
from netharvest.files.content import Content
from netharvest.files.lines import join, lines, spelt
from netharvest.files.rows import holds
from netharvest.graph.attributes import Attributes
from netharvest.graph.core import Graph, text_array
from netharvest.graph.edges import EdgeList
from netharvest.graph.formats.declared import weights_from
from netharvest.graph.formats.numbered import (
    commented_names,
    name_comments,
    node_numbers,
    whole_numbers,
)

_HEADER = re.compile(r"(\d{1,18})\s+(\d{1,18})(?:\s+0*([01]{1,3})(?:\s+(\d{1,4}))?)?", re.ASCII)


def read_metis(content: Content, weighted: bool) -> EdgeList:
    rows = pc.split_pattern_regex(text_array([content.text()]), r"\r\n?|\n").values
    rows = pc.ascii_trim_whitespace(rows)
    # An empty line is a node without neighbours, so only comments and the two ends can go.
    numbers = np.flatnonzero(~holds(pc.starts_with(rows, "%")))
    filled = np.flatnonzero(holds(pc.not_equal(rows.take(numbers), "")))
    header = _HEADER.fullmatch(rows[numbers[filled[0]]].as_py()) if len(filled) else None
    require(header, f"{content.name} is not a METIS file, which starts with `NODES EDGES`")
    assert header
    nodes, edges, flags = int(header[1]), int(header[2]), (header[3] or "").zfill(3)
    require(
        filled[-1] - filled[0] <= nodes < len(numbers) - filled[0],
        f"{content.name} does not have a line for each of its {nodes} nodes. Was it cut short?",
    )
    numbers = numbers[filled[0] + 1 :][:nodes]
    rows = rows.take(numbers)
    fields = pc.ascii_split_whitespace(pc.if_else(pc.equal(rows, ""), None, rows))
    tails, values = pc.list_parent_indices(fields).to_numpy(), fields.flatten()
    # A line may open with the node's own size and weights.
    skipped, step = int(flags[0]) + int(flags[1]) * int(header[4] or 1), 1 + int(flags[2])
    place = np.arange(len(tails)) - np.searchsorted(tails, np.arange(nodes))[tails] - skipped
    at = np.flatnonzero((place >= 0) & (place % step == 0))
    require(
        len(at) == 2 * edges and (place >= 0).sum() == step * len(at),
        f"{content.name} announces {edges} edges, each to be listed from both ends, "
        f"but lists {len(at)} neighbours. Was it cut short?",
    )
    heads = whole_numbers(values.take(at)) - 1
    if len(wrong := np.flatnonzero((heads < 0) | (heads >= nodes))):
        line = numbers[tails[at[wrong[0]]]] + 1
        raise InputError(f"{content.name}, line {line}: expected node numbers from 1 to {nodes}")
    weights = weights_from(values.take(at + 1), content.name) if weighted and step == 2 else None
    names = commented_names(content, nodes)
    return EdgeList.from_positions(names, tails[at], heads, False, weights)


def holds_weights(weights: np.ndarray) -> bool:
    return bool(((weights >= 1) & (weights < 2**31) & (weights % 1 == 0)).all())


def write_metis(edges: EdgeList, _: Attributes) -> Iterator[str | bytes]:
    number = node_numbers(edges.names) - 1
    ends = number[edges.sources], number[edges.targets]
    graph = Graph.from_edges(edges.names, *ends, False, edges.weights)
    entries = spelt(graph.indices + 1)
    if weighted := edges.weights is not None and holds_weights(edges.weights):
        assert graph.weights is not None
        entries = join(entries, " ", graph.weights.astype(np.int64))
    yield from name_comments(edges.names)
    yield f"{graph.nodes} {graph.edges}{' 1' * weighted}\n"
    yield from lines(
        pc.binary_join(pa.LargeListArray.from_arrays(graph.indptr, entries), spelt(" "))
    )
