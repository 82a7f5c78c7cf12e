"""The strategies by name."""

from netharvest.harvest.strategies.adaptive import Adaptive
from netharvest.harvest.strategies.auto import Auto
from netharvest.harvest.strategies.base import Strategy
from netharvest.harvest.strategies.feedback import Feedback
from netharvest.harvest.strategies.partition import Partition
from netharvest.harvest.strategies.published import FixedFrequency, LeastFrequent, MostFrequent

BY_NAME: dict[str, type[Strategy]] = {
    "most-freq": MostFrequent,
    "least-freq": LeastFrequent,
    "fixed-freq": FixedFrequency,
    "feedback": Feedback,
    "adaptive": Adaptive,
    "partition": Partition,
    "auto": Auto,
}
