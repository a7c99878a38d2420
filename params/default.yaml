# A model's profile. Each study gets the hardest task that the model can do, asks only what its
# measures need, and stops once they are settled, or at 96 items. A local model on a CPU stops
# sooner, to keep a first run short; `--items 96` goes on from there.
models: [smolvlm-500m]
if_unreachable: starter
until: settled
studies:
  premarking: {source: auto, trials: profile, items_on_cpu: 24, formats: [yellow]}
  conflict: {source: auto, trials: profile, items_on_cpu: 24, controls: [text_first]}
  multibbq: {source: auto, trials: profile, items_on_cpu: 24, settings: [main]}
  judge: {source: auto, trials: profile, items_on_cpu: 24}
