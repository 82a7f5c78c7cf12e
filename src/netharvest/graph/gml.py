"""GML, through igraph, which unlike NetworkX accepts repeated edges."""

import html
import tempfile
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from netharvest.errors import InputError
from netharvest.files.content import Content
from netharvest.graph.core import number_names, text_array
from netharvest.graph.edges import EdgeList

if TYPE_CHECKING:
    import igraph


def read_gml(content: Content) -> EdgeList:
    graph = _parse(content)
    names, (positions,) = number_names(text_array(_node_names(graph)))
    ends = positions[np.array(graph.get_edgelist(), dtype=np.int64).reshape(-1, 2)]
    return EdgeList(names, ends[:, 0], ends[:, 1], graph.is_directed())


def read_gml_labels(content: Content, attribute: str) -> tuple[list[str], list[str]]:
    """Node names, and the value of `attribute` for each."""
    graph = _parse(content)
    if attribute not in graph.vs.attributes():
        raise InputError(f"the nodes of {content.name} have no attribute '{attribute}'")
    return _node_names(graph), _texts(graph, attribute)


def _parse(content: Content) -> "igraph.Graph":
    import igraph

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # About attributes that we do not read.
        path = Path(folder, "graph.gml")
        # igraph decodes only some entities. Escaped once more, all reach `_texts` as written.
        path.write_text(content.text().replace("&", "&amp;"), encoding="utf-8")
        try:
            return igraph.Graph.Read_GML(str(path))
        except igraph.InternalError as error:
            reason = str(error).split(": ", 1)[-1]
            raise InputError(f"{content.name} is not valid GML: {reason}") from None


def _node_names(graph: "igraph.Graph") -> list[str]:
    """The first attribute that tells all nodes apart."""
    for attribute in ("label", "name", "id"):
        if attribute in graph.vs.attributes():
            names = _texts(graph, attribute)
            if all(names) and len(set(names)) == len(names):
                return names
    return [str(position) for position in range(graph.vcount())]


def _texts(graph: "igraph.Graph", attribute: str) -> list[str]:
    # igraph gives every number as a float, and a missing one as NaN.
    return [
        html.unescape(value) if isinstance(value, str) else f"{value:.17g}".replace("nan", "")
        for value in graph.vs[attribute]
    ]
