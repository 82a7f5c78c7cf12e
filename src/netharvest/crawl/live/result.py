"""What a live crawl found, and the files that it leaves."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from netharvest.crawl.live.explorer import Explorer
from netharvest.crawl.state import IN
from netharvest.files.tables import write_table
from netharvest.graph.core import Graph, number_names, text_array
from netharvest.graph.write import write_graph

# Neither XML nor UTF-8 can hold these, so they are written as escapes.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _writable(text: str) -> str:
    return _UNWRITABLE.sub(lambda character: ascii(character[0])[1:-1], text)


@dataclass(frozen=True)
class LiveCrawl:
    graph: Graph
    nodes: pd.DataFrame
    """`node, explored, status, reason, first_query`, in the order observed."""
    queries: int

    @classmethod
    def of(cls, explorer: Explorer, directed: bool) -> "LiveCrawl":
        names = [_writable(str(name)) for name in explorer.names]
        ordered, (position,) = number_names(text_array(names))
        arcs = [np.empty((2, 0), dtype=np.int64)]
        for told in explorer.history:
            ends = np.stack([np.full(len(told.neighbours), told.node), told.neighbours])
            arcs.append(ends[::-1] if told.side == IN else ends)
        sources, targets = position[np.hstack(arcs)]
        table = pd.DataFrame({"node": names, "explored": False, "status": "seen", "reason": ""})
        table.loc[list(explorer.first_query), "status"] = "partial"
        table.loc[explorer.nodes["closed"], "status"] = "explored"
        table.loc[explorer.nodes["closed"] & explorer.nodes["believed"], "status"] = "believed"
        if explorer.problems:
            problems = pd.DataFrame.from_dict(explorer.problems, orient="index").map(_writable)
            table.loc[problems.index, ["status", "reason"]] = problems.to_numpy()
        table["explored"] = table["status"] == "explored"
        table["first_query"] = pd.Series(explorer.first_query, dtype="Int64")
        return cls(Graph.from_edges(ordered, sources, targets, directed), table, explorer.queries)

    def to_networkx(self) -> nx.Graph:
        graph = nx.DiGraph() if self.graph.directed else nx.Graph()
        for row in self.nodes.to_dict("records"):
            known = {key: value for key, value in row.items() if value not in ("", None)}
            graph.add_node(known.pop("node"), label=row["node"], **known)
        graph.add_edges_from(self.graph.edge_table().to_numpy().tolist())
        return graph

    def write(self, folder: Path) -> None:
        write_graph(self.graph, folder / "edges.parquet")
        write_table(self.nodes, folder / "nodes.parquet")
        described = self.nodes.assign(label=self.nodes["node"]).set_index("node")
        write_graph(self.graph, folder / "graph.graphml", described)

    def summary(self) -> dict[str, Any]:
        statuses = self.nodes["status"]
        return {
            "nodes": self.graph.nodes,
            "edges": self.graph.edges,
            "directed": self.graph.directed,
            "queries": self.queries,
            "explored": int((statuses == "explored").sum()),
            "unavailable": int(statuses.isin(["unavailable", "refused"]).sum()),
            "failed": int((statuses == "failed").sum()),
            "exhausted": not statuses.isin(["seen", "partial"]).any(),
        }
