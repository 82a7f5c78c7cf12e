"""The crawlers' names, their groups, and the numbers by which compiled code tells them apart."""

MOD, PR, OPIC, MED, RW, DE, ADAPTIVE, USERS, BFS, DFS, SB, RAND = range(12)

KINDS = {
    "mod": MOD,
    "pr": PR,
    "opic": OPIC,
    "rw": RW,
    "bfs": BFS,
    "dfs": DFS,
    "sb": SB,
    "rand": RAND,
    "de": DE,
    "adaptive": ADAPTIVE,
    "med": MED,
}
GROUPS = {"G1": ("mod", "pr", "opic"), "G2": ("rw",), "G3": ("bfs", "dfs", "sb", "rand")}
GROUP_OF = {crawler: group for group, members in GROUPS.items() for crawler in members}
CLASSIC = tuple(GROUP_OF)
ORACLE = "med"
CONTENDERS = tuple(name for name in KINDS if name != ORACLE)
