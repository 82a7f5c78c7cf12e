"""GraphML, as NetworkX, igraph, Gephi and yEd write it."""

from collections.abc import Iterator

from netharvest.files.content import Content
from netharvest.files.lines import join, lines, picked, spelt
from netharvest.files.markup import escaped, scan_xml
from netharvest.graph.attributes import Attributes, kind
from netharvest.graph.core import text_array
from netharvest.graph.edges import EdgeList
from netharvest.graph.formats.declared import Declarations


class _Reader(Declarations):
    def __init__(self) -> None:
        super().__init__()
        self.meanings: dict[str, str] = {}
        self.owner = self.key = self.default_weight = ""

    def opened(self, element: str, attributes: dict[str, str]) -> None:
        if element == "edge":
            said = attributes.get("directed")
            directed = self.directed if said is None else said in ("true", "1")
            self.add_edge(attributes["source"], attributes["target"], self.default_weight, directed)
            self.owner = element
        elif element == "data":
            self.key = attributes["key"]
        elif element == "node":
            self.ids.append(attributes["id"])
            self.owner = element
        elif element == "key":
            self.key = attributes["id"]
            meaning = attributes.get("attr.name", self.key).lower()
            if meaning != "weight" or attributes.get("for") != "node":
                self.meanings[self.key] = meaning
        elif element == "graph":
            self.directed, self.owner = attributes.get("edgedefault") == "directed", ""
        elif element == "hyperedge":
            raise ValueError("hyperedges are not read")

    def closed(self, element: str, text: str) -> None:
        meaning = self.meanings.get(self.key)
        if element == "data":
            if self.owner == "edge" and meaning == "weight":
                self.weights[-1] = text
            elif self.owner == "node" and meaning in self.captions:
                self.caption(meaning, text)
        elif element in ("node", "edge"):
            self.owner = ""
        elif element == "default" and meaning == "weight":
            self.default_weight = text
        elif element == "NodeLabel" and self.owner == "node":
            self.caption("label", text.strip())


def read_graphml(content: Content, weighted: bool) -> EdgeList:
    reader = _Reader()
    scan_xml(content, "graphml", reader.opened, reader.closed)
    return reader.edge_list(content.name, weighted)


def write_graphml(edges: EdgeList, attributes: Attributes) -> Iterator[str | bytes]:
    names = escaped(edges.names)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    yield '<key id="label" for="node" attr.name="label" attr.type="string"/>\n'
    data = [join('<data key="label">', names, "</data>")]
    titles = escaped(text_array(attributes)).to_pylist()
    for at, (title, column) in enumerate(zip(titles, attributes.values(), strict=True)):
        yield f'<key id="d{at}" for="node" attr.name="{title}" attr.type="{kind(column)}"/>\n'
        data.append(join(f'<data key="d{at}">', escaped(spelt(column)), "</data>").fill_null(""))
    if edges.weights is not None:
        yield '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>\n'
    yield f'<graph edgedefault="{"directed" if edges.directed else "undirected"}">\n'
    yield from lines('<node id="', names, '">', *data, "</node>")
    sources, targets = picked(names, edges.sources), picked(names, edges.targets)
    ending = (
        ['"/>']
        if edges.weights is None
        else ['"><data key="weight">', edges.weights, "</data></edge>"]
    )
    yield from lines('<edge source="', sources, '" target="', targets, *ending)
    yield "</graph>\n</graphml>\n"
