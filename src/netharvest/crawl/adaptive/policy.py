"""Choosing the open node of highest predicted gain, without scoring the whole frontier.

Every prediction shifts a little with every reply, so the keys in the tree are only recent scores.
A query rescores the nodes that it changed, those at the top, and a few others in turn. The new
nodes of one reply are all alike, so one of them stands for the family until it is seen again or
asked.
"""

import math

from netharvest.compiled.jit import inline, routine
from netharvest.compiled.tournament import ABSENT, raise_key, set_key, top_item, top_key
from netharvest.crawl.adaptive import model
from netharvest.crawl.adaptive.features import classes_of, describe, note_reply, note_visit
from netharvest.crawl.adaptive.prior import NARROW
from netharvest.crawl.crawlers.ranking import draw_ties, pack
from netharvest.crawl.state import WHOLE, Crawl

# How many nodes each query rescores, at most.
FROM_THE_TOP = 12
IN_TURN = 6
MOST_CHANGED = 14
CURIOSITY = 1.7  # In new nodes.
LONG_LIST = 15
GROWTH = 1.2  # A node is rescored when its sightings have grown by this factor.


@routine
def choose(crawl: Crawl) -> int:
    status, mood = crawl.status[0], crawl.mood[0]
    for _ in range(min(IN_TURN, status.tail)):
        status.head = status.head + 1 if status.head + 1 < status.tail else 0
        node = crawl.queue[status.head]
        if crawl.nodes[node].closed:
            status.tail -= 1
            crawl.queue[status.head] = crawl.queue[status.tail]
        _score(crawl, node)
    rescored = 0
    while top_key(crawl.tree) > mood.best_key and (rescored < FROM_THE_TOP or not mood.best_key):
        _score(crawl, top_item(crawl.tree))
        rescored += 1
    return mood.best


@routine
def learn(crawl: Crawl, node: int, side: int, count: int, first_new: int) -> None:
    status, mood = crawl.status[0], crawl.mood[0]
    if status.queries == 1:
        model.start_from_prior(crawl.prior, crawl.belief)
    draw_ties(crawl, first_new)
    mood.best_key = ABSENT
    mood.visit_new += status.observed - first_new
    mood.visit_count += count
    note_reply(crawl, node, side, count, status.observed - first_new)
    if status.delivery != WHOLE or crawl.nodes[node].closed:
        gain = mood.visit_new / (status.sides if status.delivery == WHOLE else 1)
        if crawl.signals[model.CHOSEN]:
            model.correct(crawl.prior, crawl.belief, crawl.signals, gain)
        crawl.signals[model.CHOSEN] = 0
        note_visit(crawl, node, count, gain, mood.visit_new / max(mood.visit_count, 1))
        mood.visit_new = mood.visit_count = 0

    _stand_alone(crawl, node)
    _score(crawl, node)
    if first_new < status.observed:
        crawl.traits[first_new].family_end = status.observed
        _activate(crawl, first_new)
        _score(crawl, first_new)
    rescored = 0
    for entry in range(count):
        other = crawl.reply[entry]
        traits = crawl.traits[other]
        if other < first_new and traits.sightings >= GROWTH * traits.scored_sightings:
            _stand_alone(crawl, other)
            if rescored < MOST_CHANGED and not crawl.nodes[other].closed:
                _score(crawl, other)
                rescored += 1
            else:
                _put_off(crawl, other)


@routine
def expect(crawl: Crawl, node: int) -> None:
    """Before a node's reply is entered, keep what the model made of it."""
    if (
        crawl.status[0].queries
        and not crawl.mood[0].visit_count
        and not crawl.signals[model.CHOSEN]
    ):
        describe(crawl, node)
        model.predict(crawl.prior, crawl.belief, crawl.signals)
        for classing, number in enumerate(classes_of(crawl, node)):
            crawl.mood[0].classes[classing] = number
        for unit in range(NARROW):
            crawl.signals[model.CHOSEN + unit] = crawl.signals[model.TOP + unit]


@routine
def _score(crawl: Crawl, node: int) -> None:
    key, traits, mood = ABSENT, crawl.traits[node], crawl.mood[0]
    if not crawl.nodes[node].closed:
        describe(crawl, node)
        value = model.predict(crawl.prior, crawl.belief, crawl.signals)
        if crawl.status[0].sides == 2:
            # Where arcs can be followed back, those that gather rank also lead on to hubs.
            value *= math.sqrt(1 + traits.rank)
        key = pack(crawl, node, value + _curiosity(crawl, node), True)
        traits.scored_sightings = traits.sightings
        if key > mood.best_key:
            mood.best, mood.best_key = node, key
    set_key(crawl.tree, node, key)


@inline
def _curiosity(crawl: Crawl, node: int) -> float:
    """A bonus for a member of a long list that has hardly been tried.

    One good reply would tell of all its siblings, which the expected gain leaves out. In directed
    networks the bonus cost more than it found.
    """
    traits = crawl.traits[node]
    if traits.asked or crawl.status[0].directed:
        return 0.0
    tried = crawl.kin[traits.first_parent].count + crawl.kin[traits.last_parent].count
    size = crawl.nodes[traits.first_parent >> 1].degree
    return CURIOSITY * size / (size + LONG_LIST) / math.sqrt(1 + tried / 2)


@inline
def _put_off(crawl: Crawl, node: int) -> None:
    """There was no time to score it. It keeps any key that it has, or else gets the lowest."""
    raise_key(crawl.tree, node, pack(crawl, node, 0.0, True))


@inline
def _stand_alone(crawl: Crawl, node: int) -> None:
    """The node now differs from its siblings. If it stood for them, the next one takes over."""
    _activate(crawl, node)
    own = crawl.traits[node]
    for sibling in range(node + 1, own.family_end):
        if not crawl.traits[sibling].active:
            crawl.traits[sibling].family_end = own.family_end
            _activate(crawl, sibling)
            _score(crawl, sibling)
            break
    own.family_end = 0


@inline
def _activate(crawl: Crawl, node: int) -> None:
    if not crawl.traits[node].active:
        crawl.traits[node].active = True
        crawl.queue[crawl.status[0].tail] = node
        crawl.status[0].tail += 1


@routine
def set_aside(crawl: Crawl, node: int) -> None:
    """The node has closed with no reply, so another must stand for its family, and be the best."""
    crawl.mood[0].best_key = ABSENT
    _stand_alone(crawl, node)
    _score(crawl, node)
