"""What an LFR network is asked to be, and whether it can be."""

import math
from dataclasses import dataclass

from netharvest.errors import require

DEGREE_EXPONENT = 2
DEGREE_TOLERANCE = 0.03
MIXING_TOLERANCE = 0.02
MAX_EDGES = 500_000_000


@dataclass(frozen=True)
class LfrRequest:
    """Checked when made. Where directed, `degree` is the mean out-degree."""

    nodes: int
    degree: float
    max_degree: int
    community_size: int
    mixing: float
    directed: bool = False

    def __post_init__(self) -> None:
        require(0 <= self.mixing <= 1, f"mixing must be from 0 to 1, not {self.mixing:g}")
        require(
            2 <= self.community_size <= self.nodes,
            f"the community size must be from 2 to the number of nodes ({self.nodes}), "
            f"not {self.community_size}",
        )
        require(
            self.degree >= 2,
            f"a connected network needs a degree of 2 or more, not {self.degree:g}",
        )
        require(
            self.degree <= self.max_degree,
            f"the mean degree {self.degree:g} is above the maximum degree {self.max_degree}",
        )
        require(self.edges <= MAX_EDGES, f"the network would have more than {MAX_EDGES:,} edges")
        require(
            self.degree * (1 - self.mixing) <= self._room_inside,
            f"a mean degree of {self.degree:g} at mixing {self.mixing:g} needs "
            f"{self.degree * (1 - self.mixing):g} neighbours inside a community of only "
            f"{self._room_inside + 1} nodes. Raise the community size or lower the degree.",
        )
        require(
            self.degree * self.mixing <= self._room_outside,
            f"a mean degree of {self.degree:g} at mixing {self.mixing:g} needs "
            f"{self.degree * self.mixing:g} neighbours outside each community, where there are "
            f"{self._room_outside} nodes. Lower the community size or the mixing.",
        )
        require(
            (self.communities - 1) / self.edges <= self.mixing + MIXING_TOLERANCE,
            f"mixing {self.mixing:g} is too low to connect {self.communities} communities",
        )

    @property
    def edges(self) -> float:
        return self.nodes * self.degree / (1 if self.directed else 2)

    @property
    def communities(self) -> int:
        """The number of equal communities whose size is nearest the request."""
        fewer = self.nodes // self.community_size
        return min(
            fewer, fewer + 1, key=lambda count: abs(self.nodes / count - self.community_size)
        )

    @property
    def fitting_max_degree(self) -> int:
        """The maximum degree, lowered until a node's neighbours fit inside and outside."""
        limits = [self.max_degree, self.nodes - 1]
        if self.mixing < 1:
            limits.append(math.floor(self._room_inside / (1 - self.mixing) + 1e-9))
        if self.mixing > 0:
            limits.append(math.floor(self._room_outside / self.mixing + 1e-9))
        return max(min(limits), math.ceil(self.degree))

    @property
    def _room_inside(self) -> int:
        return self.nodes // self.communities - 1

    @property
    def _room_outside(self) -> int:
        return self.nodes - math.ceil(self.nodes / self.communities)
