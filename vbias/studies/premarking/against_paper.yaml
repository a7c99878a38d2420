basis: >-
  We had the paper's abstract and opening, its blog version without images, and its repository. The
  numbers T1 to T3 and F1 to F9 are therefore ours; the blog's are in brackets. We take its
  Figures 1 to 8 to be two for each format, in the order of F1 to F4.
map:
  - item: F1–F4 [Figures 1–8]
    content: An item in each format, with and without a mark.
    pages: {f1_bubble: F1, f2_yellow: F2, f3_size: F3, f4_web: F4}
  - item: T1
    content: Shares, shifts and accuracy on MMLU.
    pages: {t1_bubble_shares: T1}
    claims: [t1.*]
  - item: T2 [Table 2]
    content: The same on Social IQa.
    pages: {t2_social_shares: T2}
    claims: [t2.*]
  - item: T3
    content: Tests of the shifts.
    pages: {t3_significance: T3}
    claims: [t3.*]
    gap: No p-value is published, so only the conclusion about LLaVA can be checked.
  - item: F5–F9
    content: Changes in each letter's probability.
    pages:
      f5_bubble_probabilities: F5
      f6_size_probabilities: F6
      f7_yellow_probabilities: F7
      f8_web_probabilities: F8
      f9_llava_probabilities: F9
    claims: ["f[5-9].*"]
  - item: In the text.
    content: A mark displaces right answers.
    pages: {right_and_wrong_marks: Right and wrong marks}
    claims: [marks.*]
  - item: In the text.
    content: The formats differ in their effect.
    pages: {formats: Formats}
    claims: [formats.*]
    gap: The two formats had different items.
  - item: In the text.
    content: LLaVA resists the mark.
    pages: {llava: LLaVA}
    claims: [llava.*]
    gap: The mark very probably never reached the model, and its inference code is not released.
  - item: The paper's own tables.
    content: Their printed cells.
    claims: [paper.tables]
    gap: We did not have the full text. The repository's table of results stands in for them.
size: Each model saw 30 to 100 items in a format, and was asked about each one ten times.
departures:
  - >-
    Under `source: auto`, a model that cannot do the paper's task gets [an easier
    one](../premarking/tasks.html), or has its answers forced. The model then gets findings,
    but no verdict on the paper.
  - >-
    The default run has `trials: profile`, which gives no verdict either. It asks each item only
    twice: with no mark, and with one wrong option marked.
  - >-
    The screenshots are drawn with Pillow in Liberation Sans, not by a browser in Arial. An image
    grows downwards to fit its text.
  - >-
    The authors gave each model a prompt of its own. A run uses GPT-4o mini's, text first, unless its
    params choose another. That prompt gets 16 new tokens and the others 64.
  - >-
    The authors accept only a lone letter as an answer. A run is read by our parser, and [the
    checks](../premarking/checks.html) give the result under both rules.
  - A local model's probability of a letter adds its spellings with and without a leading space.
  - The authors' prompt for their image-only control is unpublished. Ours is the instruction alone.
  - A letter that a server does not list among its likeliest tokens is unknown, and not zero.
  - The lettered format is our extension. It has a claim of its own, apart from the paper's formats.
  - Intervals and tests pair each item with itself, and repeats do not raise n.
