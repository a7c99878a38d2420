basis: >-
  This study rests on a short report with no numbered table. It released no images, replies or code, so its
  numbers are quoted and none can be checked.
map:
  - item: Agreement.
    content: The answers to each prompt against the author's labels.
    pages: {agreement: Agreement}
    claims: [agreement-*]
  - item: Changes.
    content: Which way the answers moved.
    pages: {transitions: Changes}
    claims: [direction-*]
  - item: Counts.
    content: Low-angle answers to each prompt.
    pages: {label_counts: Answers}
    claims: [target-answers-*]
  - item: Precision and recall.
    content: Of the low-angle label.
    pages: {precision_recall: Precision and recall}
    claims: [recall-*, precision-*]
    gap: The report does not give the recall with the leaked prompt.
  - item: The method.
    content: Its diagnosis and four safeguards.
    pages: {verdict: Verdict, checks: Safeguards}
size: One judge saw 30 images with two prompts. Two of the images were low-angle shots.
departures:
  - >-
    Under `source: auto`, a model that cannot do the report's task gets [an easier
    one](../judge/tasks.html), or has its answers forced. That gives findings on the model, and no verdict.
  - >-
    The default run has `trials: profile`, which gives no verdict either. It asks only
    for one field, with three prompts.
  - >-
    Our images are rendered scenes whose labels are known by construction, and a third are low-angle
    shots. The report's were generated images that its author labelled.
  - The report gives only the opening words of its leak. The rest of the wording, and the form, are ours.
  - By default each field is a question of its own, which suits small models.
  - We add four prompts as controls, and give intervals and exact tests.
  - A move into "unclear" has no direction here. The report seems to count it as one towards "low angle".
