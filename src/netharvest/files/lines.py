"""Writing lines of text a column at a time, which is many times faster than a row at a time."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xopen import xopen

from netharvest.files.atomic import atomic_path

Part: TypeAlias = str | pa.Array | np.ndarray
_BLOCK_ROWS = 1 << 16


def spelt(part: Part) -> pa.Array | pa.Scalar:
    """As text. A float is written in the fewest digits that read back as the same float."""
    if isinstance(part, str):
        return pa.scalar(part, pa.large_string())
    values = pa.array(part) if isinstance(part, np.ndarray) else part
    text = values.cast(pa.large_string())
    if pa.types.is_floating(values.type):
        return pc.if_else(pc.ascii_is_decimal(pc.ascii_ltrim(text, "-")), join(text, ".0"), text)
    return text


def join(*parts: Part) -> pa.Array:
    """The parts side by side, row by row. A row with a null part is null."""
    return pc.binary_join_element_wise(*map(spelt, parts), spelt(""))


def picked(values: pa.Array, positions: np.ndarray) -> pa.Array:
    """`values` at `positions`, without the copy that `lines` would only need a block at a time."""
    return pa.DictionaryArray.from_arrays(positions, values)


def quoted(fields: pa.Array, when: str) -> pa.Array:
    """Fields that match the pattern `when`, in the quotation marks of CSV."""
    awkward = pc.match_substring_regex(fields, when)
    if not pc.any(awkward).as_py():
        return fields
    return pc.if_else(awkward, join('"', pc.replace_substring(fields, '"', '""'), '"'), fields)


def lines(*parts: Part) -> Iterator[bytes]:
    """A line for each row of the parts, in blocks."""
    rows = next(len(part) for part in parts if not isinstance(part, str))
    for first in range(0, rows, _BLOCK_ROWS):
        block = (p if isinstance(p, str) else p[first : first + _BLOCK_ROWS] for p in parts)
        text = join(*block, "\n")
        together = pa.ListArray.from_arrays([0, len(text)], text)
        yield pc.binary_join(together, spelt(""))[0].as_buffer().to_pybytes()


def write_blocks(path: str | Path, blocks: Iterable[str | bytes]) -> None:
    """Write atomically, compressed if the name says so."""
    with atomic_path(path) as scratch, xopen(scratch, "wb", threads=0) as file:
        for block in blocks:
            file.write(block.encode() if isinstance(block, str) else block)
