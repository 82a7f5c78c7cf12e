"""Radicchi's method in plain Python: every coefficient is recomputed after every removal."""

import math

import networkx as nx


def rounded(value):
    return float(f"{value:.9e}")


def coefficient(graph, u, v, weight, rank, method):
    ku, kv = graph.degree[u] - 1, graph.degree[v] - 1
    if method.cycles == "triangles":
        z, s = len(set(graph[u]) & set(graph[v])), min(ku, kv)
    else:
        z = sum(graph.has_edge(x, y) for x in set(graph[u]) - {v} for y in set(graph[v]) - {u})
        s = ku * kv
    if s == 0:
        return math.inf
    return {
        "none": (z + 1) / s,
        "multiply": (z + 1) / s * weight,
        "distance": (z + 1) / s / math.sqrt(2 * (1 - rank)),
        "triangles": (z * weight + 1) / s,
    }[method.weighting]


def plain_rounds(original, method):
    """The edges removed in each round."""
    raw = {tuple(sorted((u, v))): w for u, v, w in original.edges(data="weight")}
    mean = sum(raw.values()) / len(raw)
    rank = {edge: sum(other < w for other in raw.values()) / len(raw) for edge, w in raw.items()}
    graph, rounds = original.copy(), []
    while graph.number_of_edges():
        scored = sorted(
            (rounded(coefficient(graph, *edge, w / mean, rank[edge], method)), w, edge)
            for edge, w in raw.items()
            if graph.has_edge(*edge)
        )
        going = [scored[0][2]]
        if method.name == "radicchi-batch":
            limit = scored[0][0] * (1 + method.tolerance) * (1 + 1e-9)
            going = [edge for value, _, edge in scored if value <= limit]
        graph.remove_edges_from(going)
        rounds.append(going)
    return rounds


def weight_between(graph, some, others):
    return rounded(sum(graph[u][v]["weight"] for u in some for v in graph[u] if v in others))


def is_community(graph, part, definition):
    groups = [{node} for node in part] if definition == "strong" else [part]
    rest = set(graph) - part
    return all(weight_between(graph, g, part) > weight_between(graph, g, rest) for g in groups)


def plain_communities(original, method):
    """All communities of the dendrogram, and its leaves, as sets of frozen sets."""
    graph, parts_of = original.copy(), {}
    for going in plain_rounds(original, method):
        before = [frozenset(part) for part in nx.connected_components(graph)]
        graph.remove_edges_from(going)
        for whole in before:
            parts = [frozenset(part) for part in nx.connected_components(graph.subgraph(whole))]
            if len(parts) > 1:
                parts_of[whole] = parts

    def below(whole):
        """The parts of the highest splits that count, and the pieces shed on the way."""
        parts = parts_of.get(whole, [])
        good = [part for part in parts if is_community(original, part, method.definition)]
        cores, shed = good if len(good) >= 2 else [], []
        for part in [part for part in parts if part not in cores]:
            more_cores, more_shed = below(part)
            cores, shed = cores + more_cores, shed + more_shed
        return (cores, shed) if cores else ([], [whole])

    everything, leaves = set(), set()

    def descend(core, pieces):
        everything.add(core.union(*pieces))
        cores, shed = below(core)
        if not cores:
            leaves.add(core.union(*pieces))
            return
        taken = {each: [] for each in sorted(cores, key=min)}
        waiting = pieces + shed
        while waiting:
            members = {each: each.union(*own) for each, own in taken.items()}
            for piece in list(waiting):
                host = max(taken, key=lambda each: weight_between(original, piece, members[each]))
                if weight_between(original, piece, members[host]) > 0:
                    taken[host].append(piece)
                    waiting.remove(piece)
        for each, own in taken.items():
            descend(each, own)

    for component in nx.connected_components(original):
        if len(component) > 1:
            descend(frozenset(component), [])
    return everything, leaves
