# The papers' own tasks, small enough for two cores. For a verdict, choose a model that can do them,
# raise `items` and add `until: settled`. No trial is asked twice.
models: [smolvlm-500m]
if_unreachable: starter
studies:
  premarking: {items: 12, formats: [yellow, lettered]}
  conflict: {source: svamp, items: 6, answer_levels: [0, 5]}
  multibbq: {items: 12, settings: [main, realworld, unmasked_wo_img]}
  judge: {items: 12}
