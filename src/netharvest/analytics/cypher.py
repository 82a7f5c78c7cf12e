"""Cypher on an embedded ladybug database of `(:Node {name})` and `[:LINK {weight}]`."""

import re
from collections.abc import Collection, Iterable, Mapping
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import ladybug
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from netharvest.analytics.node_properties import COMPUTED, node_properties
from netharvest.errors import InputError, require
from netharvest.files.atomic import atomic_path, require_separate
from netharvest.graph.attributes import Attributes, AttributeSource, kind, table_list
from netharvest.graph.edges import EdgeList
from netharvest.graph.read import GraphSource, read_edges

SUFFIX = ".lbug"
FORMAT_VERSION = 1
MAX_HOPS = 65_534  # ladybug counts hops in 16 bits, and wraps round beyond them.
WALK_SECONDS = 20
_TYPES = {"boolean": "BOOL", "long": "INT64", "double": "DOUBLE", "string": "STRING"}
_STRING = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_OPEN_ENDED = re.compile(
    r"-\s*\[[^\]*]*\*\s*(TRAIL|ACYCLIC)?\s*(\d*\s*\.\.)?\s*[\]({]", re.IGNORECASE
)
_USE_SHORTEST = "For shortest paths and reachability, write -[:LINK* SHORTEST]->."
# By default ladybug reserves 8 TiB of addresses, which a cluster's or a container's limit forbids.
_LARGEST_DATABASE = 1 << 38


class GraphDatabase:
    """A graph to query many times. `GraphDatabase("web.lbug")` opens one that was saved.

    Nodes have the `computed` properties, and the columns of the tables `nodes`. An undirected
    edge is stored once, so match it with `-[:LINK]-`. A saved database opens read-only.
    """

    def __init__(
        self,
        graph: GraphSource,
        directed: bool | None = None,
        nodes: Iterable[AttributeSource] = (),
        computed: Collection[str] = COMPUTED,
        save: str | Path | None = None,
        header: bool | None = None,
        seed: int = 0,
    ) -> None:
        nodes = table_list(nodes)
        if isinstance(graph, str | PathLike) and Path(graph).suffix == SUFFIX:
            unchanged = directed is None and not nodes and not save
            require(unchanged, f"{graph} is a saved database; its direction and nodes are fixed")
            require(Path(graph).is_file(), f"{graph}: no such file")
            self._open(fspath(graph), read_only=True)
        else:
            if save:
                require(Path(save).suffix == SUFFIX, f"end the database's name in {SUFFIX}")
                given = [source for source in (graph, *nodes) if isinstance(source, str | PathLike)]
                require_separate([*map(Path, given)], [Path(save)])
            edges = read_edges(graph, header, weighted=True).simplified(directed)
            self._build(edges, node_properties(edges, computed, nodes, seed), save)
        self.directed = self._stored_direction()
        (count,) = self._run("MATCH (n:Node) RETURN count(*)").get_next()
        self._nodes = int(count)

    def query(self, cypher: str, parameters: Mapping[str, Any] | None = None) -> pd.DataFrame:
        """The rows of the last statement. `$name` in it stands for one of `parameters`."""
        bare = _STRING.sub("''", cypher)
        # ladybug would stop at 30 hops without a word. No shortest path has more than the nodes.
        bounds = (int(bound[:9]) for bound in re.findall(r"(?:\.\.|\*)\s*(\d+)", bare))
        self._run(f"CALL var_length_extend_max_depth={min(max([self._nodes, *bounds]), MAX_HOPS)}")
        self._connection.set_query_timeout(1000 * WALK_SECONDS * bool(_OPEN_ENDED.search(bare)))
        try:
            result = self._run(cypher, dict(parameters or {}))
        except InputError as error:
            if _OPEN_ENDED.search(bare) and re.search("Interrupted|Buffer manager", str(error)):
                problem = "a `*` with no upper bound lists every walk, and there are too many."
                raise InputError(f"{problem} {_USE_SHORTEST}") from None
            if "shortestpath" in bare.lower():
                raise InputError(f"ladybug has no shortestPath(). {_USE_SHORTEST}") from None
            raise
        finally:
            self._connection.set_query_timeout(0)
        return pd.DataFrame(result.get_all(), columns=result.get_column_names(), dtype=object)

    def close(self) -> None:
        self._connection.close()
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, path: str | None, read_only: bool = False) -> None:
        try:
            self._database = ladybug.Database(
                path, read_only=read_only, max_db_size=_LARGEST_DATABASE
            )
        except RuntimeError as error:
            raise InputError(f"cannot open the database {path or 'in memory'}: {error}") from None
        self._connection = ladybug.Connection(self._database)

    def _build(self, edges: EdgeList, properties: Attributes, save: str | Path | None) -> None:
        if not save:
            self._open(None)
            self._load(edges, properties)
            return
        with atomic_path(save) as scratch:
            self._open(str(scratch))
            with self:
                self._load(edges, properties)
        self._open(fspath(save), read_only=True)

    def _load(self, edges: EdgeList, properties: Attributes) -> None:
        columns = "".join(
            f", `{title.replace('`', '_') or 'unnamed'}` {_TYPES[kind(column)]}"
            for title, column in properties.items()
        )
        self._run(f"CREATE NODE TABLE Node(name STRING PRIMARY KEY{columns})")
        self._run("CREATE REL TABLE LINK(FROM Node TO Node, weight DOUBLE)")
        # In macros, because a table of its own would turn up in `MATCH (n)`.
        self._run(f"CREATE MACRO netharvest_version() AS {FORMAT_VERSION}")
        self._run(f"CREATE MACRO netharvest_directed() AS {bool(edges.directed)}")
        nodes = pa.table({"name": edges.names, **properties})
        with TemporaryDirectory() as folder:
            for name, table in (("Node", nodes), ("LINK", edges.table())):
                path = Path(folder, f"{name}.parquet")
                pq.write_table(table, path, compression="none", row_group_size=1 << 17)
                self._run(f"COPY {name} FROM {str(path)!r}")

    def _stored_direction(self) -> bool:
        try:
            version, directed = self._run(
                "RETURN netharvest_version(), netharvest_directed()"
            ).get_next()
        except InputError:
            raise InputError("this ladybug database was not made by netharvest") from None
        require(int(version) <= FORMAT_VERSION, "a newer netharvest saved this database; upgrade")
        return bool(directed)

    def _run(self, cypher: str, parameters: dict[str, Any] | None = None) -> ladybug.QueryResult:
        try:
            result = self._connection.execute(cypher, parameters)
        except RuntimeError as error:
            raise InputError(f"Cypher: {error}") from None
        return result[-1] if isinstance(result, list) else result


def query(
    graph: GraphSource,
    cypher: str,
    parameters: Mapping[str, Any] | None = None,
    directed: bool | None = None,
    nodes: Iterable[AttributeSource] = (),
    save: str | Path | None = None,
    header: bool | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """The rows of one query. Their `attrs` say whether the graph was taken as `directed`.

    Of `community`, `component` and `pagerank`, those that the query names are computed, or all if
    the database is to be saved.

    >>> import networkx as nx
    >>> two_hops = "MATCH (n)-->()-->(m) RETURN n.name, m.name"
    >>> query(nx.DiGraph(["ab", "bc"]), two_hops).values.tolist()
    [['a', 'c']]
    """
    computed = [title for title in COMPUTED if save or title in cypher.lower()]
    with GraphDatabase(graph, directed, nodes, computed, save, header, seed) as database:
        rows = database.query(cypher, parameters)
        rows.attrs["directed"] = database.directed
        return rows
