"""Figures of entity harvests. Each comes with the data that it draws."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from netharvest.report.style import Drawn, as_percent, draw_lines, finish, panels, with_intervals

ENGINE = ["ranking", "cap"]


def engine_name(ranking: str, cap: int) -> str:
    return f"{ranking}, cap {cap}"


def entity_curves(requests: pd.DataFrame) -> Drawn:
    """Coverage against requests on one engine, in a panel for each entity."""
    data = requests.assign(coverage=requests["held"] / requests["matches"])
    # A harvest that has stopped keeps what it holds.
    ends = data.drop_duplicates(["corpus", "entity", "strategy"], keep="last")
    data = pd.concat([data, ends.assign(request=max(10, data["request"].max()))])
    entities = data.groupby(["corpus", "entity", "matches"], sort=False)
    figure, axes = panels(entities.ngroups, 4, 1.8)
    for panel, ((corpus, entity, matches), own) in zip(axes, entities, strict=True):
        draw_lines(panel, own, "request", "coverage", "strategy")
        panel.set(title=f"{entity} ({matches:,})\n{corpus}", ylim=(0, 1.03))
        _log_requests(panel, data["request"].max())
        as_percent(panel.yaxis)
    columns = ["corpus", "entity", "strategy", "request", "coverage"]
    return finish(figure, data["strategy"].unique(), "requests", "matches held"), data[columns]


def per_request(requests: pd.DataFrame, measure: str, label: str) -> Drawn:
    """A measure's mean over the entities still being harvested, in a panel for each engine."""
    # Single requests are too noisy to read, so they are pooled in spans of 1, 2–3, 4–7 and so on.
    spans = requests.assign(request=2 ** np.log2(requests["request"]).astype(int))
    keys = [*ENGINE, "strategy", "request"]
    means = spans.groupby([*keys, "corpus", "entity"], sort=False, as_index=False)[measure].mean()
    data = with_intervals(means, keys, measure)
    engines = data.groupby(ENGINE, sort=False)
    figure, axes = panels(engines.ngroups, 4, 2.4)
    for panel, ((ranking, cap), own) in zip(axes, engines, strict=True):
        draw_lines(panel, own, "request", measure, "strategy")
        panel.set(title=engine_name(ranking, cap), ylim=(0, 1.05 * cap))
        _log_requests(panel, data["request"].max())
    return finish(figure, data["strategy"].unique(), "request", label), data


def _log_requests(panel: Axes, most: int) -> None:
    panel.set(xscale="log", xlim=(1, max(most, 10)))
    panel.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    panel.minorticks_off()
