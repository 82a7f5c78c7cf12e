"""What the formats that declare nodes first, and then edges between their ids, have in common."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netharvest.errors import InputError, require
from netharvest.files.numbers import NotNumberError, parse_numbers
from netharvest.graph.core import text_array
from netharvest.graph.edges import EdgeList

_ENTITY = re.compile(r"&(?:#(\d{1,7})|#x[0-9a-fA-F]+|\w+);")


@dataclass
class Declarations:
    """Nodes and edges as a parser meets them. An empty weight is 1."""

    directed: bool = False
    ids: list[str] = field(default_factory=list)
    captions: dict[str, dict[int, str]] = field(default_factory=lambda: {"name": {}, "label": {}})
    sources: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    weights: list[str] = field(default_factory=list)
    arcs: list[bool] = field(default_factory=list)

    def add_edge(self, source: str, target: str, weight: str, directed: bool) -> None:
        self.sources.append(source)
        self.targets.append(target)
        self.weights.append(weight)
        self.arcs.append(directed)

    def caption(self, kind: str, text: str) -> None:
        """Give the last node its `name` or `label`."""
        self.captions[kind][len(self.ids) - 1] = text

    def edge_list(self, name: str, weighted: bool) -> EdgeList:
        require("" not in self.ids, f"{name}: a node has an empty id")
        require(len(set(self.ids)) == len(self.ids), f"{name}: two nodes have the same id")
        ids, ends = text_array(self.ids), []
        for column in (self.sources, self.targets):
            positions = pc.index_in(pa.array(column, pa.large_string()), ids)
            if positions.null_count:
                unknown = column[pc.index(positions.is_null(), True).as_py()]
                raise InputError(f"{name}: an edge names '{unknown}', which is not a node")
            ends.append(positions.to_numpy())
        weights = weights_from(pa.array(self.weights, pa.string()), name) if weighted else None
        edges = EdgeList.from_positions(self._names(), ends[0], ends[1], self.directed, weights)
        return with_directions(edges, np.array(self.arcs, dtype=bool))

    def _names(self) -> pa.Array:
        """The ids, unless they merely count the nodes, as igraph's and Gephi's do."""
        if not any(self.captions.values()):
            return text_array(self.ids)
        count = len(self.ids)
        numbers = {name.removeprefix("n").removesuffix(".0") for name in self.ids}
        if not any(numbers == set(map(str, range(first, first + count))) for first in (0, 1)):
            return text_array(self.ids)
        captions = ([found.get(at, "") for at in range(count)] for found in self.captions.values())
        return text_array(telling_apart(captions) or self.ids)


def telling_apart(candidates: Iterable[Sequence[str]]) -> Sequence[str] | None:
    """The first of these lists that gives each node a name of its own."""
    return next((n for n in candidates if all(n) and len(set(n)) == len(n)), None)


def weights_from(fields: pa.Array, name: str) -> np.ndarray:
    try:
        return parse_numbers(pc.utf8_trim_whitespace(fields), missing=1)
    except NotNumberError as error:
        raise InputError(f"{name}, edge {error.index + 1}: the weight {error}") from None


def with_directions(edges: EdgeList, is_arc: np.ndarray) -> EdgeList:
    """Directed if any edge is an arc, and then each of the others runs both ways."""
    if not len(is_arc):
        return edges
    back = edges.where(~is_arc & is_arc.any())
    return EdgeList(
        edges.names,
        np.append(edges.sources, back.targets),
        np.append(edges.targets, back.sources),
        bool(is_arc.any()),
        None if edges.weights is None else np.append(edges.weights, back.weights_or_ones()),
    )


def with_entities(texts: pa.Array, awkward: str) -> pa.Array:
    """The characters that match `awkward` as `&#34;`, for formats with no escapes of their own."""
    if not pc.any(pc.match_substring_regex(texts, awkward)).as_py():
        return texts
    escape = re.compile(awkward).sub
    spelt = [text and escape(lambda c: f"&#{ord(c[0])};", text) for text in texts.to_pylist()]
    return pa.array(spelt, pa.large_string())


def without_entities(text: str) -> str:
    """Unlike `html.unescape` alone, this leaves the `&copy=3` of a URL as it is."""

    def character(entity: re.Match[str]) -> str:
        if entity[1] and 0 < int(entity[1]) < 0xD800:
            return chr(int(entity[1]))
        return html.unescape(entity[0])

    return _ENTITY.sub(character, text)
