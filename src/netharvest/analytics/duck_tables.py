"""DuckDB as the engine of a vertex program."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from netharvest.analytics.locality import blocked_arcs
from netharvest.errors import InputError
from netharvest.graph.core import Graph
from netharvest.parallel import usable_threads

_QUOTED_OR_PARAMETER = re.compile(r"'[^']*'|--.*|(?<!:):(\w+)")


class DuckTables:
    def __init__(self, connection: duckdb.DuckDBPyConnection, directed: bool) -> None:
        self._connection, self.directed = connection, directed

    def advance(self, sql: str, parameters: Mapping[str, object]) -> int:
        self._connection.execute(*_bound(f"CREATE OR REPLACE TABLE vertices AS {sql}", parameters))
        return int(self.fetch("SELECT count(*) FROM vertices WHERE active", {})[0][0].as_py())

    def fetch(self, sql: str, parameters: Mapping[str, object]) -> pa.Table:
        sql, used = _bound(sql, parameters)
        return self._connection.sql(sql, params=used).to_arrow_table()


def _bound(sql: str, parameters: Mapping[str, object]) -> tuple[str, dict[str, object]]:
    """DuckDB writes Spark's `:name` as `$name`, and wants only the parameters in use."""
    used = {}

    def respell(found: re.Match[str]) -> str:
        if found[1] not in parameters:
            return found[0]
        used[found[1]] = parameters[found[1]]
        return f"${found[1]}"

    return _QUOTED_OR_PARAMETER.sub(respell, sql), used


@contextmanager
def duck_tables(graph: Graph, threads: int | None = None) -> Iterator[DuckTables]:
    with TemporaryDirectory() as spill:
        settings: dict[str, Any] = {
            "threads": usable_threads(threads),
            "temp_directory": spill,
            "autoinstall_known_extensions": False,
            # Pushed into a join, the test for NULL would turn an array lookup into a hash join.
            "disabled_optimizers": "filter_pushdown",
        }
        with duckdb.connect(config=settings) as connection:
            # Ids are dense, so messages can be merged in an array instead of a hash table.
            connection.execute(
                f"SET perfect_ht_threshold = {min(graph.nodes.bit_length() + 1, 25)}"
            )
            edges = dict(zip(("src", "dst", "weight"), blocked_arcs(graph), strict=True))
            ids = np.arange(graph.nodes, dtype=np.int64)
            connection.register("nodes", pa.table({"id": ids, "name": graph.names}))
            connection.register(
                "given", pa.table({k: v for k, v in edges.items() if v is not None})
            )
            connection.execute("CREATE TABLE stored AS FROM given")
            connection.unregister("given")
            del edges
            weight = ", CAST(1 AS DOUBLE) AS weight" * (graph.weights is None)
            connection.execute(f"CREATE VIEW edges AS SELECT *{weight} FROM stored")
            try:
                yield DuckTables(connection, graph.directed)
            except duckdb.Error as error:
                reason = str(error).partition("\n\nLINE")[0]
                raise InputError(f"the vertex program failed: {reason}") from None
