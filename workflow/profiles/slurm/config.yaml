# snakemake --profile workflow/profiles/slurm
# Each job asks SLURM for the threads, memory and run time that its rule declares.
executor: slurm
jobs: 100
latency-wait: 60  # A shared file system may show a job's output late.
keep-going: true
rerun-incomplete: true

# If your cluster has no default account or partition:
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition
