"""The command `harvest`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import netharvest
from netharvest.cli.options import Json, Output, Seed
from netharvest.cli.outputs import check_tables, write_tables
from netharvest.cli.printing import show
from netharvest.harvest.search import RANKINGS, STRATEGIES


def harvest(
    entity: Annotated[str, Argument(help="A word or a phrase.")],
    corpus: Annotated[
        Path, Option(help="A table or JSON Lines with a `text` column, or a folder of text files.")
    ],
    output: Output,
    ranking: Annotated[str, Option(help=f"{', '.join(RANKINGS)}.")] = "bm25",
    strategy: Annotated[str, Option(help=f"{', '.join(STRATEGIES)}.")] = "fixed-freq",
    cap: Annotated[int, Option(help="The most documents that one query returns.")] = 100,
    requests: Annotated[int, Option(help="The most requests to make.")] = 100,
    log: Annotated[Path | None, Option(help="Write a table with a row a request.")] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Collect the documents about an entity through a capped search engine, as JSON Lines."""
    check_tables([corpus], [output, log])
    run = netharvest.harvest_entity(entity, corpus, strategy, cap, requests, ranking, seed)
    write_tables({output: lambda: run.documents, log: lambda: run.requests})
    show(run.summary(), as_json)
