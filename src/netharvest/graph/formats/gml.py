"""GML, read by igraph, which unlike NetworkX accepts repeated edges."""

import re
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netharvest.errors import InputError, require
from netharvest.files.content import Content
from netharvest.files.lines import join, lines, spelt
from netharvest.files.markup import MAX_DEPTH
from netharvest.graph.attributes import Attributes, kind
from netharvest.graph.core import text_array
from netharvest.graph.edges import EdgeList
from netharvest.graph.formats.declared import (
    telling_apart,
    weights_from,
    with_entities,
    without_entities,
)

if TYPE_CHECKING:
    import igraph


def read_gml(content: Content, weighted: bool) -> EdgeList:
    graph = _parse(content)
    ends = np.array(graph.get_edgelist(), dtype=np.int64).reshape(-1, 2)
    held = [name for name in ("weight", "value") if weighted and name in graph.es.attributes()]
    weights = weights_from(text_array(_texts(graph.es[held[0]])), content.name) if held else None
    names = text_array(_node_names(graph))
    return EdgeList.from_positions(names, ends[:, 0], ends[:, 1], graph.is_directed(), weights)


def write_gml(edges: EdgeList, attributes: Attributes) -> Iterator[str | bytes]:
    yield f"graph [\n  directed {int(bool(edges.directed))}\n"
    values = [
        join(f" {re.sub(r'^(?![A-Za-z])|[^A-Za-z0-9_]', 'x', title)} ", _value(column)).fill_null(
            ""
        )
        for title, column in attributes.items()
    ]
    numbers = np.arange(len(edges.names))
    yield from lines("  node [ id ", numbers, " label ", _value(edges.names), *values, " ]")
    weight = [] if edges.weights is None else [" weight ", _value(pa.array(edges.weights))]
    yield from lines("  edge [ source ", edges.sources, " target ", edges.targets, *weight, " ]")
    yield "]\n"


def _value(column: pa.Array) -> pa.Array:
    """GML is ASCII, has no truth values, and wants a point in every real number."""
    if kind(column) == "string":
        return join('"', with_entities(column, '["&]|[^ -~]'), '"')
    text = spelt(column.cast(pa.int64()) if kind(column) == "boolean" else column)
    return pc.replace_substring_regex(text, r"^(-?\d+)e", r"\1.0e")


def read_gml_labels(content: Content, attribute: str) -> tuple[Sequence[str], list[str]]:
    """Node names, and the value of `attribute` for each."""
    graph = _parse(content)
    if attribute not in graph.vs.attributes():
        raise InputError(f"the nodes of {content.name} have no attribute '{attribute}'")
    return _node_names(graph), _texts(graph.vs[attribute])


def _parse(content: Content) -> "igraph.Graph":
    import igraph

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # About attributes that we do not read.
        path = Path(folder, "graph.gml")
        # igraph decodes only some entities. Escaped once more, all reach `_texts` as written.
        text = _shallow(content).replace("&", "&amp;")
        # NetworkX writes `1.E-07`, where igraph wants a digit after the point.
        if ".E" in text:
            text = re.sub(r'("[^"]*")|(?<=\d)\.(?=E)', r"\1", text)
        path.write_text(text, encoding="utf-8")
        try:
            return igraph.Graph.Read_GML(str(path))
        except igraph.InternalError as error:
            reason = str(error).split(": ", 1)[-1]
            raise InputError(f"{content.name} is not valid GML: {reason}") from None


def _shallow(content: Content) -> str:
    """The text, unless it nests so deep as to endanger igraph's stack."""
    text = content.text()
    marks = np.frombuffer(re.sub(r'"[^"]*"', "", text).encode(), dtype=np.uint8)
    depth = np.where(marks[(marks == ord("[")) | (marks == ord("]"))] == ord("["), 1, -1).cumsum()
    require(
        depth.max(initial=0) <= MAX_DEPTH,
        f"{content.name} is nested deeper than the limit of {MAX_DEPTH}",
    )
    return text


def _node_names(graph: "igraph.Graph") -> Sequence[str]:
    held = [name for name in ("label", "name", "id") if name in graph.vs.attributes()]
    names = telling_apart(_texts(graph.vs[name]) for name in held)
    return names or [str(position) for position in range(graph.vcount())]


def _texts(values: list[str | float]) -> list[str]:
    # igraph gives every number as a float, and a missing one as NaN.
    return [
        without_entities(value)
        if isinstance(value, str)
        else repr(value).removesuffix(".0").replace("nan", "")
        for value in values
    ]
