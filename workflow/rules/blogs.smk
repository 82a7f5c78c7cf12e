# Needs subscriptions, real and planted. Makes co-reference graphs, clusters and their scores.


def blog_data(wildcards):
    kind = "synthetic" if wildcards.name == PLANTED else "data"
    return f"results/{kind}/{wildcards.name}"


def blog_results(_):
    planted = [PLANTED] if plan.config.blogs.planted else []
    return expand("results/blogs/{name}", name=obtained(plan.blogrolls) + planted)


rule cluster_blogs:
    """Every clustering of one data set."""
    input:
        blog_data,
    output:
        directory("results/blogs/{name}"),
    log:
        "results/logs/cluster_blogs/{name}.log",
    benchmark:
        "results/logs/cluster_blogs/{name}.time.tsv"
    threads: 1
    resources:
        mem_mb=900,
        runtime=120,
    params:
        settings=settings(plan.cluster_blogs),
        code=code("cluster_blogs"),
    shell:
        stage("cluster_blogs", "--folder {input:q} --output {output:q} --threads {threads}")


use rule gather_lfr_networks as gather_blogs with:
    input:
        blog_results,
    output:
        tables("blog_scores", "blog_clusters", "blog_dendrograms"),
    log:
        "results/logs/gather_blogs.log",


rule blogs:
    input:
        rules.gather_blogs.output,
    localrule: True
