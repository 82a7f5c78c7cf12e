# %% [markdown]
# # Entity harvest
#
# A search engine returns at most `cap` documents a query, so the rest must be drawn out by adding
# words to the entity. `most-freq` and `least-freq` take words from the ends of an external list.
# `fixed-freq` takes those expected to match just `cap` documents. The oracle's replies are all full
# and new. The engine ranks by `bm25`, or in one `fixed` order, as a site sorted by date does.

# %%
import math

from netharvest.harvest.evaluation import MILESTONES
from netharvest.harvest.search import ORACLE
from netharvest.report.harvest_figures import ENGINE, engine_name, entity_curves, per_request
from netharvest.report.reader import finding, listing, percent, read, say, show_figure, show_table
from netharvest.report.style import with_intervals

scores, requests = read("tables/harvest_scores"), read("tables/harvest_requests")
if scores.empty:
    say("No entity was harvested.")


def times(cost: float) -> str:
    return f"{cost:.1f}×" if math.isfinite(cost) else "not reached"


# %%
if len(scores):
    real = scores[scores["strategy"] != ORACLE]
    for (ranking, cap), own in real.groupby(ENGINE, sort=False):
        medians = own.groupby("strategy")[["cost_90", "coverage"]].median()
        medians = medians.sort_values(["cost_90", "coverage"], ascending=[True, False])
        outcomes = [
            f"{name} needs {times(row['cost_90'])} the oracle's requests"
            if math.isfinite(row["cost_90"])
            else f"{name} holds only {percent(row['coverage'])} after {own['budget'].iloc[0]}"
            for name, row in medians.iterrows()
        ]
        finding(
            f"To collect 90% of the median entity ({engine_name(ranking, cap)}), "
            f"{listing(outcomes)}."
        )

    keys = [*ENGINE, "strategy"]
    costs = real.groupby(keys, sort=False)[[f"cost_{share}" for share in MILESTONES]].agg(
        lambda cost: (
            f"{times(cost.median())} ({times(cost.min())} to {times(cost.max())})"
            if math.isfinite(cost.min())
            else times(cost.min())
        )
    )
    costs.columns = [f"to {share}%" for share in MILESTONES]
    show_table(
        costs.reset_index(),
        f"Requests to each coverage, divided by ceil(matches ÷ cap): the median and range over "
        f"{len(real[['corpus', 'entity']].drop_duplicates())} entities, with "
        f"{real['budget'].iloc[0]} requests allowed.",
    )
    means = real.groupby(keys, sort=False, as_index=False)[["result_size", "duplicates"]].mean()
    means["distance from the oracle"] = [
        f"{row.oracle_distance:.3f}"
        + (f" ± {row.high - row.oracle_distance:.3f}") * (row.high >= 0)
        for row in with_intervals(real, keys, "oracle_distance").itertuples()
    ]
    show_table(
        means,
        "Documents and duplicates per request, and the mean gap to the oracle's coverage curve, "
        "with a 95% interval over entities.",
    )

# %% [markdown]
# ## Request by request

# %%
if len(scores):
    for measure, label in (("returned", "documents returned"), ("duplicates", "duplicates")):
        show_figure(
            per_request(requests[requests["strategy"] != ORACLE], measure, label),
            measure,
            f"{label.capitalize()} per request, in spans that double: the mean over the entities "
            "not yet complete, with a 95% interval.",
        )
    for position, ((ranking, cap), own) in enumerate(requests.groupby(ENGINE, sort=False)):
        show_figure(
            entity_curves(own),
            f"curves-{ranking}-{cap}",
            f"Coverage of each entity ({engine_name(ranking, cap)}), with its number of matches.",
            folded=position > 0,
        )
    show_table(
        scores[["corpus", "entity", "kind", "matches"]].drop_duplicates(), "The entities.", True
    )
