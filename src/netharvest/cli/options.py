"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_FORMATS = (
    "An edge list, a table (CSV, TSV, Excel, Parquet), or a Matrix Market, KONECT, GML, GraphML, "
    "GEXF, Pajek, METIS or node-link JSON file, compressed or not."
)

GraphFile = Annotated[Path, Argument(metavar="GRAPH", help=_FORMATS)]
SubscriptionsFile = Annotated[
    Path, Argument(metavar="SUBSCRIPTIONS", help="A table `blog, feed`, or any edge list.")
]
Output = Annotated[Path, Option("--output", "-o", help="Its extension chooses the format.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object instead of a summary.")]
Undirected = Annotated[bool, Option("--undirected", help="Count each link both ways.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
Threads = Annotated[int | None, Option(help="By default, all cores.")]
Header = Annotated[
    bool | None,
    Option("--header/--no-header", help="Whether the first row is a header, if that is unclear."),
]
