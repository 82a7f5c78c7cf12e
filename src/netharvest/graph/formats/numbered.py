"""For formats that only number their nodes: names in comments, which other programs pass over."""

import json
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netharvest.errors import InputError, require
from netharvest.files.content import Content
from netharvest.files.lines import lines
from netharvest.graph.core import numbered_names, text_array

# A size line is the one place where a few bytes could ask for any amount of memory.
MAX_ISOLATED_NODES = 10_000_000
FORMAT_VERSION = 1
_MARK = re.compile(r"^% netharvest names (\d{1,9})\b", re.MULTILINE)
_NAME = re.compile(r'^% \d+ (".*")[^\S\n]*$', re.MULTILINE)


def are_numbers(names: pa.Array) -> bool:
    """Whether the nodes are called 1, 2, … already."""
    return bool(pc.all(pc.is_in(names, numbered_names(len(names), first=1))).as_py())


def node_numbers(names: pa.Array) -> np.ndarray:
    """Each node's number in the file."""
    if are_numbers(names):
        return names.cast(pa.int64()).to_numpy()
    return np.arange(1, len(names) + 1)


def name_comments(names: pa.Array) -> Iterator[str | bytes]:
    if len(names) and not are_numbers(names):
        yield f"% netharvest names {FORMAT_VERSION}\n"
        strings = text_array(map(json.dumps, names.to_pylist()))
        yield from lines("% ", node_numbers(names), " ", strings)


def commented_names(content: Content, count: int) -> pa.Array:
    """The names of the nodes 1 to `count`: from the comments, or else those numbers."""
    if not (mark := _MARK.search(content.opening().replace("\r", "\n"))):
        return numbered_names(count, first=1)
    require(
        int(mark[1]) <= FORMAT_VERSION,
        f"{content.name} was saved by a newer netharvest; upgrade to open it",
    )
    strings = _NAME.findall(content.text().replace("\r", "\n"))
    try:
        names = text_array(json.loads(f"[{','.join(strings)}]"))
    except ValueError:
        raise InputError(f"{content.name}: the comments that name its nodes are damaged") from None
    distinct = pc.count_distinct(names).as_py()
    require(
        len(names) == distinct == count, f"{content.name} names {distinct} of its {count} nodes"
    )
    return names


def whole_numbers(fields: pa.Array) -> np.ndarray:
    """With -1 for a field that is not one."""
    valid = pc.and_(pc.ascii_is_decimal(fields), pc.less(pc.binary_length(fields), 19))
    return pc.if_else(valid, fields, "-1").cast(pa.int64()).to_numpy()
