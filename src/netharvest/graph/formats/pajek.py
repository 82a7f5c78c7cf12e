"""Pajek's `.net` files."""

import re
from collections.abc import Iterator

import numpy as np

from netharvest.errors import InputError, require
from netharvest.files.content import Content
from netharvest.files.lines import lines
from netharvest.files.numbers import NUMBER
from netharvest.graph.attributes import Attributes
from netharvest.graph.edges import EdgeList
from netharvest.graph.formats.declared import Declarations, with_entities, without_entities
from netharvest.graph.formats.numbered import MAX_ISOLATED_NODES

OPENING = re.compile(r"(%.*\n\s*)*\*(vertices|network)\b", re.IGNORECASE)
_VERTEX = re.compile(r'(\S+)\s*(?:"(.*?)"(?!\S)|(\S*))')
_NETWORK = {"*vertices", "*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix"}


def read_pajek(content: Content, weighted: bool) -> EdgeList:
    found, section, matrix_rows = Declarations(), "", 0
    for number, line in enumerate(re.split(r"\r\n?|\n", content.text()), start=1):
        fields = line.split()
        if not fields or fields[0].startswith("%"):
            continue
        try:
            if fields[0].startswith("*"):
                if fields[0].lower() not in _NETWORK and found.ids:
                    break  # A project file goes on with partitions and vectors.
                section = fields[0].lower()
                found.directed |= section in ("*arcs", "*arcslist", "*matrix")
                if section == "*vertices":
                    found.ids = _vertex_ids(fields, len(content.data))
                    first_kind = int(fields[2]) if len(fields) > 2 else 0
            elif section == "*vertices":
                vertex = _VERTEX.match(line.strip())
                assert vertex
                label = without_entities(vertex[2] or vertex[3] or "")
                found.captions["label"][int(vertex[1]) - 1] = label
            elif section in ("*arcs", "*edges"):
                # Drawing options may follow, with or without a weight before them.
                weight = fields[2] if len(fields) > 2 and not fields[2].isalpha() else ""
                found.add_edge(fields[0], fields[1], weight, section == "*arcs")
            elif section in ("*arcslist", "*edgeslist"):
                for target in fields[1:]:
                    found.add_edge(fields[0], target, "", section == "*arcslist")
            else:
                require(section == "*matrix" and found.ids, "expected *Vertices")
                matrix_rows += 1
                for column, weight in enumerate(fields, start=first_kind + 1):
                    if not re.match(NUMBER, weight) or float(weight):
                        found.add_edge(str(matrix_rows), str(column), weight, True)
        except (ValueError, IndexError) as error:
            problem = error if isinstance(error, InputError) else f"this is not a line of {section}"
            raise InputError(f"{content.name}, line {number}: {problem}") from None
    return found.edge_list(content.name, weighted)


def _vertex_ids(fields: list[str], file_size: int) -> list[str]:
    count = int(fields[1])
    require(
        count <= file_size + MAX_ISOLATED_NODES,
        f"more than {MAX_ISOLATED_NODES:,} nodes would have no edge",
    )
    return list(map(str, range(1, count + 1)))


def write_pajek(edges: EdgeList, _: Attributes) -> Iterator[str | bytes]:
    yield f"*Vertices {len(edges.names)}\n"
    labels = with_entities(edges.names, r'["&\\\x00-\x1f]')
    yield from lines(np.arange(1, len(labels) + 1), ' "', labels, '"')
    yield "*Arcs\n" if edges.directed else "*Edges\n"
    weight = [] if edges.weights is None else [" ", edges.weights]
    yield from lines(edges.sources + 1, " ", edges.targets + 1, *weight)
