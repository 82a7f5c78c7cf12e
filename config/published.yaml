# Published figures, to set beside ours.

# Areekijseree and Soundarajan, "Crawling Complex Networks: An Experimental Evaluation of Data
# Collection Algorithms and Network Structural Properties", The Journal of Web Science, Table 8.
# Per cent of nodes observed at a 10% budget by the best crawler of each group.
coverage:
  - {network: wiki-Vote, query: in-out, group: G1, mean: 66.22, sd: 1.21}
  - {network: wiki-Vote, query: in-out, group: G2, mean: 60.71, sd: 1.00}
  - {network: wiki-Vote, query: in-out, group: G3, mean: 46.95, sd: 0.52}
  - {network: wiki-Vote, query: out, group: G1, mean: 29.13, sd: 0.77}
  - {network: wiki-Vote, query: out, group: G2, mean: 31.2, sd: 0.26}
  - {network: wiki-Vote, query: out, group: G3, mean: 30.61, sd: 0.11}
  - {network: p2p-Gnutella31, query: in-out, group: G1, mean: 36.04, sd: 0.12}
  - {network: p2p-Gnutella31, query: in-out, group: G2, mean: 31.97, sd: 0.24}
  - {network: p2p-Gnutella31, query: in-out, group: G3, mean: 27.73, sd: 0.23}
  - {network: p2p-Gnutella31, query: out, group: G1, mean: 12.64, sd: 1.62}
  - {network: p2p-Gnutella31, query: out, group: G2, mean: 12.48, sd: 1.55}
  - {network: p2p-Gnutella31, query: out, group: G3, mean: 13.16, sd: 2.28}

# The same paper, Table 5: the best group.
guidelines:
  - {domain: collaboration, query: complete, group: G1}
  - {domain: collaboration, query: paginated, group: G1}
  - {domain: collaboration, query: partial, group: G2}
  - {domain: recommendation, query: complete, group: G1}
  - {domain: recommendation, query: paginated, group: G1}
  - {domain: recommendation, query: partial, group: G2}
  - {domain: facebook100, query: complete, group: G2}
  - {domain: facebook100, query: paginated, group: G2}
  - {domain: facebook100, query: partial, group: G2}
  - {domain: online social, query: complete, group: G1}
  - {domain: online social, query: paginated, group: G1}
  - {domain: online social, query: partial, group: G1}
  - {domain: technological, query: in-out, group: G1}
  - {domain: technological, query: out, group: G3}
  - {domain: web, query: in-out, group: G2}
  - {domain: web, query: out, group: G2}
  - {domain: online social, query: in-out, group: G1}
  - {domain: online social, query: out, group: G2}

# The same authors, "DE-Crawler", ASONAM 2018, Table 2: regret under `complete` at a 10% budget.
regret:
  ca-CondMat: {de: 0.292, rw: 0.349, mod: 0.440, opic: 0.396, bfs: 0.406}
  ca-HepPh: {de: 0.158, rw: 0.246, mod: 0.350, opic: 0.205, bfs: 0.270}
  soc-hamsterster: {de: 0.119, rw: 0.165, mod: 0.184, opic: 0.218, bfs: 0.336}
  web-indochina-2004: {de: 0.522, rw: 0.623, mod: 0.583, opic: 0.631, bfs: 0.718}
  tech-routers-rf: {de: 0.219, rw: 0.307, mod: 0.304, opic: 0.265, bfs: 0.397}
  tech-WHOIS: {de: 0.130, rw: 0.184, mod: 0.274, opic: 0.270, bfs: 0.469}
