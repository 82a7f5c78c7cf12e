"""The shipped MediaWiki config against a real MediaWiki, from Debian's packages."""

import os
import shutil
import socket
import subprocess
import time
from pathlib import Path
from xml.sax.saxutils import escape

import networkx as nx
import pytest
import yaml

from netharvest.crawl.live.api_config import SHIPPED

MEDIAWIKI = Path("/usr/share/mediawiki")
pytestmark = pytest.mark.skipif(
    not os.environ.get("NETHARVEST_TEST_SERVICES")
    and not (MEDIAWIKI.is_dir() and shutil.which("php")),
    reason="needs Debian's mediawiki, php-cli and php-sqlite3",
)


def articles():
    names = {0: "Hub", 1: "Zoë & co", 2: "C++", 3: "AC/DC", 4: "007", 5: 'What? "This"'}
    graph = nx.DiGraph(nx.karate_club_graph().edges)
    graph = nx.relabel_nodes(graph, lambda number: names.get(number, f"Member {number}"))
    graph.add_edges_from([("C++", "Hub"), ("Hub", "Not written")])
    return graph


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    folder, graph = tmp_path_factory.mktemp("wiki"), articles()
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    environment = os.environ | {"MW_CONFIG_FILE": str(folder / "LocalSettings.php")}

    def maintain(script, *arguments):
        command = ["php", MEDIAWIKI / "maintenance" / script, *arguments]
        done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    maintain(
        "install.php",
        *("--dbtype=sqlite", f"--dbpath={folder}", f"--confpath={folder}", "--scriptpath="),
        *(f"--server=http://127.0.0.1:{port}", "--pass=only for this test", "Test", "Admin"),
    )
    pages = "".join(
        f"<page><title>{escape(title)}</title><ns>0</ns><revision><text>"
        + escape(" ".join(f"[[{target}]]" for target in [*graph[title], "User:Admin"]))
        + "</text></revision></page>"
        for title in set(graph) - {"Not written"}
    )
    schema = 'xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11"'
    (folder / "pages.xml").write_text(f"<mediawiki {schema}>{pages}</mediawiki>", encoding="utf-8")
    maintain("importDump.php", folder / "pages.xml")
    maintain("refreshLinks.php")

    command = ["php", "-S", f"127.0.0.1:{port}", "-t", MEDIAWIKI]
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as server:
        for _ in range(100):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
        server.terminate()


def test_a_whole_wiki_is_recovered_through_paging_and_a_resume(wiki, command, write, tmp_path):
    # The shipped config, but with small pages and no need to be gentle.
    config = yaml.safe_load(SHIPPED["mediawiki"].read_text().replace("500", "5"))
    write("wiki.yaml", yaml.safe_dump(config | {"rate": {"requests": 1000}}))
    line = ["crawl", "api", "wiki.yaml", "--url", wiki, "--start", "hub", "-o", "out", "--budget"]
    assert not command(*line, 20)["exhausted"]
    summary = command(*line, 1000)
    found = nx.read_graphml(tmp_path / "out/graph.graphml")
    assert set(found.edges) == set(articles().edges)
    assert summary["exhausted"] and summary["queries"] > 2 * len(found)
    assert [node for node, done in found.nodes(data="explored") if not done] == ["Not written"]


def test_the_shipped_config_as_it_is(wiki, command):
    line = ["crawl", "api", "mediawiki", "--url", wiki, "--budget", 1, "--start"]
    assert command(*line, "Hub", "-o", "out")["edges"] == articles().out_degree["Hub"]
    assert "cannot start" in command(*line, "No such page", "-o", "other", fails=True)
