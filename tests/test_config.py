from pathlib import Path

import pytest
import yaml
from snakemake.utils import update_config

from netharvest import InputError
from netharvest.pipeline.plan import Plan

PROJECT = Path(__file__).parents[1]


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NETHARVEST_MIRROR", raising=False)
    monkeypatch.setenv("NETHARVEST_OFFLINE", "1")

    def make(changes):
        config = yaml.safe_load((PROJECT / "config/config.yaml").read_text())
        update_config(config, yaml.safe_load(changes))
        return Plan(config, PROJECT)

    return make


def test_the_default_takes_the_whole_catalogue_and_every_source_is_pinned(plan):
    datasets = plan("{}").datasets
    assert set(datasets) == set(yaml.safe_load((PROJECT / "config/datasets.yaml").read_text()))
    assert all(source.pin for entry in datasets.values() for source in entry.sources.values())


def test_the_paper_config_needs_every_data_set(plan, monkeypatch):
    paper = (PROJECT / "config/paper.yaml").read_text()
    with pytest.raises(InputError, match="ca-GrQc is missing"):
        plan(paper)
    monkeypatch.delenv("NETHARVEST_OFFLINE")
    assert plan(paper).config.lfr.replicates == 10


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("sed: 1", "unknown key 'sed'. Did you mean 'seed'"),
        ("crawl: {trails: 3}", "at crawl: unknown key 'trails'. Did you mean 'trials'"),
        ("crawl: {trials: 0}", "at crawl.trials: Input should be greater than 0"),
        ("crawl: {crawlers: [bsf]}", "unknown crawler 'bsf'"),
        ("crawl: {budget: 0.1}", "at crawl.budget"),
        ("crawl: {networks: [wiki-vote]}", "Did you mean 'wiki-Vote'"),
        ("crawl: {page_sizes: {wbe: 3}}", "Did you mean 'web'"),
        ("lfr: {nodes: 200}", "community size"),
        ("blogs: {graphs: [{methods: [{name: radicchi, cycle: squares}]}]}", "mean 'cycles'"),
        ("blogs: {graphs: [{methods: [lieden]}]}", "Did you mean 'leiden'"),
        ("harvest: {entities: [{corpus: cora, entity: x}]}", "corpus in harvest.entities"),
        ("datasets: {mine: {network: {path: my.csv}}}", "there is no file my.csv"),
        ("datasets: {mine: {network: {}}}", "exactly one of url, wheel and path"),
        ("datasets: {a b: {network: {path: x}}}", "at datasets.a b"),
        ("catalogue: other.yaml", "other.yaml: no such file"),
    ],
)
def test_a_mistake_is_named_before_any_work(plan, changes, message):
    with pytest.raises(InputError, match=message):
        plan(changes)
