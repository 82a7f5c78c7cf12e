"""What the Snakefile needs before any job runs: the checked config and the plan."""
