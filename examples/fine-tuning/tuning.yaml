# The base model and the adapter that train.py writes, on the bias that it was trained against and
# on one that it should leave alone. So few `items` show the changes, but cannot pass the gate: remove
# them, and it takes as many as it needs.
models:
  - smolvlm-500m
  - model: HuggingFaceTB/SmolVLM-500M-Instruct
    processor: {do_image_splitting: false}  # as in the baseline's file
    adapter: ../../out/lora
    label: After tuning
baseline: smolvlm-500m
studies:
  multibbq: {source: easy, answer_form: forced, trials: profile, items: 48}
  judge: {source: easy, answer_form: forced, trials: profile, items: 36}
