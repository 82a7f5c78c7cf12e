"""Known communities of nodes, from files, frames and mappings."""

from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from typing import TypeAlias

import pandas as pd

from netharvest.errors import InputError, require
from netharvest.files.content import Content, read_content
from netharvest.files.pairs import Roles, read_pairs, table_pairs
from netharvest.graph.formats.gml import read_gml_labels

LabelSource: TypeAlias = str | PathLike[str] | pd.DataFrame | pd.Series | Mapping[object, object]

LABEL_ROLES = Roles(
    "labels",
    ("node", "blog", "id", "name", "user", "vertex"),
    # In the node table of Gephi, `Label` is a caption and `modularity_class` the community.
    (
        *("modularity", "label", "cluster", "community", "group", "class", "category"),
        *("department", "value"),
    ),
    second_may_be_empty=True,
)


def read_labels(source: LabelSource) -> pd.DataFrame:
    """A table `node, label` of text, sorted by node, without the unlabelled."""
    if isinstance(source, str | PathLike):
        return parse_labels(read_content(fspath(source)))
    if not isinstance(source, pd.DataFrame):
        source = pd.DataFrame(source.items(), columns=["node", "label"])
    return _label_table(*table_pairs(source, LABEL_ROLES), "the labels")


def parse_labels(
    content: Content, columns: Sequence[str] | None = None, header: bool | None = None
) -> pd.DataFrame:
    require(
        content.suffix not in {".graphml", ".gexf", ".json", ".net"},
        f"{content.name}: labels are read from a table `node, label` or from GML",
    )
    if content.suffix == ".gml":
        nodes, labels = read_gml_labels(content, columns[1] if columns else "value")
    else:
        nodes, labels = read_pairs(content, LABEL_ROLES, columns, header)
    return _label_table(nodes, labels, content.name)


def _label_table(nodes: Sequence[str], labels: Sequence[str], name: str) -> pd.DataFrame:
    table = pd.DataFrame({"node": pd.array(nodes, "str"), "label": pd.array(labels, "str")})
    table = table[table["label"] != ""].drop_duplicates()
    require(len(table), f"{name}: no node has a label")
    if len(torn := table["node"][table["node"].duplicated()]):
        raise InputError(f"{name}: node '{torn.iloc[0]}' has two different labels")
    return table.sort_values("node", ignore_index=True)
