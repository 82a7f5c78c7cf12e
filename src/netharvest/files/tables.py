"""Tables whose format follows their extension."""

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from xopen import xopen

from netharvest.errors import InputError, require
from netharvest.files.atomic import atomic_path
from netharvest.files.content import Content, format_suffix

if TYPE_CHECKING:
    import pandas as pd

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
FORMATS = (*_SEPARATORS, ".parquet", ".jsonl")


def require_table_format(path: str | Path) -> None:
    require(
        format_suffix(path) in FORMATS,
        f"cannot tell which format to write to {path}. End its name in {', '.join(FORMATS)}.",
    )


def write_table(table: "pd.DataFrame", path: str | Path) -> None:
    """Write `table` atomically, compressed if the name says so."""
    require_table_format(path)
    suffix = format_suffix(path)
    with atomic_path(path) as scratch, xopen(scratch, "wb", threads=0) as file:
        if suffix == ".parquet":
            pq.write_table(pa.Table.from_pandas(table, preserve_index=False), file)
        elif suffix == ".jsonl":
            if len(table):
                table.to_json(file, orient="records", lines=True, double_precision=15)
        else:
            table.to_csv(file, sep=_SEPARATORS[suffix], index=False, lineterminator="\n")


def parquet_table(content: Content) -> pa.Table:
    try:
        return pq.ParquetFile(BytesIO(content.data)).read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{content.name} is not a whole Parquet file: {error}") from None


def as_text(column: "pa.ChunkedArray | pd.Series") -> pa.Array:
    """A column as strings, with whole numbers free of `.0` and missing values empty."""
    if not isinstance(column, pa.ChunkedArray):
        if column.dtype == object:
            column = column.map(str, na_action="ignore").astype("string")
        column = pa.table({"values": column})["values"]
    if pa.types.is_floating(column.type) and pc.all(pc.equal(pc.floor(column), column)).as_py():
        column = column.cast(pa.int64(), safe=False)
    try:
        return column.cast(pa.large_string()).fill_null("").combine_chunks()
    except pa.ArrowException:
        raise InputError(f"a column of {column.type} cannot serve as text") from None
