"""Matrix Market's coordinate format, with Network Repository's one-`%` banner too."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netharvest.errors import require
from netharvest.files.content import Content
from netharvest.files.rows import holds, split_lines
from netharvest.graph.core import number_names, numbered_names
from netharvest.graph.edges import EdgeList

BANNER = re.compile(r"%%?\s*matrixmarket\s+matrix\s+(\w+)\s+\w+\s+([\w-]+)", re.IGNORECASE)
# A size line is the one place where a few bytes could ask for any amount of memory.
MAX_ISOLATED_NODES = 10_000_000


def read_matrix_market(content: Content, first_line: str) -> EdgeList:
    banner = BANNER.match(first_line)
    require(banner, f"{content.name}, line 1: expected a %%MatrixMarket banner")
    assert banner
    require(banner[1].lower() == "coordinate", f"{content.name} is not in coordinate format")
    rows = split_lines(content)
    rows = rows.where(~holds(pc.starts_with(rows.column(0), "%")))
    require(len(rows) > 1, f"{content.name} holds no edges")
    if not re.fullmatch(r"\d+ \d+ \d+", " ".join(rows.row(0))):
        raise rows.fail(0, "expected the numbers of rows, columns and entries")
    height, width, entries = map(int, rows.row(0))
    if max(height, width) > 2 * entries + MAX_ISOLATED_NODES:
        raise rows.fail(0, f"more than {MAX_ISOLATED_NODES:,} nodes would have no edge")
    rows = rows.after(1)
    require(
        len(rows) == entries,
        f"{content.name} announces {entries} entries but holds {len(rows)}. Was it cut short?",
    )
    ends = []
    for position, limit in enumerate((height, width)):
        fields = rows.column(position)
        valid = pc.and_(pc.ascii_is_decimal(fields), pc.less(pc.binary_length(fields), 12))
        numbers = pc.if_else(valid, fields, "0").cast(pa.int64()).to_numpy()
        if len(wrong := np.flatnonzero((numbers < 1) | (numbers > limit))):
            raise rows.fail(wrong[0], f"expected two node numbers within {height} by {width}")
        ends.append(numbers - 1)
    row_names, column_names = numbered_names(height, first=1), numbered_names(width, first=1)
    if height != width:
        column_names = second_kind(column_names)
    names, (row_positions, column_positions) = number_names(row_names, column_names)
    directed = banner[2].lower() == "general"
    return EdgeList(names, row_positions[ends[0]], column_positions[ends[1]], directed)


def second_kind(names: pa.Array) -> pa.Array:
    """Mark the targets of a bipartite file, whose numbers would collide with its sources'."""
    return pc.binary_replace_slice(names, 0, 0, "target:")
