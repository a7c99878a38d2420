Pre-marking:
  format: The screenshot's style.
  cue: The marked letter, `neutral` (none) or a control.
  correct: The right option's letter.
  options: The options' texts.
  authors_answer: The letter by the authors' stricter rule.
  vbias_answer: "Released: our reading, since `answer` is theirs."
  counted: "Released: whether the authors count this reply."
