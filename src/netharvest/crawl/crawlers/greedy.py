"""How `mod`, `opic` and the `med` oracle update their priorities after a reply."""

from netharvest.compiled.jit import inline
from netharvest.compiled.tournament import raise_key
from netharvest.crawl.crawlers.ranking import current_key, raise_priority
from netharvest.crawl.sample import FIRST_RETURN
from netharvest.crawl.state import WHOLE, Crawl


@inline
def learn_degrees(crawl: Crawl, count: int) -> None:
    for entry in range(count):
        other = crawl.reply[entry]
        raise_priority(crawl, other, crawl.nodes[other].degree)


@inline
def learn_true_degrees(crawl: Crawl, first_new: int) -> None:
    for node in range(first_new, crawl.status[0].observed):
        raise_key(crawl.tree, node, current_key(crawl, node))


@inline
def learn_cash(crawl: Crawl, node: int, count: int, first_new: int) -> None:
    status = crawl.status[0]
    for new in range(first_new, status.observed):
        crawl.nodes[new].score = 1.0
    if status.delivery == WHOLE and not crawl.nodes[node].closed:
        # Equal shares cannot be paid until the second list has shown how many there are.
        for entry in range(count):
            crawl.held[entry] = crawl.reply[entry]
        status.held = count
        return
    degree = float(status.held + count)
    if status.delivery != WHOLE:
        degree = 0.0
        for side in range(status.sides):
            degree += crawl.lists[node, side].size or crawl.lists[node, side].seen
    share = crawl.nodes[node].score / degree
    for entry in range(status.held):
        _pay(crawl, crawl.held[entry], share)
    status.held = 0
    for entry in range(count):
        _pay(crawl, crawl.reply[entry], share if crawl.news[entry] & FIRST_RETURN else 0.0)


@inline
def _pay(crawl: Crawl, node: int, cash: float) -> None:
    crawl.nodes[node].score += cash
    raise_priority(crawl, node, crawl.nodes[node].score)
