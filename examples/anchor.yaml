# vbias reproduce examples/anchor.yaml
models: [smolvlm-256m]
studies:
  anchor: {module: anchor.py, items: 20}
