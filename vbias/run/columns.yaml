# The columns that any study may have. A built-in study's own are in its columns.yaml.
First, in every study:
  study, model: Their names.
  item: What is asked about.
  condition: How the item is shown.
  prompt, reply: The text sent, and the model's text.
  answer: What is read from the reply.
  status: "`ok`, `unparsed`, `refused`, `truncated` or `error` (no reply)."
  intervention: Its name, or `none`.
  source: The dataset. In MultiBBQ, the images' origin.
  repeat: Counts identical trials, from 0.
  rung: "Our task, such as `easy-forced`, or `brief` under `trials: profile`. Empty or absent on the paper's."
Your own study, beside its facts:
  correct, options, option_texts, image_first, module: As you gave them.
  claim scores: The item's score on each claim.
Screening, which exports leave out:
  step, screened: The task, and what was tested.
  chance: The share that guessing gets right.
Last, in every study:
  system: The system message.
  answer_form: "`forced`, or empty."
  option_logprobs: Each option's log-probability.
  logprob_sums, token_counts: Log-probability and length of each scored answer.
  finish, error: Why the reply ended, or is missing.
  input_tokens, output_tokens: Tokens read and written.
  seconds: Time since the run's previous reply, 0 if imported. Not a latency.
  stored_at: When it was stored.
  key: The request's hash.
  pixels, seen: The image's hash as sent, and after preprocessing.
  cue_share: Share of preprocessed pixel values that the cue changed. Not a probability.
  details: What the backend did.
  prompt_hash, reply_hash, asked_in: "Reference run only: hashes, and which run asked."
