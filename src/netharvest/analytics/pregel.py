"""Pregel's loop, written once for any engine that runs SQL."""

import itertools
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Protocol

import pyarrow as pa

from netharvest import progress
from netharvest.analytics.program import VertexProgram
from netharvest.errors import require, require_choice
from netharvest.graph.read import GraphSource, read_graph

if TYPE_CHECKING:
    import pandas as pd

ENGINES = ("local", "spark")


class Tables(Protocol):
    """An engine that holds `nodes(id, name)` and `edges(src, dst, weight)`."""

    directed: bool

    def advance(self, sql: str, parameters: Mapping[str, Any]) -> int:
        """Make the query's result the table `vertices`, and count those that are active.

        It also brings `frontier` up to date.
        """

    def fetch(self, sql: str, parameters: Mapping[str, Any]) -> pa.Table: ...


def pregel(
    graph: GraphSource,
    program: VertexProgram,
    directed: bool | None = None,
    engine: str = "local",
    master: str | None = None,
    threads: int | None = None,
) -> "pd.DataFrame":
    """Run `program` by DuckDB or, with the engine `spark`, on `master`.

    Gives a row for each node. Its `attrs` hold `iterations`, the rounds in which a message was
    sent, and `halted`, which is false if the limit ended the run.

    >>> import networkx as nx
    >>> heaviest = VertexProgram("0", "edge.weight", "max(message)", "message", max_iterations=1)
    >>> pregel(nx.DiGraph([("a", "b", {"weight": 3})]), heaviest).values.tolist()
    [['a', 0.0], ['b', 3.0]]
    """
    with open_tables(graph, directed, engine, master, threads=threads) as tables:
        return run(program, tables)


def require_engine(engine: str, master: str | None) -> None:
    require_choice("engine", engine, ENGINES)
    require(engine == "spark" or not master, "a master is for --engine spark")


def open_tables(
    graph: GraphSource,
    directed: bool | None,
    engine: str,
    master: str | None,
    weighted: bool = True,
    header: bool | None = None,
    threads: int | None = None,
) -> AbstractContextManager[Tables]:
    require_engine(engine, master)
    if engine == "local":
        from netharvest.analytics.duck_tables import duck_tables

        return duck_tables(read_graph(graph, directed, header, weighted, keep_loops=True), threads)
    from netharvest.analytics.spark_graph import prepare
    from netharvest.analytics.spark_tables import spark_tables

    return spark_tables(prepare(graph, directed, weighted, header), directed, master)


def run(program: VertexProgram, tables: Tables) -> "pd.DataFrame":
    tables.advance(program.first_sql(), program.parameters)
    limit, iterations, halted = program.max_iterations, 0, False
    for number in itertools.count(1) if limit is None else range(1, limit + 1):
        progress.note(f"round {number}")
        if halted := not tables.advance(program.round_sql(), program.parameters):
            break
        iterations += 1
    result = tables.fetch(program.result_sql(), program.parameters)
    # SQL takes 0.85 for a decimal, which pandas would hold as an object.
    columns = [c.cast(pa.float64()) if pa.types.is_decimal(c.type) else c for c in result.columns]
    frame = pa.table(columns, result.column_names).to_pandas()
    frame.attrs.update(directed=tables.directed, iterations=iterations, halted=halted)
    return frame
