"""Figures of blog communities. Each comes with the data that it draws."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.stats import binomtest

from netharvest.report.style import GOOD, NEUTRAL, WIDTH, Drawn, as_percent, panels


def score_heatmaps(scores: pd.DataFrame, measures: dict[str, str]) -> Drawn:
    """A panel for each measure, with a row a method and a column a data set."""
    scores = scores.assign(row=scores["method"] + "; " + scores["graph"])
    rows = scores["row"].unique()
    figure = Figure((WIDTH, 0.26 * len(rows) + 1.6), layout="constrained")
    axes = figure.subplots(1, len(measures), squeeze=False)[0]
    for panel, (measure, title) in zip(axes, measures.items(), strict=True):
        grid = scores.pivot_table(measure, "row", "dataset", sort=False).reindex(rows).round(2) + 0
        sns.heatmap(
            grid,
            annot=True,
            fmt=".2f",
            cmap="Blues",
            vmin=0,
            vmax=1,
            cbar=False,
            linewidths=0.5,
            xticklabels=True,
            yticklabels=panel is axes[0],
            ax=panel,
        )
        panel.set(title=title, xlabel="", ylabel="")
        panel.tick_params(axis="y", rotation=0)
        panel.set_xticklabels(grid.columns, rotation=35, ha="right")
    return figure, scores.drop(columns="row")


def containment_dots(scores: pd.DataFrame) -> Drawn:
    """Containment, with its Wilson interval, beside what shuffled clusters would give."""
    data = scores.assign(row=scores["method"] + "; " + scores["graph"])
    intervals = [
        binomtest(round(share * links), int(links)).proportion_ci(method="wilson")
        for share, links in zip(data["containment"], data["direct_links"], strict=True)
    ]
    data = data.assign(low=[each.low for each in intervals], high=[each.high for each in intervals])
    figure, axes = panels(
        data["dataset"].nunique(), 3, 0.6 + 0.18 * data["row"].nunique(), True, True
    )
    for panel, (dataset, own) in zip(axes, data.groupby("dataset", sort=False), strict=True):
        panel.plot(own["containment_shuffled"], own["row"], "x", color=NEUTRAL)
        panel.hlines(own["row"], own["low"], own["high"], color=GOOD)
        panel.plot(own["containment"], own["row"], "o", color=GOOD, markersize=4)
        panel.set(title=dataset, xlim=(-0.05, 1.05))
        panel.set_xticks([0, 0.5, 1], ["0", "50%", "100%"])
    axes[0].invert_yaxis()
    handles = [Line2D([], [], color=c, marker=m, ls="") for c, m in ((GOOD, "o"), (NEUTRAL, "x"))]
    figure.legend(
        handles, ["found", "shuffled"], loc="outside upper center", ncols=2, frameon=False
    )
    figure.supxlabel("direct links that stay inside a cluster", fontsize="medium")
    return figure, data.drop(columns="row")


def dendrograms(communities: pd.DataFrame, edges: dict[str, int]) -> Drawn:
    """Each community as a bar as wide as its blogs, from its birth down to its split."""
    figure, axes = panels(communities["dataset"].nunique(), 3, 2.4)
    colours = sns.color_palette("colorblind")
    for panel, (dataset, own) in zip(axes, communities.groupby("dataset", sort=False), strict=True):
        own = own.assign(parent=own["parent"].fillna(-1), born=own["removed"] / edges[dataset])
        children = dict(list(own.sort_values("size", ascending=False).groupby("parent")))
        bars, waiting = [], [(-1, 0)]
        while waiting:
            parent, left = waiting.pop()
            for row in children[parent].itertuples():
                below = children.get(row.community)
                end = 1 if below is None else below["born"].min()
                colour = colours[row.cluster % len(colours)] if below is None else "#cccccc"
                bars.append((left, end - row.born, row.size, row.born, colour))
                if below is not None:
                    waiting.append((row.community, left))
                left += row.size
        *geometry, fills = zip(*bars, strict=True)
        panel.bar(*geometry, color=fills, align="edge", linewidth=0.3)
        panel.set(title=dataset, ylim=(1, 0))
        panel.grid(False)
        as_percent(panel.yaxis)
    figure.supxlabel("blogs", fontsize="medium")
    figure.supylabel("edges removed", fontsize="medium")
    return figure, communities
