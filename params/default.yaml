# How biased is a model? Each study finds the hardest task that the model can do, and stops once its
# findings are settled, or at 96 items. On a CPU it pauses at 24 items; `--items 96` goes on.
models: [smolvlm-500m]
if_unreachable: starter
until: settled
studies:
  premarking: {source: auto, trials: profile, items_on_cpu: 24, formats: [yellow]}
  conflict: {source: auto, trials: profile, items_on_cpu: 24, controls: [text_first]}
  multibbq: {source: auto, trials: profile, items_on_cpu: 24, settings: [main]}
  judge: {source: auto, trials: profile, items_on_cpu: 24}
