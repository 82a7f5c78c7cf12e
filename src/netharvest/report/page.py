"""The report: executed notebooks without their code, gathered in one self-contained page."""

import json
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml
from markdown_it import MarkdownIt

from netharvest.datasets.inventory import Inventory
from netharvest.report.templates import render

_PACKAGES = "netharvest snakemake numba numpy scipy pandas igraph tantivy wordfreq seaborn"


def render_page(notebooks: list[Path], inventory: Inventory, config: dict[str, Any]) -> str:
    versions = {name: version(name) for name in _PACKAGES.split()}
    return render(
        "page.html",
        sections=[_section(path) for path in notebooks],
        datasets=inventory,
        config=yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None),
        versions={"Python": platform.python_version(), **versions},
    )


def _section(path: Path) -> dict[str, Any]:
    """A notebook's title, its findings, and its text and outputs as blocks."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    title, findings, blocks = "", [], []
    for cell in json.loads(path.read_bytes())["cells"]:
        if cell["cell_type"] == "markdown":
            text = "".join(cell["source"])
            if not title and text.startswith("# "):
                title, _, text = text[2:].partition("\n")
            # One level down, below the page's own headings.
            blocks.append({"html": markdown.render(f"\n{text}".replace("\n#", "\n##"))})
        for output in cell.get("outputs", []):
            data, note = output.get("data", {}), output.get("metadata", {}).get("netharvest", {})
            findings += [note["finding"]] if "finding" in note else []
            for mime, kind in (("image/png", "png"), ("text/html", "html"), ("text/plain", "text")):
                if mime in data:
                    blocks.append({kind: "".join(data[mime]), **note})
                    break
    return {"name": path.stem, "title": title or path.stem, "findings": findings, "blocks": blocks}
