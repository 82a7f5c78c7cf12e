"""Spark as the engine of a vertex program."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from netharvest.analytics.spark import spark_session
from netharvest.analytics.spark_graph import EdgeTable, SparkGraph, distribute
from netharvest.graph.core import Graph

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


class SparkTables:
    def __init__(self, session: "SparkSession", graph: SparkGraph) -> None:
        self._session, self.directed = session, graph.directed
        graph.nodes.createOrReplaceTempView("nodes")
        graph.edges.createOrReplaceTempView("edges")

    def advance(self, sql: str, parameters: Mapping[str, Any]) -> int:
        cached = self._session.sql(sql, dict(parameters)).persist()
        active = cached.where("active").count()
        # The checkpoint keeps the plan from growing with each round. Taken from the cache, it has
        # a true size; Spark's estimate would double in digits each round and come to take minutes.
        cached.localCheckpoint().createOrReplaceTempView("vertices")
        cached.unpersist()
        return active

    def fetch(self, sql: str, parameters: Mapping[str, Any]) -> pa.Table:
        return self._session.sql(sql, dict(parameters)).toArrow()


@contextmanager
def spark_tables(
    source: EdgeTable | Graph, directed: bool | None, master: str | None
) -> Iterator[SparkTables]:
    with spark_session(master) as session:
        graph = distribute(session, source, directed)
        try:
            yield SparkTables(session, graph)
        finally:
            graph.release()
