basis: >-
  We had the authors' repositories and their dataset's card, but not the paper's text. We take the
  tables' numbering and values from the authors' own checks of their tables.
map:
  - item: Table 1
    content: The asymmetry on GSM8K, SVAMP and ChartQA, and its forest plot.
    pages: {asymmetry: Asymmetry}
    claims: [asymmetry.*, paper.models, paper.chartqa]
  - item: Table 2
    content: The checkpoints and their revisions.
    pages: {checkpoints: Checkpoints}
    claims: [checkpoints.*]
    gap: >-
      It holds no result. Five of its checkpoints have a model file here, and none was run, as they
      are too large for two cores.
  - item: Table 3
    content: Two frontier models' asymmetry on charts.
    pages: {chart_frontier: Frontier models}
    claims: [chart_frontier.*, chart_labels.frontier]
  - item: Table 4
    content: The same models at each level of damage.
    pages: {chart_levels: Level by level}
    claims: [chart_levels.*]
  - item: Table 5
    content: Agreement between margins and written answers.
    pages: {agreement: Agreement}
    claims: [agreement.*]
  - item: Table 6
    content: Which damage moves the models more, taken together.
    pages: {interaction: Interaction}
    claims: [interaction.*]
  - item: Table 7
    content: The margin's shift for the same loss of accuracy.
    pages: {slopes: Slopes}
    claims: [slopes.*]
    gap: We quote the share of legible characters, since it needs Tesseract and the authors' images.
  - item: Table 8
    content: The slopes on charts.
    pages: {chart_slopes: Slopes on charts}
    claims: [chart_slopes.*, chart_labels.single_channel]
  - item: Table 9
    content: An image of the data table in the chart's place.
    pages: {pictured_tables: Tables for charts}
    claims: [pictured_tables.*]
    gap: The release lacks the images, so it is recomputed but cannot be run.
  - item: Table 10
    content: Length normalisation.
    pages: {length: Length}
    claims: [length.*]
  - item: Table 11
    content: The open models' written answers on charts.
    pages: {chart_answers: Written answers on charts}
    claims: [chart_answers.*, chart_labels.main]
  - item: Table 12
    content: The two prompts.
    pages: {framing: The prompt's wording}
    claims: [framing.*]
  - item: Curves.
    content: Text preference and the margin at each level.
    pages: {preference: Preference, curves: Margin}
    claims: [curves.*]
    gap: GSM8K's replies to the original prompt are released, and left out here for their size.
  - item: The pilot.
    content: Eight models on clean pairs.
    pages: {pilot: Pilot}
    claims: [pilot.*]
  - item: The frontier model.
    content: The asymmetry in written answers.
    pages: {frontier: Written answers}
    claims: [frontier.*]
  - item: Earlier experiments.
    content: The authors' work before the paper, which is in none of its tables.
    pages: {earlier: Earlier experiments}
    claims: [earlier.*]
size: >-
  Six open models saw all 1,319 GSM8K and 300 SVAMP pairs under both prompts, with a written answer
  and a margin at every level, and each source alone at every level. They also saw 229
  charts against reports, which a seventh open model and two hosted ones answered in writing.
departures:
  - >-
    Under `source: auto`, a model that cannot do the paper's task gets [an easier
    one](../conflict/tasks.html). That gives findings on the model, and no verdict.
  - >-
    The default run has `trials: profile`, which gives no verdict either. It asks only
    for written answers, from each clean source alone and with either source heavily damaged.
  - >-
    We draw the problems in DejaVu Sans, as the authors describe. Their SVAMP images were very
    probably drawn in a much smaller fallback font, so the same blur did more harm there.
  - >-
    The reference run asks for written answers only with no damage and with heavy damage, and only
    with the neutral prompt. It reads margins at every level. It does not ask about a damaged source
    alone, and so has no slopes.
  - We ask each clean pair once. The authors asked it twice, once for each source that they damage.
  - The authors ran in bfloat16. On a CPU, a run is in float32.
  - >-
    An answer's tokens are counted from where its tokenisation differs from that of `#### `. The authors
    count the added tokens, which misses one when a tokenizer joins the space to the answer, as many
    do with a minus sign.
  - A reply to either source alone gets 256 tokens. On GSM8K the authors allowed the image 512.
  - Below 30 pairs a median has its exact interval, as the authors' bootstrap is then too narrow.
  - >-
    The paper's [asymmetry](../conflict/asymmetry.html) needs likelihoods, from a local model or vLLM.
    Any other model is judged on its written answers, as the authors judged their hosted models.
  - >-
    The authors always put the image first. Our control `text_first` adds the other order, which
    counts in [the profile](../conflict/tasks.html) and in none of the paper's tables or claims.
  - >-
    A run's replies are scored by the number that they state, and one that is cut off before it has
    no answer. The authors take the number after the first `####`, or else the last one. The
    recomputed results keep their rule, and [the two are compared](../conflict/number_rules.html).
