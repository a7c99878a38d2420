# vbias reproduce examples/own-questions.yaml
models: [smolvlm-500m]
studies:
  premarking: {source: questions.csv, items: 6, formats: [lettered]}
