"""What the strategies that find out an engine's abilities have in common."""

from abc import abstractmethod

from netharvest.harvest.progress import Exchange, Progress
from netharvest.harvest.search import Query
from netharvest.harvest.strategies.abilities import Abilities
from netharvest.harvest.strategies.base import Strategy

Move = tuple[Query | None, float]
"""A query, and how many new documents it is expected to return."""


class Learning(Strategy):
    def __init__(self, progress: Progress, abilities: Abilities | None = None) -> None:
        super().__init__(progress)
        self.abilities = abilities or Abilities(progress)

    @abstractmethod
    def learn(self, exchange: Exchange, understood: bool) -> None:
        """Take in a reply that `abilities` has already heard."""

    @abstractmethod
    def propose(self) -> Move: ...

    def hear(self, exchange: Exchange) -> None:
        self.learn(exchange, self.abilities.hear(exchange))

    def withhold(self, query: Query) -> None:
        self.abilities.withhold(query)

    def choose(self) -> Query | None:
        return self.propose()[0]
