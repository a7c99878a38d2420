# The build puts the chapters of the studies that were run before these parts.
format: jb-book
root: index
parts:
  - caption: How to
    chapters:
      - file: manual/reading
        sections:
          - file: manual/trials
      - file: manual/running
        sections:
          - file: manual/cluster
      - file: manual/models
        sections:
          - file: manual/batches
          - file: manual/improving
          - file: manual/gate
          - file: manual/sharing
      - file: manual/own-data
      - file: manual/own-study
      - file: manual/judge
  - caption: Look up
    chapters:
      - file: manual/glossary
      - file: manual/commands
        sections:
          - file: manual/columns
      - file: manual/params
        sections:
          - file: manual/premarking
          - file: manual/conflict
          - file: manual/multibbq
      - file: manual/verdicts
        sections:
          - file: manual/replies
      - file: manual/library
      - file: manual/reference
      - file: manual/speed
      - file: manual/limits
