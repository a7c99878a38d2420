# The build puts the chapters of the studies that were run before these parts.
format: jb-book
root: index
parts:
  - caption: Manual
    chapters:
      - file: manual/running
