"""What a harvest asks of a strategy."""

from abc import ABC, abstractmethod

from netharvest.harvest.progress import Exchange, Progress
from netharvest.harvest.search import Query


class Strategy(ABC):
    """A resumed harvest replays its replies, so a strategy hears queries that it did not choose."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress

    @abstractmethod
    def choose(self) -> Query | None:
        """A query not yet asked, or None if there is none worth asking."""

    @abstractmethod
    def hear(self, exchange: Exchange) -> None:
        """Called with every reply, the first of which is to the bare entity."""

    def withhold(self, query: Query) -> None:  # noqa: B027
        """The query is beyond the engine's stated limits, and was not sent."""

    def evidence(self) -> str | None:
        """What shows that every match is held, if the strategy has more to go on than counts."""
        return None

    def findings(self) -> dict[str, object]:
        """What it has learnt of the engine."""
        return {}
