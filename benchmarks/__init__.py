"""Speed as ratios, each measured beside its peer in one run. See docs/benchmarks.md."""
