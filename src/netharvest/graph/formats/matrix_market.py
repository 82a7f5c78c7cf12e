"""Matrix Market's coordinate format, with Network Repository's one-`%` banner too."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netharvest.errors import require
from netharvest.files.content import Content
from netharvest.files.lines import lines
from netharvest.files.rows import BLANKS, holds, split_lines
from netharvest.graph.attributes import Attributes
from netharvest.graph.core import numbered_names
from netharvest.graph.edges import EdgeList
from netharvest.graph.formats.numbered import (
    MAX_ISOLATED_NODES,
    commented_names,
    name_comments,
    node_numbers,
    whole_numbers,
)

BANNER = re.compile(r"%%?\s*matrixmarket\s+matrix\s+(\w+)\s+(\w+)\s+([\w-]+)", re.IGNORECASE)


def read_matrix_market(content: Content, weighted: bool) -> EdgeList:
    banner = BANNER.match(content.opening().lstrip())
    require(banner, f"{content.name}, line 1: expected a %%MatrixMarket banner")
    assert banner
    require(banner[1].lower() == "coordinate", f"{content.name} is not in coordinate format")
    rows = split_lines(content, separator=BLANKS)
    rows = rows.where(~holds(pc.starts_with(rows.column(0), "%")))
    require(len(rows) > 1, f"{content.name} holds no edges")
    if not re.fullmatch(r"[0-9]{1,18}( [0-9]{1,18}){2}", " ".join(rows.row(0))):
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
        numbers = whole_numbers(rows.column(position))
        if len(wrong := np.flatnonzero((numbers < 1) | (numbers > limit))):
            raise rows.fail(wrong[0], f"expected two node numbers within {height} by {width}")
        ends.append(numbers - 1)
    names = commented_names(content, height)
    if height != width:
        names = pa.concat_arrays([names, second_kind(numbered_names(width, first=1))])
        ends[1] += height
    has_values = banner[2].lower() in ("real", "double", "integer")
    weights = rows.numbers(2, missing=1) if weighted and has_values else None
    return EdgeList.from_positions(names, ends[0], ends[1], banner[3].lower() == "general", weights)


def write_matrix_market(edges: EdgeList, _: Attributes) -> Iterator[str | bytes]:
    field = "pattern" if edges.weights is None else "real"
    symmetry = "general" if edges.directed else "symmetric"
    yield f"%%MatrixMarket matrix coordinate {field} {symmetry}\n"
    yield from name_comments(edges.names)
    number = node_numbers(edges.names)
    rows, columns = number[edges.sources], number[edges.targets]
    if not edges.directed:  # The format keeps the lower triangle.
        rows, columns = np.maximum(rows, columns), np.minimum(rows, columns)
    yield f"{len(number)} {len(number)} {len(rows)}\n"
    yield from lines(rows, " ", columns, *([] if edges.weights is None else [" ", edges.weights]))


def second_kind(names: pa.Array) -> pa.Array:
    """Mark the targets of a bipartite file, whose numbers would collide with its sources'."""
    return pc.binary_replace_slice(names, 0, 0, "target:")
