"""Co-reference as a Spark job, from Parquet to Parquet. No row passes through the driver."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow.parquet as pq

from netharvest.analytics.spark import spark_session
from netharvest.analytics.spark_graph import distribute, edge_table
from netharvest.errors import require
from netharvest.files.atomic import atomic_folder
from netharvest.graph.read import GraphSource, read_graph

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

TILE_READERS = 1000
_PAIRS_A_TASK = 10_000_000
# A sum that equals the threshold on paper may fall short of it by rounding.
_SLACK = 1 - 1e-12


def spark_coreference(
    subscriptions: GraphSource,
    output: str | Path,
    threshold: float = 0.0,
    master: str | None = None,
    undirected: bool = False,
    header: bool | None = None,
    tile_readers: int = TILE_READERS,
) -> dict[str, int]:
    """Write the pairs that `coreference` finds to a Parquet folder, and return their counts.

    On a cluster, both paths must be on a file system that all workers share.
    """
    require(0 <= threshold < math.inf, f"the threshold must be 0 or more, not {threshold}")
    require(Path(output).suffix == ".parquet", f"Spark writes Parquet: end {output} in .parquet")
    require(tile_readers >= 1, "a tile needs at least one reader")
    if isinstance(subscriptions, str | Path):
        inside = Path(subscriptions).resolve().is_relative_to(Path(output).resolve())
        require(not inside, f"writing {output} would overwrite {subscriptions}")
    source = edge_table(subscriptions, weighted=False) or read_graph(
        subscriptions, not undirected, header, weighted=False, keep_loops=True
    )
    with atomic_folder(output, mark="_SUCCESS") as scratch, spark_session(master) as session:
        graph = distribute(session, source, directed=not undirected)
        count = graph.edges.count()
        session.sql(
            """SELECT tail.name AS source, head.name AS target, weight
            FROM (SELECT low, high, sum(bits) AS weight FROM {shared} GROUP BY low, high)
            JOIN {nodes} tail ON tail.id = low JOIN {nodes} head ON head.id = high
            WHERE weight >= :threshold""",
            {"threshold": threshold * _SLACK},
            shared=shared_feeds(graph.edges, count, tile_readers),
            nodes=graph.nodes,
        ).write.parquet(f"file:{scratch}")
        blogs = graph.edges.select("src").distinct().count()
        pairs = sum(pq.read_metadata(part).num_rows for part in scratch.glob("*.parquet"))
    return {"subscriptions": count, "blogs": blogs, "edges": pairs}


def shared_feeds(arcs: "DataFrame", subscriptions: int, tile_readers: int) -> "DataFrame":
    """A row `low, high, bits` for each feed that two blogs share.

    A feed with r readers makes r²/2 rows, which a join on the feed would leave to one task. So its
    readers are hashed into bands of about `tile_readers`, and each pair of bands, a tile, is
    joined wherever its own hash sends it.
    """
    session = arcs.sparkSession
    feeds = arcs.groupBy("dst").count().toDF("dst", "readers")
    feeds = feeds.where(f"readers > 1 AND readers < {subscriptions}")
    (pairs,) = feeds.selectExpr("coalesce(sum(readers * (readers / 2)), 0)").collect()[0]
    tasks = max(4 * session.sparkContext.defaultParallelism, int(pairs // _PAIRS_A_TASK))
    session.conf.set("spark.sql.shuffle.partitions", str(tasks))
    bands = f"int(ceil(readers / {int(tile_readers)}))"
    readers = arcs.join(feeds, "dst").selectExpr(
        "src AS blog",
        "dst AS feed",
        f"log2({subscriptions} / readers) AS bits",
        f"{bands} AS bands",
        f"int(pmod(xxhash64(src), {bands})) AS band",
    )
    tile = ["feed", "tile_row", "tile_column"]
    across = readers.selectExpr(
        "blog AS one", "bits", "feed", "band AS tile_row",
        "explode(sequence(band, bands - 1)) AS tile_column",
    )  # fmt: skip
    down = readers.selectExpr(
        "blog AS other", "feed", "band AS tile_column", "explode(sequence(0, band)) AS tile_row"
    )
    tiles = across.repartition(tasks, *tile).join(down.repartition(tasks, *tile), tile)
    return tiles.where("tile_row < tile_column OR one < other").selectExpr(
        "least(one, other) AS low", "greatest(one, other) AS high", "bits"
    )
