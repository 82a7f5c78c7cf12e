import re
from pathlib import Path

import pytest
import yaml

from netharvest.crawl.live.api_config import read_api_config

DOCS = Path(__file__).parents[1] / "docs"


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("page", [page.name for page in sorted(DOCS.glob("*.md")) if examples(page.name, "python")])
def test_the_python_examples_run(page, capsys):
    for example in examples(page, "python"):
        exec(example, {"__name__": "__main__"})
    assert capsys.readouterr().out


def test_the_example_api_config_is_valid():
    (example,) = examples("live.md", "yaml")
    assert set(read_api_config(yaml.safe_load(example)).endpoints) == {"out", "in"}
