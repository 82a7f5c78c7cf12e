"""Whole commands from their second call on, with start-up and files."""

from pathlib import Path

from benchmarks.measuring import Rows, run_command
from benchmarks.networks import SCRATCH, edge_list


def rows() -> Rows:
    blogs, out = Path(SCRATCH.name, "blogs.parquet"), Path(SCRATCH.name, "out.parquet")
    few = ("--crawler", "mod", "--crawler", "rw", "--trials", 3)
    commands = {
        "`--help`": ["--help"],
        "`advise --domain`": ["advise", "--query", "complete", "--domain", "web"],
        "`properties`, 10⁵ edges": ["properties", edge_list(10_000)],
        "`generate lfr`, 5,000 nodes": ["generate", "lfr", "-o", out],
        "`generate blogosphere`, 2,000 blogs": ["generate", "blogosphere", "-o", blogs],
        "`coreference` of those": ["coreference", blogs, "-o", out],
        "`cluster` of those": ["cluster", blogs, "-o", out],
        "`simulate`, 10⁵ edges, all ten crawlers": ["simulate", edge_list(10_000)],
        "`simulate`, 10⁷ edges, `mod` and `rw`": ["simulate", edge_list(1_000_000), *few],
    }
    for name, arguments in commands.items():
        taken, megabytes = min(run_command(*arguments) for _ in range(2))
        yield {"command": name, "time": f"{taken:.2f} s", "peak memory": f"{megabytes:,.0f} MB"}
