"""Turning replies into a description of each open node, at a constant cost for each edge."""

import numpy as np

from netharvest.compiled.jit import inline, routine
from netharvest.crawl.adaptive.memory import CLASSES, CLASSINGS
from netharvest.crawl.sample import NEW_EDGE, is_known_edge, next_side
from netharvest.crawl.state import DRAW, IN, OUT, PAGES, WHOLE, Crawl


@inline
def lg(value: float) -> float:
    """About log2(1 + value) / 4, read off the float's bits."""
    return (np.float32(1 + value).view(np.int32) - (127 << 23)) / (4 << 23)


@inline
def blend(mean: float, value: float, count: float, span: float) -> float:
    """A running mean that turns into a moving one after `span` values."""
    return mean + (value - mean) / min(count, span)


@routine
def note_reply(crawl: Crawl, node: int, side: int, count: int, new: int) -> None:
    """Update the traits of the node asked and of those that it returned."""
    status, own, mood = crawl.status[0], crawl.traits[node], crawl.mood[0]
    novelty, size = new / max(count, 1), _size(crawl, node)
    own.asked += 1
    own.last_novelty, own.novelty = novelty, blend(own.novelty, novelty, own.asked, 3)
    for entry in range(count):
        crawl.traits[crawl.reply[entry]].stamp = status.queries
    length = max(count if status.delivery == WHOLE else crawl.lists[node, side].seen, 1)
    passed_on = 0.85 * (1 + own.rank + (size - length) / 8 * status.directed) / length
    closed = checked = 0.0
    for entry in range(count):
        if not crawl.news[entry] & NEW_EDGE:
            continue
        other = crawl.traits[crawl.reply[entry]]
        if other.sightings == 0:
            other.first_seen, other.first_parent = status.queries, 2 * node + side
        else:
            adjacent = 0.5 * _adjacent(crawl, node, other.last_parent >> 1)
            adjacent += 0.5 * _adjacent(crawl, node, other.first_parent >> 1)
            other.triangles += adjacent
            closed, checked = closed + adjacent, checked + 1
        other.last_seen, other.last_parent = status.queries, 2 * node + side
        other.sightings += 1
        other.outward += side == IN
        other.cash += 1 / size
        other.rank += passed_on * (side == OUT)
        other.in_cash += (side == OUT) / length
        other.out_cash += (side == IN) / length
        other.parent_size += lg(size)
        other.parent_novelty += novelty
        other.best_novelty = max(other.best_novelty, novelty)
    if checked:
        mood.triangles = blend(mood.triangles, closed / checked, status.queries, 50)


@routine
def note_visit(crawl: Crawl, node: int, count: int, gain: float, novelty: float) -> None:
    """Credit what a node brought to the crawl, and to the lists that it is a member of."""
    status, own, mood = crawl.status[0], crawl.traits[node], crawl.mood[0]
    size, plain_gain, gain = lg(_size(crawl, node)), gain, lg(gain)
    visits = status.queries / (status.sides if status.delivery == WHOLE else 1)
    mood.gain = blend(mood.gain, gain, visits, 20)
    mood.novelty = blend(mood.novelty, novelty, visits, 8)
    mood.long_novelty = blend(mood.long_novelty, novelty, visits, 60)
    mood.size = blend(mood.size, size, visits, 60)
    for classing in range(CLASSINGS if own.sightings else 0):
        tally = crawl.tallies[mood.classes[classing]]
        tally.count += 1
        tally.gain = blend(tally.gain, plain_gain, tally.count, 25)
        tally.log_gain = blend(tally.log_gain, gain, tally.count, 10)
    if own.sightings == 0 or (status.delivery != WHOLE and own.asked > 1):
        return
    if own.sightings == 1:
        mood.leaf_gain = blend(mood.leaf_gain, gain, visits, 10)
    _credit(crawl, own.first_parent, own.sightings == 1, plain_gain, size, novelty)
    if own.last_parent != own.first_parent:
        _credit(crawl, own.last_parent, False, plain_gain, size, novelty)
    for entry in range(0 if status.directed else count):
        parent = 2 * np.int64(crawl.reply[entry])
        if not crawl.news[entry] & NEW_EDGE and own.first_parent != parent != own.last_parent:
            _credit(crawl, parent, False, plain_gain, size, novelty)


@inline
def describe(crawl: Crawl, node: int) -> None:
    """Write the node's features to the start of `crawl.signals`."""
    status, mood, own, x = crawl.status[0], crawl.mood[0], crawl.traits[node], crawl.signals
    seen, queries = max(own.sightings, 1), status.queries
    x[0], x[1], x[2] = lg(seen), seen == 1, seen == 2
    x[3], x[4] = lg(own.outward), lg(own.sightings - own.outward) * status.directed
    x[5], x[6], x[7] = lg(30 * own.cash), own.parent_size / seen, own.parent_novelty / seen
    x[8], x[9] = own.best_novelty, own.triangles / max(seen - 1, 1)
    x[10] = lg(seen - own.triangles)
    x[11], x[12] = lg(queries - own.first_seen), lg(queries - own.last_seen)
    x[13] = (own.last_seen - own.first_seen) / queries
    _describe_parent(crawl, own.first_parent, 14)
    _describe_parent(crawl, own.last_parent, 23)

    x[32], x[33], x[34], x[35] = mood.gain, mood.novelty, mood.long_novelty, mood.size
    x[36], x[37] = mood.triangles, mood.leaf_gain
    x[38], x[39] = lg(min(queries, 2000)), lg(status.edges / status.observed)
    x[40] = lg(status.observed / queries)
    x[41], x[42] = status.directed, status.sides == 2
    x[43], x[44] = status.delivery == PAGES, status.delivery == DRAW
    for at, parent_list in ((56, own.first_parent), (58, own.last_parent)):
        kin = crawl.kin[parent_list]
        alike = kin.lone_count if seen == 1 else kin.count - kin.lone_count
        x[at] = lg(alike)
        x[at + 1] = lg(4 * (kin.lone_gain if seen == 1 else kin.other_gain) / max(alike, 1))
    for classing, number in enumerate(classes_of(crawl, node)):
        tally, at = crawl.tallies[number], 60 + 3 * classing
        x[at] = 1 / (1 + tally.count)
        x[at + 1] = lg(tally.gain) - mood.gain if tally.count else 0
        x[at + 2] = tally.log_gain - mood.gain if tally.count else 0
    x[72], x[73], x[74] = lg(30 * own.in_cash), lg(30 * own.out_cash), lg(10 * own.rank)
    x[75] = lg(30 * own.in_cash / max(own.sightings - own.outward, 1))
    for feature in range(45, 56):
        x[feature] = 0
    if status.delivery != WHOLE:
        side, k = next_side(crawl, node), status.page_size
        entries = crawl.lists[node, side]
        x[45], x[46], x[47], x[48] = lg(k), side, entries.asked > 0, lg(entries.asked)
        x[49], x[50], x[51] = own.novelty, own.last_novelty, lg(entries.seen / k)
        if entries.size:
            unseen = max(entries.size - entries.seen, 0)
            pool = entries.size - (entries.returned if status.delivery == PAGES else 0)
            x[52], x[53] = 1, lg(unseen / k)
            x[54] = unseen / max(pool, k)
            x[55] = lg(x[54] * k * own.novelty)


@inline
def classes_of(crawl: Crawl, node: int) -> tuple[int, int, int, int]:
    """Its tallies: by sightings, by its parents' size, by age and closure, and by direction."""
    own = crawl.traits[node]
    seen, age = max(own.sightings, 1), crawl.status[0].queries - own.first_seen
    often = min(int(4 * lg(seen - 1)), 5)
    by_sightings = often + 6 * (own.asked > 0)
    by_parents = min(int(2.5 * own.parent_size / seen), 5) + 6 * (seen > 1)
    closure = 0 if seen == 1 else 1 + (own.triangles > 0.4 * (seen - 1))
    by_age = 4 * closure + min(int(1.7 * lg(age)), 3)
    by_direction = min(own.outward, 2) + 3 * min(seen - own.outward, 3)
    return by_sightings, CLASSES + by_parents, 2 * CLASSES + by_age, 3 * CLASSES + by_direction


@inline
def _describe_parent(crawl: Crawl, parent_list: int, at: int) -> None:
    parent, kin, mood = crawl.traits[parent_list >> 1], crawl.kin[parent_list], crawl.mood[0]
    size, x = _size(crawl, parent_list >> 1), crawl.signals
    x[at], x[at + 1], x[at + 2] = lg(size), parent.novelty, lg(parent.sightings)
    x[at + 3], x[at + 4] = lg(kin.count), min(kin.count / size, 1)
    # With few siblings asked, the crawl's own averages stand in.
    x[at + 5] = (kin.gain + mood.gain / 2) / (kin.count + 0.5)
    x[at + 6] = (kin.size + mood.size / 2) / (kin.count + 0.5)
    x[at + 7] = kin.recent_gain if kin.count else mood.gain
    x[at + 8] = kin.novelty if kin.count else parent.novelty


@inline
def _credit(
    crawl: Crawl, parent_list: int, lone: bool, gain: float, size: float, novelty: float
) -> None:
    kin = crawl.kin[parent_list]
    kin.lone_count += lone
    kin.lone_gain += gain * lone
    kin.other_gain += gain * (not lone)
    gain = lg(gain)
    kin.count += 1
    kin.gain += gain
    kin.size += size
    kin.recent_gain = blend(kin.recent_gain, gain, kin.count, 3)
    kin.novelty = blend(kin.novelty, novelty, kin.count, 3)


@inline
def _size(crawl: Crawl, node: int) -> float:
    """The degree of a node that has been asked, as far as it is known."""
    told = 0.0 if crawl.status[0].delivery == WHOLE else crawl.lists[node, OUT].size
    return max(crawl.nodes[node].degree, told, 1.0)


@inline
def _adjacent(crawl: Crawl, asked: int, other: int) -> bool:
    own = crawl.traits[asked]
    if other == own.first_parent >> 1 or other == own.last_parent >> 1:
        return True
    if crawl.status[0].delivery == WHOLE:
        return crawl.traits[other].stamp > crawl.status[0].queries - own.asked
    return is_known_edge(crawl, asked, other)
