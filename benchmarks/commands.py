"""Every command on a tiny input, a usual one and one ten times larger, from its second call on.

Each cell has the seconds of the whole command, then those of the same call in a running Python.
"""

import json
import shlex
import shutil
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import StringIO
from pathlib import Path
from threading import Thread

import numpy as np
import pandas as pd
from wordfreq import top_n_list

from benchmarks.measuring import Rows, run_command, seconds
from benchmarks.networks import SCRATCH
from netharvest.cli.main import app

SIZES = {
    "nodes": (1000, 10_000, 100_000),
    "blogs": (100, 4000, 40_000),
    "files": (2, 200, 2000),
    "documents": (100, 5000, 50_000),
    "queries": (5, 50, 500),
}
# The first of each kind make the inputs of the rest.
COMMANDS = {
    "nodes": [
        "generate lfr --nodes {size} --degree 20 -o g.csv",
        "properties g.csv",
        "simulate g.csv",
        "advise --sample g.csv --query complete",
        "graph convert g.csv -o out.graphml",
        "graph clean g.csv --nepotistic -o out.csv",
        "graph links g.csv 1",
        "graph query g.csv 'MATCH (a)-->(b) RETURN count(*)'",
        "graph neo4j g.csv -o out",
        "graph components g.csv -o out.csv",
        "graph pagerank g.csv -o out.csv",
        "graph distances g.csv --source 1 -o out.csv",
        "graph hits g.csv -o out.csv",
        "graph partition g.csv",
    ],
    "blogs": [
        "generate blogosphere --blogs {size} -o s.csv",
        "coreference s.csv --threshold 150 -o out.csv",
        "cluster s.csv -o out.csv",
        "interests s.csv -o out.csv",
        "similar s.csv --blog blog1",
    ],
    "files": ["subscriptions opml{size} -o out.csv"],
    "documents": ["harvest comet --corpus posts{size}.jsonl -o out.jsonl"],
    "queries": [
        "crawl api api.yaml --start 1 --budget {size} -o out",
        "crawl blogs {server}/1/ --delay 0 --budget {size} -o out",
    ],
}


class Site(BaseHTTPRequestHandler):
    """Node n links to twenty others: as JSON under /api/n, and as a blogroll under /n/."""

    def do_GET(self) -> None:
        numbers = [part for part in self.path.split("/") if part.isdigit()]
        links = np.random.default_rng(list(map(int, numbers))).integers(5000, size=20).tolist()
        page = "".join(f'<a rel="friend" href="/{link}/">{link}</a>' for link in links)
        self.send_response(200 if numbers else 404)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write((json.dumps({"to": links}) if "api" in self.path else page).encode())

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def inputs() -> Iterator[str]:
    """Writes the files that no command makes, and gives the address of a running `Site`."""
    rng, words = np.random.default_rng(0), np.array(["comet", *top_n_list("en", 5000)])
    for count in SIZES["files"]:
        Path(f"opml{count}").mkdir()
        for file in range(count):
            feeds = (f'<outline xmlUrl="https://f{n}.example/rss"/>' for n in rng.zipf(1.1, 60))
            Path(f"opml{count}/{file}.opml").write_text(f"<opml>{''.join(feeds)}</opml>")
    for count in SIZES["documents"]:
        texts = [" ".join(rng.choice(words, 150)) for _ in range(count)]
        pd.DataFrame({"text": texts}).to_json(f"posts{count}.jsonl", orient="records", lines=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        api = {"outgoing": {"url": "/api/{node}", "neighbours": "to"}, "base_url": address}
        Path("api.yaml").write_text(json.dumps(api | {"rate": {"requests": 10**6, "seconds": 1}}))
        yield address
        server.shutdown()


def timed(line: str) -> tuple[str, float]:
    def in_process() -> None:
        shutil.rmtree("out", ignore_errors=True)
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
            app(shlex.split(line), standalone_mode=False)

    warm = seconds(in_process, 1)
    warm = min(warm, seconds(in_process, 1)) if warm < 3 else warm
    shutil.rmtree("out", ignore_errors=True)
    whole, megabytes = run_command(*shlex.split(line))
    return f"{whole:.1f} / {warm:.2f}", megabytes


def rows() -> Rows:
    with chdir(SCRATCH.name), inputs() as server:
        for unit, lines in {"": ["--help"], **COMMANDS}.items():
            sizes = SIZES.get(unit, (0, 0, 0))
            times = [[timed(line.format(size=n, server=server)) for line in lines] for n in sizes]
            for line, tiny, usual, large in zip(lines, *times, strict=True):
                name = " ".join(line.split()[: 1 + line.startswith(("graph", "gen", "crawl"))])
                yield {
                    "command": f"`{name}`",
                    "usual input": unit and f"{sizes[1]:,} {unit}",
                    "tiny": tiny[0],
                    "usual": usual[0],
                    "ten times": large[0],
                    "its peak, MB": f"{large[1]:,.0f}",
                }
