"""The names of the relatedness measures and clustering methods, and the methods' options."""

import math
from dataclasses import dataclass

from netharvest.errors import require, require_choice

SELF_INFORMATION, COSINE, RARE = "self-information", "cosine", "rare"
MEASURES = (SELF_INFORMATION, "count", COSINE, RARE)
AUTO = "auto"
METHODS = (AUTO, "leiden", "louvain", "infomap", "radicchi", "radicchi-batch")
CDLIB = "cdlib:"
CYCLES = ("triangles", "squares")
DEFINITIONS = ("weak", "strong")
WEIGHTINGS = ("none", "multiply", "distance", "triangles")


@dataclass(frozen=True)
class Method:
    """A method's name, or `cdlib:NAME`. The other fields are options of some methods."""

    name: str = AUTO
    cycles: str = "triangles"
    definition: str = "weak"
    weighting: str = "multiply"
    tolerance: float = 0.3
    """In batch mode, a round removes every edge within this share of the lowest coefficient."""
    direct_links: bool = True
    """Whether `auto` may take a feed with a blog's name to be that blog."""

    def __post_init__(self) -> None:
        if not self.name.startswith(CDLIB):
            require_choice("method", self.name, METHODS)
        require_choice("kind of cycle", self.cycles, CYCLES)
        require_choice("definition", self.definition, DEFINITIONS)
        require_choice("weighting", self.weighting, WEIGHTINGS)
        require(0 <= self.tolerance < math.inf, "the tolerance must be 0 or more")

    @property
    def is_radicchi(self) -> bool:
        return self.name.startswith("radicchi")

    @property
    def label(self) -> str:
        if self.name == AUTO and not self.direct_links:
            return "auto (no direct links)"
        if not self.is_radicchi:
            return self.name
        options = [self.cycles, self.definition, self.weighting]
        if self.name == "radicchi-batch":
            options.append(f"{self.tolerance:g}")
        return f"{self.name} ({', '.join(options)})"
