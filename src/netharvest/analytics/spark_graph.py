"""A graph as two Spark tables. The workers read a Parquet edge table themselves."""

import re
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds

from netharvest.errors import require
from netharvest.graph.core import Graph
from netharvest.graph.formats.edge_tables import EDGE_ROLES, described, weight_column
from netharvest.graph.read import GraphSource, read_graph

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

_ARCS_A_TASK = 2_000_000
# Spark takes these for patterns, or passes over the file as hidden.
_MISREAD_PATH = re.compile(r"[*?\[\]{}\\:]|/[_.][^/]*$")


@dataclass(frozen=True)
class SparkGraph:
    """`nodes(id, name)`, with ids in the order of names, and `edges(src, dst, weight)`.

    As in a Graph, an undirected edge stands once in each direction.
    """

    nodes: "DataFrame"
    edges: "DataFrame"
    directed: bool


@dataclass(frozen=True)
class EdgeTable:
    """A Parquet file or folder that Spark reads as `read_graph` would."""

    path: str
    ends: tuple[str, str]
    weight: str | None
    about: dict[str, Any]
    rows: int


def edge_table(source: GraphSource, weighted: bool) -> EdgeTable | None:
    """None for any other source, which the driver must read."""
    if not isinstance(source, str | PathLike) or Path(source).suffix != ".parquet":
        return None
    path = fspath(Path(source).resolve())
    try:
        dataset = ds.dataset(path)
        schema, rows = dataset.schema, dataset.count_rows()
    except (pa.ArrowException, OSError):
        return None
    names = schema.names
    ends = EDGE_ROLES.find(names) or (0, 1)
    weight = weight_column(names) if weighted else None
    plain = (
        rows > 0
        and len({name.lower() for name in names} - {"type"}) == len(names) > 1
        and all(re.fullmatch(r"(large_)?string|int\d+", str(schema.types[at])) for at in ends)
        and (weight is None or re.fullmatch(r"double|int\d+", str(schema.types[weight])))
    )
    if not plain or _MISREAD_PATH.search(path):
        return None
    heading = None if weight is None else names[weight]
    return EdgeTable(path, (names[ends[0]], names[ends[1]]), heading, described(schema, path), rows)


def prepare(
    source: GraphSource, directed: bool | None, weighted: bool, header: bool | None
) -> EdgeTable | Graph:
    """What can be checked before Spark is started, which takes seconds."""
    return edge_table(source, weighted) or read_graph(source, directed, header, weighted, True)


def distribute(
    session: "SparkSession", source: EdgeTable | Graph, directed: bool | None
) -> SparkGraph:
    arcs = source.rows if isinstance(source, EdgeTable) else len(source.indices)
    tasks = max(session.sparkContext.defaultParallelism, arcs // _ARCS_A_TASK)
    session.conf.set("spark.sql.shuffle.partitions", str(tasks))
    if isinstance(source, EdgeTable):
        graph = _read(session, source, directed)
    else:
        graph = _send(session, source)
    # Partitioned by the key of their joins, the edges need not be shuffled in every round.
    # A cache would not do: Spark does not recognise this plan again, and would redo it each time.
    edges = graph.edges.repartition("src").sortWithinPartitions("src").localCheckpoint()
    return SparkGraph(graph.nodes, edges, graph.directed)


def _send(session: "SparkSession", graph: Graph) -> SparkGraph:
    nodes = pa.table({"id": np.arange(graph.nodes), "name": graph.names})
    arcs = {"src": graph.tails(), "dst": graph.indices}
    weight = "1" if graph.weights is None else "weight"
    if graph.weights is not None:
        arcs["weight"] = graph.weights
    edges = session.createDataFrame(pa.table(arcs)).selectExpr(
        "bigint(src) AS src", "bigint(dst) AS dst", f"double({weight}) AS weight"
    )
    named = session.createDataFrame(nodes).repartition("id").localCheckpoint()
    return SparkGraph(named, edges, graph.directed)


def _read(session: "SparkSession", table: EdgeTable, directed: bool | None) -> SparkGraph:
    source, target = (f"string({_identifier(heading)})" for heading in table.ends)
    weight = f"nanvl(double({_identifier(table.weight)}), NULL)" if table.weight else "NULL"
    rows = session.read.parquet(f"file:{table.path}").selectExpr(
        f"{source} AS source",
        f"{target} AS target",
        f"coalesce({weight}, 1D) AS weight",
        "struct(_metadata.file_path, _metadata.row_index) AS place",
    )
    broken = "coalesce(source, '') = '' OR coalesce(target, '') = '' OR abs(weight) = double('inf')"
    require(rows.where(broken).isEmpty(), f"{table.path}: a name is missing, or a weight infinite")
    alone = pa.table({"name": pa.array(table.about.get("isolated", []), pa.string())})
    names = rows.selectExpr("explode(array(source, target)) AS name")
    names = names.union(session.createDataFrame(alone)).distinct().orderBy("name")
    # Checkpointed, since computing these ids again might give other ones.
    nodes = names.selectExpr("monotonically_increasing_id() AS id", "name").localCheckpoint()
    edges = session.sql(
        """SELECT tail.id AS src, head.id AS dst, max_by(weight, place) AS weight FROM {rows}
        JOIN {nodes} tail ON tail.name = source JOIN {nodes} head ON head.name = target
        GROUP BY tail.id, head.id""",
        rows=rows,
        nodes=nodes,
    )
    declared = table.about.get("directed")
    directed = bool(declared) if directed is None else directed
    if not directed or declared is False:
        both = edges.union(edges.select("dst", "src", "weight"))
        edges = both.groupBy("src", "dst").max("weight").toDF("src", "dst", "weight")
    return SparkGraph(nodes, edges, directed)


def _identifier(heading: str) -> str:
    return "`" + heading.replace("`", "``") + "`"
