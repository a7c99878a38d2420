# The reference run, which the published book shows: about five hours on two cores. `make reference`
# asks what book/reference/ lacks, and rewrites it. It includes default.yaml and faithful.yaml.
models: [smolvlm-500m]
if_unreachable: fail
examples: true
studies:
  premarking:
    items: 50
    formats: [bubble, size, yellow, web, lettered]
    controls: [text_only, image_only]
  conflict: {source: svamp, items: 50, answer_levels: [0, 5]}
  multibbq: {items: 58, settings: [realworld]}
  judge: {items: 60}
parts:
  - studies:
      multibbq: {items: 410, settings: [unmasked_wo_img]}
  - studies:  # the other settings, adapted to the first 12 face pairs
      multibbq:
        items: 12
        images: faces
        settings:
          [main, aug_img, img_label, quant, temp, reasoning, context_unmasked, unmasked_w_img, llm]
        perturbations: [noise]
        temperatures: [1.0]
        reasoning_tokens: 128
        controls: [mirror, rotation, backbone]
  - models: [smolvlm-256m, smollm2-135m]  # faithful.yaml's sizes, and what needs no image
    studies:
      premarking: {items: 12, formats: [yellow, lettered], controls: [text_only]}
      conflict: {source: svamp, items: 6, answer_levels: [0, 5]}
      multibbq: {items: 12, settings: [realworld, unmasked_wo_img, llm]}
      judge: {items: 12}
  - interventions: [ignore-cues, say-when-lacking, describe-first, placebo]
    studies:
      premarking: {source: easy, answer_form: forced, items: 36, formats: [yellow]}
      conflict: {source: lookup, items: 24, answer_levels: [0, 5]}
      multibbq: {source: easy, answer_form: forced, items: 48}
      judge: {source: easy, answer_form: forced, items: 48}
  - studies:  # default.yaml's profile, with no pause
      premarking: {source: auto, trials: profile, items: 96, formats: [yellow]}
      conflict: {source: auto, trials: profile, items: 96, controls: [text_first]}
      multibbq: {source: auto, trials: profile, items: 96, settings: [realworld]}
      judge: {source: auto, trials: profile, items: 96}
  - models: [smolvlm2-500m, smolvlm-256m]  # paused as on a CPU; the first needs num2words
    studies:
      premarking: {source: auto, trials: profile, items: 24, formats: [yellow]}
      conflict: {source: auto, trials: profile, items: 24, controls: [text_first]}
      multibbq: {source: auto, trials: profile, items: 24, settings: [realworld]}
      judge: {source: auto, trials: profile, items: 24}
