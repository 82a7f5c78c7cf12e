"""A live harvest: replay what is saved, then go on until the goal or the budget is reached."""

import hashlib
import json
from pathlib import Path
from typing import Any

from netharvest.errors import InputError, require
from netharvest.files.tables import require_table_format, write_table
from netharvest.harvest.live.api import SearchApi
from netharvest.harvest.live.config import read_search_config
from netharvest.harvest.live.engine import LiveEngine
from netharvest.harvest.search import Query
from netharvest.harvest.session import Goal, Harvest, Session
from netharvest.harvest.words import composed
from netharvest.web.journal import open_journal


def harvest_live(
    entity: str,
    engine: str | Path | dict[str, Any],
    output: str | Path,
    url: str | None = None,
    strategy: str = "auto",
    cap: int | None = None,
    requests: int = 100,
    target: float | None = None,
    language: str = "en",
) -> Harvest:
    """Harvest from a search API into the table `output`, in at most `requests` over all runs.

    `engine` is a config: a file, a mapping or a shipped name. Replies are saved in the folder
    OUTPUT.state, so calling again with more requests goes on from there.
    """
    goal = Goal(composed(entity), strategy, requests, target, language)
    require_table_format(output)
    require(not Path(output).is_dir(), f"cannot write {output}: it is a folder")
    config = read_search_config(engine, url)
    cap = config.cap if cap is None else cap
    require(cap >= 1, "the cap must be at least 1")
    require(
        config.syntax.allows(Query(goal.entity)),
        f"the entity is too long for this engine's {config.syntax.max_length} characters",
    )
    api = SearchApi(config)
    # The rate, the token, the limits and the strategy may all be changed between runs.
    asked = config.model_dump(include={"results", "id", "text", "html", "fields"})
    paging = config.paging and [config.paging.style, config.paging.size]
    bare = config.syntax.write(Query(goal.entity))
    subject = json.dumps([config.template, asked, paging, bare, cap], sort_keys=True)
    digest = hashlib.sha256(subject.encode()).hexdigest()[:16]
    with open_journal(Path(f"{output}.state", f"{digest}.sqlite"), {"harvest": digest}) as journal:
        session = Session(LiveEngine(api, journal, goal.entity, cap, requests), goal)
        try:
            result = session.run()
        except InputError as error:
            if not len(session.progress.held):
                raise
            write_table(session.documents(), output)
            raise InputError(
                f"{error} ({output} holds the {len(session.progress.held):,} documents so far; run "
                "the same command again to go on)"
            ) from None
        write_table(result.documents, output)
    return result
