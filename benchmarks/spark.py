"""Whole commands on Parquet, locally and by Spark on the same cores, start-up included."""

import sys
from pathlib import Path

from benchmarks.measuring import Rows, ratio, run_command
from benchmarks.networks import SCRATCH, generated
from netharvest.analytics.spark import what_is_missing
from netharvest.graph.write import write_graph


def rows() -> Rows:
    if missing := what_is_missing():
        print(f"Left out: {missing}", file=sys.stderr)
        return
    given, output = Path(SCRATCH.name, "edges.parquet"), Path(SCRATCH.name, "out.parquet")
    pairs = Path(SCRATCH.name, "pairs.parquet")
    for nodes in (10_000, 100_000, 1_000_000):
        write_graph(generated(nodes), given)
        distances = ["graph", "distances", given, "--source", "0", "-o", output]
        jobs = {"distances": (distances, [*distances, "--engine", "spark"])}
        if nodes == 10_000:
            related = ["coreference", given, "--threshold", 50, "-o"]
            jobs["co-reference"] = ([*related, output], ["graph", *related, pairs])
        for name, (local, spark) in jobs.items():
            (ours, memory), (theirs, _) = run_command(*local), run_command(*spark)
            yield {
                "job": name,
                "edges": f"{10 * nodes:,}",
                "local": f"{ours:.1f} s, {memory:,.0f} MB",
                "Spark": f"{theirs:.0f} s",
                "local is faster by": ratio(theirs, ours),
            }
