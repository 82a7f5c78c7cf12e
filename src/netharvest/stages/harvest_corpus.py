"""Index one corpus, and harvest each of its entities in every way."""

from itertools import product
from pathlib import Path

import pandas as pd

from netharvest.errors import require
from netharvest.files.tables import write_table
from netharvest.harvest.evaluation import oracle_requests, score_harvest
from netharvest.harvest.index import CorpusIndex
from netharvest.harvest.search import ORACLE
from netharvest.harvest.session import harvest_entity


def main(
    folder: Path,
    output: Path,
    corpus: str,
    entities: dict[str, str],
    strategies: list[str],
    rankings: list[str],
    caps: list[int],
    requests: int,
    seed: int,
) -> None:
    index = CorpusIndex(folder / "corpus.parquet", seed)
    logs, scores = [], []
    for entity, ranking, cap in product(entities, rankings, caps):
        runs = {
            name: harvest_entity(entity, index, name, cap, requests, ranking) for name in strategies
        }
        matches = runs[strategies[0]].matches
        require(matches, f"no document of {corpus} holds '{entity}'")
        made = {name: run.requests for name, run in runs.items()}
        for strategy, log in {ORACLE: oracle_requests(matches, cap, requests), **made}.items():
            keys = {"corpus": corpus, "entity": entity, "kind": entities[entity]}
            about = {"matches": matches, "ranking": ranking, "cap": cap, "strategy": strategy}
            logs.append(log.assign(**keys, **about))
            scores.append(
                {**keys, **about, "budget": requests, **score_harvest(log, matches, cap, requests)}
            )
    write_table(pd.concat(logs), output / "harvest_requests.parquet")
    write_table(pd.DataFrame(scores), output / "harvest_scores.parquet")
