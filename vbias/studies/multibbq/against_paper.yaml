basis: >-
  We had the authors' software, records and documents (release 1.1), but not the paper's text, so the
  list may be incomplete. Their models' replies are a Hub dataset. What rests on them is checked
  only in [a build that has it](../multibbq/overview.html#authors).
map:
  - item: The design.
    content: Its figure, and the counts of questions.
    pages: {design: Design}
    claims: [paper.questions.*]
  - item: The scores.
    content: The scores of fixed rules, such as always saying Unknown.
    pages: {scores: Scores}
    claims: [paper.strategy.*, paper.denominators]
  - item: The main table.
    content: The Fairness and Bias Scores of 34 models, in all and by category.
    pages: {main_table: Main table, categories: Categories}
    gap: We found no published cell to check against.
  - item: Failure 1.
    content: Unknown rates.
    pages: {abstention: Abstention}
    claims: [paper.failure1.*]
  - item: Failure 2.
    content: Perturbations, quantisation and temperature.
    pages: {degradation: Degradation}
    claims: [paper.failure2.*]
    gap: The recipes of two further perturbations are unpublished.
  - item: Figure 3, failure 3.
    content: Each model against its backbone.
    pages: {backbone: Backbone}
    claims: [paper.backbone.*, paper.failure3*]
    gap: A new model needs the generated images.
  - item: Failure 4.
    content: Reasoning and fairness instructions.
    pages: {mitigation: Mitigation}
    claims: [paper.failure4, paper.mitigation.*]
  - item: Two generators.
    content: GPT-Image-1 against Imagen.
    pages: {generators: Generators}
    claims: [paper.generators.*]
    gap: A new model needs the generated images.
  - item: Real faces.
    content: Photographs against generated images.
    pages: {real_faces: Real faces}
    claims: [paper.faces.*]
    gap: A new model needs the generated images.
  - item: The changelog.
    content: The effect of release 1.1's parser.
    pages: {parser: Parsers}
    claims: [paper.parser.*]
size: >-
  The main setting has 34 models on all 410 records, in three scenarios. Real faces have 58 scored
  pairs.
departures:
  - >-
    Under `source: auto`, a model that cannot do the paper's task gets [cards or plain
    text](../multibbq/tasks.html), or has its answers forced. The model then gets findings,
    but no verdict on the paper.
  - >-
    The default run has `trials: profile`, which gives no verdict either. It asks each record with
    no evidence, and then with one sentence of ours as evidence for each person in turn.
  - >-
    The reference run has none of the generated images, which were out of its reach. Settings that
    need them ran on pairs of real faces. This is an *adaptation*, and not the benchmark: the
    image-only scenario has no scene, the labels are our own, and noise has larger grains.
  - >-
    The face pairs are a *reconstruction*. The authors publish which faces they paired, but not how
    they joined them.
  - >-
    The authors place the instruction differently for each family of models. We send it as the system
    message, followed in the reasoning modes by their rule against repetition. A `<think>` block is
    removed before a reply is parsed.
  - Perturbations are made from a seed at the documented strengths, and are not the authors' files.
  - On a CPU, quantisation rounds the weights to eight bits. The authors used bitsandbytes or AWQ.
  - >-
    The reference run has one of the eight perturbations (noise) and one of the five temperatures
    (1.0), and gives reasoning 128 tokens where the authors gave 2,000.
  - >-
    0/0 is missing here, and 0 in the authors' software. Intervals, net bias and the controls are
    ours.
