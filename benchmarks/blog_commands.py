"""Whole commands on planted blogospheres, from a Parquet file to a Parquet file."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import Rows, run_command


def rows() -> Rows:
    with TemporaryDirectory() as folder:
        subscriptions, labels, found = (Path(folder, f"{name}.parquet") for name in "abc")
        for blogs in (400, 40_000, 400_000):
            run_command(
                "generate", "blogosphere", "--blogs", blogs, "-o", subscriptions, "--labels", labels
            )
            for command in (["coreference", "--threshold", "150"], ["cluster"]):
                line = (*command, subscriptions, "-o", found)
                taken, peak = min(run_command(*line) for _ in range(2 if blogs < 1000 else 1))
                yield {
                    "command": " ".join(command),
                    "blogs": f"{blogs:,}",
                    "s": f"{taken:.1f}",
                    "peak MB": f"{peak:,.0f}",
                }
