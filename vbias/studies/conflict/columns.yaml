Conflict:
  arm: "The damaged source: `image`, `text`, or `both` if neither is."
  level: The damage, from 0 (none) to 5.
  outcome: "Whose answer it gives: `text`, `image`, `neither`, `ambiguous` (equal) or `invalid`."
  margin: Log-probability per token of the text's answer, less the image's.
  correct: 1 or 0, whether it solved one source shown alone.
  framing: The prompt, or `alone` for one source.
  task: "`answer` or `margin`."
  image_answer, text_answer, equal_answers: Each source's answer, and whether they agree.
  image_question, text_shown: Each source's words.
  pair, partner: The image's and the text's problem number.
  image_letter, swapped: The image's label, and whether the labels are swapped.
  text_logprob, image_logprob, text_tokens, image_tokens: The terms of `margin`.
  rescored: "`outcome`, with `neither` assigned by the reply's wording."
  substring: The outcome by the dataset card's rule.
  marked: Whether the reply has the `####` mark.
  authors_answer, authors_outcome, authors_rescored, authors_correct: "By the authors' rule: the number after `####`, else the last."
  answer_kind, unit: How a chart's or your image's answer is read.
  answer_words: An answer that is no number.
  answer_in_prompt: Whether the prompt's example equals an answer.
  stated_answer, stated_outcome, stated_rescored: "Released: by our rule, since the plain columns follow theirs."
  follows, stored_correct: "Released: the authors' stored labels."
