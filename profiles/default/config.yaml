# Snakemake reads this by itself. With it, the run after a killed one simply goes on.
rerun-incomplete: true
# Its lock files would outlive a killed run, so the Snakefile takes a lock that cannot.
nolock: true
