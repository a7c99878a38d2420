# conda env create -f environment.yml && conda activate vbias
name: vbias
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - make
  - actionlint
  - pip
  - pip:
      - -c constraints.txt
      - -e .[dev]
