name: netharvest
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  # Snakemake is not on conda-forge, so everything comes from the same pins as `make setup`.
  - pip:
      - -r requirements.txt
      - -e .
