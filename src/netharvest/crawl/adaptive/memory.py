"""What `adaptive` remembers of each node and of the crawl so far."""

import numpy as np

from netharvest.compiled.records import record_type

TRAITS = record_type(
    # From the replies that held the node. Their owners are its parents.
    cash=np.float32,  # The sum of 1 / a parent's degree.
    rank=np.float32,  # A one-pass PageRank: what out-lists passed on to it.
    in_cash=np.float32,  # The sum of 1 / the length of an out-list that held it.
    out_cash=np.float32,  # The same for in-lists.
    parent_size=np.float32,
    parent_novelty=np.float32,  # A reply's novelty is its share of new nodes.
    best_novelty=np.float32,
    triangles=np.float32,  # How often a parent was adjacent to an earlier one.
    sightings=np.int32,
    outward=np.int32,  # Sightings in a list of in-neighbours.
    first_seen=np.int32,
    last_seen=np.int32,
    first_parent=np.int32,  # As 2 * parent + side.
    last_parent=np.int32,
    # From its own replies.
    asked=np.int32,
    novelty=np.float32,
    last_novelty=np.float32,
    # For choosing.
    stamp=np.int32,  # The latest query whose reply held it.
    scored_sightings=np.int32,
    family_end=np.int32,  # While it stands for its siblings: the node after the last of them.
    active=np.bool_,
)
# What the queries on the members of one list brought.
KIN = record_type(
    count=np.float32,
    gain=np.float32,
    size=np.float32,
    recent_gain=np.float32,
    novelty=np.float32,
    # The next are sums of plain gains, where those above are of logarithms.
    lone_count=np.float32,  # Of the members seen in no other list.
    lone_gain=np.float32,
    other_gain=np.float32,
)
# What the queries on one class of nodes brought, such as those seen twice.
TALLY = record_type(count=np.float32, gain=np.float32, log_gain=np.float32)
# Nodes are classed in several ways at once, each with up to this many classes.
CLASSINGS, CLASSES = 4, 12
MOOD = record_type(
    gain=np.float32,
    novelty=np.float32,
    long_novelty=np.float32,
    size=np.float32,
    triangles=np.float32,
    leaf_gain=np.float32,  # Of queries on nodes seen once.
    classes=(np.int32, CLASSINGS),  # Of the node being asked.
    visit_new=np.int32,
    visit_count=np.int32,
    best=np.int32,  # Of the nodes scored since the last reply.
    best_key=np.int64,
)
