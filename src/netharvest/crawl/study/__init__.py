"""The crawler study: from simulations to tables, and from tables to verdicts and advice."""
