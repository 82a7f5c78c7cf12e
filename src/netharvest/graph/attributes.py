"""Values for each node, such as its cluster, lined up with a graph's names."""

from collections.abc import Iterable
from os import PathLike, fspath
from typing import TYPE_CHECKING, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from netharvest.errors import require
from netharvest.files.content import read_content
from netharvest.files.numbers import NUMBER
from netharvest.files.rows import split_lines
from netharvest.files.tables import as_text, plain_table, typed_table

if TYPE_CHECKING:
    import pandas as pd

Attributes: TypeAlias = dict[str, pa.Array]
AttributeSource: TypeAlias = "pd.DataFrame | str | PathLike[str]"
_NAME_HEADINGS = ("node", "blog", "id", "name")
_TAKEN = {"id", "name", "label"}  # Formats and tools take these for the node's own name.


def align_attributes(source: "AttributeSource | None", names: pa.Array) -> Attributes:
    """Columns of bool, int64, float64 or text, with null for a node that has no value.

    The names are a frame's index. In a file, or a frame that only numbers its rows, they are the
    column `node`, `blog`, `id` or `name`, or else a file's first.
    """
    if source is None:
        return {}
    keys, table = _keyed(source)
    require(pc.count_distinct(keys).as_py() == len(keys), "the node attributes name a node twice")
    rows = pc.index_in(names, keys)
    require(
        rows.null_count < len(names) or not len(names),
        "no row of the node attributes names a node of the graph",
    )
    return {
        f"node_{heading}" if heading.lower() in _TAKEN else heading: _widened(column).take(rows)
        for heading, column in zip(table.column_names, table.columns, strict=True)
    }


def table_list(tables: "AttributeSource | Iterable[AttributeSource]") -> list[AttributeSource]:
    """One table or several."""
    if isinstance(tables, str | PathLike) or hasattr(tables, "columns"):
        return [tables]
    return list(tables)


def kind(column: pa.Array) -> str:
    """The column's type, by the name that GraphML, GEXF and Neo4j all give it."""
    return {"bool": "boolean", "int64": "long", "double": "double"}.get(str(column.type), "string")


def _keyed(source: AttributeSource) -> tuple[pa.Array, pa.Table]:
    import pandas as pd

    is_file = isinstance(source, str | PathLike)
    table = _read(fspath(source)) if is_file else plain_table(source)
    headings = [heading.lower() for heading in table.column_names]
    key = next((headings.index(name) for name in _NAME_HEADINGS if name in headings), None)
    if isinstance(source, pd.DataFrame):
        counted = source.index.name is None and source.index.dtype.kind == "i"
        if key is None or not counted:
            return as_text(source.index.to_series()), table
    keys, table = as_text(table[key or 0]), table.remove_column(key or 0)
    if is_file:
        table = pa.table([_typed(column) for column in table.columns], table.column_names)
    return keys, table


def _read(path: str) -> pa.Table:
    content = read_content(path)
    if (table := typed_table(content)) is not None:
        require(len(table), f"{path} holds no rows")
        return plain_table(table)
    rows = split_lines(content)
    require(len(rows) > 1, f"{path} needs a header and a row for each node")
    headings = rows.row(0)
    return pa.table([rows.after(1).column(at) for at in range(len(headings))], headings)


def _typed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text as numbers or truth values, if that is all it holds. `007` is no number."""
    if not pa.types.is_large_string(column.type):
        return column
    column = pc.if_else(pc.equal(column, ""), None, column)
    if pc.any(pc.match_substring_regex(column, r"^[-+]?(0\d|\d{19})")).as_py():
        return column
    for pattern, wanted in (
        (r"^-?\d+$", "int64"),
        (NUMBER, "double"),
        ("(?i)^(true|false)$", "bool"),
    ):
        if pc.all(pc.match_substring_regex(column, pattern)).as_py():
            return column.cast(wanted)
    return column


def _widened(column: pa.ChunkedArray) -> pa.Array:
    if pa.types.is_floating(column.type):
        return pc.if_else(pc.is_finite(column), column, None).cast(pa.float64()).combine_chunks()
    if pa.types.is_integer(column.type):
        return column.cast(pa.int64()).combine_chunks()
    if pa.types.is_boolean(column.type):
        return column.combine_chunks()
    return pc.if_else(column.is_valid(), as_text(column), None).combine_chunks()
