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

_ROUNDS_AN_ESTIMATE = 5


class SparkTables:
    def __init__(self, session: "SparkSession", graph: SparkGraph) -> None:
        self._session, self.directed = session, graph.directed
        self._rounds = 0
        graph.nodes.createOrReplaceTempView("nodes")
        graph.edges.createOrReplaceTempView("edges")
        graph.edges.createOrReplaceTempView("frontier")

    def advance(self, sql: str, parameters: Mapping[str, Any]) -> int:
        computed = self._session.sql(sql, dict(parameters))
        # Spark's estimate of a join's size gains digits with each round, until planning takes
        # minutes. A table in the cache has its true size, so every few rounds pass through there.
        self._rounds += 1
        if cached := self._rounds % _ROUNDS_AN_ESTIMATE == 0:
            computed.persist().count()
        # The checkpoint keeps the plan from growing. The count below computes it.
        vertices = computed.localCheckpoint(eager=False)
        vertices.createOrReplaceTempView("vertices")
        active = vertices.where("active").count()
        if cached:
            computed.unpersist()
        return active

    def fetch(self, sql: str, parameters: Mapping[str, Any]) -> pa.Table:
        return self._session.sql(sql, dict(parameters)).toArrow()


@contextmanager
def spark_tables(
    source: EdgeTable | Graph, directed: bool | None, master: str | None
) -> Iterator[SparkTables]:
    with spark_session(master) as session:
        yield SparkTables(session, distribute(session, source, directed))
