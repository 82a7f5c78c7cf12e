"""Any of CDlib's algorithms that needs nothing but a graph, by name."""

import inspect
import io
import random
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from netharvest.errors import require, require_choice
from netharvest.graph.communities import seeded
from netharvest.graph.core import Graph


def cdlib_algorithm(name: str) -> Callable[..., Any]:
    with redirect_stdout(io.StringIO()):  # CDlib lists its missing extras on import.
        from cdlib.algorithms import crisp_partition

    require_choice("CDlib algorithm", name, crisp_partition.__all__)
    algorithm: Callable[..., Any] = getattr(crisp_partition, name)
    parameters = list(inspect.signature(algorithm).parameters.values())[1:]
    needed = [each.name for each in parameters if each.default is inspect.Parameter.empty]
    require(not needed, f"cdlib:{name} needs more than a graph: {', '.join(needed)}")
    return algorithm


def cdlib_communities(graph: Graph, name: str, seed: int) -> np.ndarray:
    """Each node's community; -1 for a node that the algorithm leaves out."""
    import networkx as nx

    algorithm = cdlib_algorithm(name)
    accepted = inspect.signature(algorithm).parameters
    options = {key: "weight" for key in ("weight", "weights") if key in accepted}
    # CDlib's algorithms draw on the global generators.
    random.seed(seed)
    np.random.seed(seed % 2**32)
    with seeded(seed), redirect_stdout(io.StringIO()):
        try:
            found = algorithm(nx.from_scipy_sparse_array(graph.matrix()), **options)
        except ModuleNotFoundError as error:
            require(False, f"cdlib:{name} needs a package that is not installed: {error}")
    membership = np.full(graph.nodes, -1)
    for community, members in enumerate(found.communities):
        membership[[int(member) for member in members]] = community
    return membership
