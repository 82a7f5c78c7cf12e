# %% [markdown]
# # Blog communities
#
# Two blogs are related by the information in the feeds that both read, so a rare feed counts for
# more than a popular one. Each method clusters that graph without seeing any label. Where the data
# is not a blogroll, a sender's recipients, a listener's artists or a paper's references stand in.

# %%
from netharvest.report.blog_figures import containment_dots, dendrograms, score_heatmaps
from netharvest.report.reader import finding, listing, percent, read, say, show_figure, show_table

scores, nested = read("tables/blog_scores"), read("tables/blog_dendrograms")
if scores.empty:
    say("No subscriptions were clustered.")

# %%
if "ari" in scores:
    labelled = scores.dropna(subset="ari")
    best = labelled.loc[labelled.groupby("dataset", sort=False)["ari"].idxmax()]
    finding(
        "The best agreement with the known labels (ARI, in hindsight) is "
        + listing(
            f"{row.ari:.2f} on {row.dataset} ({row.method.partition(' ')[0]})"
            for row in best.itertuples()
        )
        + "."
    )
    show_figure(
        score_heatmaps(labelled, {"ari": "ARI", "nmi": "NMI"}),
        "agreement",
        "Agreement with the labels, over every labelled blog that subscribes to something, so "
        "there is no sampling interval. An unplaced blog counts as a cluster of its own.",
    )

# %%
if len(scores):
    family = scores["method"].str.extract(r"^([\w:]+)")[0]
    giants = (scores["largest_cluster"] > 2 / 3).groupby(family, sort=False).agg(["sum", "size"])
    finding(
        "One giant cluster holds over two thirds of the blogs in "
        + listing(f"{row['sum']} of {row['size']} {name} runs" for name, row in giants.iterrows())
        + "."
    )
    show_figure(
        score_heatmaps(scores, {"placed": "blogs placed", "largest_cluster": "largest cluster"}),
        "shape",
        "The share of blogs that have a cluster, and the share in the largest. A threshold leaves "
        "blogs with short blogrolls unplaced.",
    )

# %% [markdown]
# ## Direct subscriptions
#
# If clusters are communities, a blog that subscribes to another should mostly share its cluster.
# One giant cluster contains every link too, so compare with shuffled clusters of the same sizes.

# %%
if "containment" in scores:
    linked = scores.dropna(subset="containment")
    gain = linked["containment"] - linked["containment_shuffled"]
    best = linked.loc[gain.groupby(linked["dataset"], sort=False).idxmax()]
    finding(
        "In the clustering furthest above chance, the share of direct links inside a cluster is "
        + listing(
            f"{percent(row.containment)} on {row.dataset} "
            f"({percent(row.containment_shuffled)} by chance)"
            for row in best.itertuples()
        )
        + "."
    )
    show_figure(
        containment_dots(linked), "containment", "Containment, with a 95% interval over the links."
    )

# %% [markdown]
# ## Radicchi's dendrograms

# %%
for graph, own in nested.groupby("graph", sort=False) if len(nested) else ():
    method = own["method"].iloc[0]
    run = scores[(scores["graph"] == graph) & (scores["method"] == method)]
    show_figure(
        dendrograms(own[own["method"] == method], run.set_index("dataset")["edges"].to_dict()),
        f"dendrograms-{list(nested['graph'].unique()).index(graph) + 1}",
        f"{method}; {graph}. Each bar is a community, from the removal that made it to the one "
        "that split it. The coloured ones are the final clusters.",
    )
show_table(scores, "Every score.", folded=True)
