"""GEXF, Gephi's own format."""

from collections.abc import Iterator

import numpy as np

from netharvest.files.content import Content
from netharvest.files.lines import join, lines, picked, spelt
from netharvest.files.markup import escaped, scan_xml
from netharvest.graph.attributes import Attributes, kind
from netharvest.graph.core import text_array
from netharvest.graph.edges import EdgeList
from netharvest.graph.formats.declared import Declarations


def read_gexf(content: Content, weighted: bool) -> EdgeList:
    found = Declarations()

    def opened(element: str, attributes: dict[str, str]) -> None:
        if element == "edge":
            said = attributes.get("type")
            directed = found.directed if said is None else said == "directed"
            weight = attributes.get("weight", "")
            found.add_edge(attributes["source"], attributes["target"], weight, directed)
        elif element == "node":
            found.ids.append(attributes["id"])
            found.caption("label", attributes.get("label", ""))
        elif element == "graph":
            found.directed = attributes.get("defaultedgetype") == "directed"

    scan_xml(content, "gexf", opened, lambda _element, _text: None)
    return found.edge_list(content.name, weighted)


def write_gexf(edges: EdgeList, attributes: Attributes) -> Iterator[str | bytes]:
    names = escaped(edges.names)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'
    direction = "directed" if edges.directed else "undirected"
    yield f'<graph mode="static" defaultedgetype="{direction}">\n<attributes class="node">\n'
    values = []
    titles = escaped(text_array(attributes)).to_pylist()
    for at, (title, column) in enumerate(zip(titles, attributes.values(), strict=True)):
        yield f'<attribute id="{at}" title="{title}" type="{kind(column)}"/>\n'
        value = join(f'<attvalue for="{at}" value="', escaped(spelt(column)), '"/>')
        values.append(value.fill_null(""))
    yield "</attributes>\n<nodes>\n"
    ending = ['"><attvalues>', *values, "</attvalues></node>"] if values else ['"/>']
    yield from lines('<node id="', names, '" label="', names, *ending)
    yield "</nodes>\n<edges>\n"
    sources, targets = picked(names, edges.sources), picked(names, edges.targets)
    weight = [] if edges.weights is None else ['" weight="', edges.weights]
    numbers = np.arange(len(sources))
    yield from lines(
        '<edge id="', numbers, '" source="', sources, '" target="', targets, *weight, '"/>'
    )
    yield "</edges>\n</graph>\n</gexf>\n"
