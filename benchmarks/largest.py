"""Whole commands on the largest inputs, from their second call on."""

from pathlib import Path

from benchmarks.measuring import Rows, run_command
from benchmarks.networks import SCRATCH, edge_list


def rows() -> Rows:
    some, many, out = (Path(SCRATCH.name, f"{name}.parquet") for name in ("some", "many", "out"))
    for blogs, file in ((400_000, many), (100, out), (40_000, some)):
        run_command("generate", "blogosphere", "--blogs", blogs, "-o", file)
    few = ("--crawler", "mod", "--crawler", "rw", "--trials", 3)
    run_command("cluster", out, "--threshold", 1, "-o", out.with_suffix(".csv"))
    run_command("simulate", edge_list(10_000), *few)
    commands = {
        "`simulate`, 10⁷ edges, `mod` and `rw`": ["simulate", edge_list(1_000_000), *few],
        "`coreference`, 40,000 blogs, 45 bits": ["coreference", some, "--threshold", 45, "-o", out],
        "`cluster`, 400,000 blogs": ["cluster", many, "-o", out],
    }
    for name, arguments in commands.items():
        taken, megabytes = run_command(*arguments)
        yield {"command": name, "time": f"{taken:.1f} s", "peak memory": f"{megabytes:,.0f} MB"}
