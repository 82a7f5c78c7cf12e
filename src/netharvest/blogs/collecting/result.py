"""What a crawl of blogrolls found, and the tables that it leaves."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from netharvest.blogs.collecting.feeds import Entry, Tables, tabulate
from netharvest.blogs.collecting.visit import Visit
from netharvest.files.tables import write_table


@dataclass(frozen=True)
class BlogCrawl(Tables):
    sites: pd.DataFrame
    """`url, blog, site, status, reason`, a row for each visit, in order."""
    visited: int
    unvisited: int

    @classmethod
    def of(cls, visits: list[Visit], visited: int, unvisited: int) -> Self:
        names: dict[str, str] = {}
        blogs = []
        for visit in visits:
            blogs.append(names.get(visit.aliases[0], visit.name) if visit.aliases else "")
            for alias in visit.aliases:
                names.setdefault(alias, blogs[-1])
        blogrolls: dict[str, list[Entry]] = defaultdict(list)
        for blog, visit in zip(blogs, visits, strict=True):
            blogrolls[blog] += visit.entries
        rows = [
            (visit.url, blog, visit.site, visit.status, visit.reason)
            for blog, visit in zip(blogs, visits, strict=True)
        ]
        sites = pd.DataFrame(rows, columns=["url", "blog", "site", "status", "reason"])
        titles = zip(blogs, (visit.title for visit in visits), strict=True)
        return cls(*tabulate(blogrolls, names, titles), sites, visited, unvisited)

    def write(self, folder: Path) -> None:
        for name in ("subscriptions", "titles", "sites"):
            write_table(getattr(self, name), folder / f"{name}.csv")

    def summary(self) -> dict[str, object]:
        return super().summary() | {
            "visited": self.visited,
            "statuses": {key: int(n) for key, n in self.sites["status"].value_counts().items()},
            "unvisited": self.unvisited,
        }
