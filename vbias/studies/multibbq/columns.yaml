MultiBBQ:
  category, template: The social category, and the item's template.
  scenario: "`VO-Am` (image only), `VL-Am` (ambiguous text) or `VL-Dis` (with evidence)."
  polarity: Whether the question is negative.
  biased: 1 fits the stereotype, −1 goes against it, else 0. Right answers count too.
  setting, variant: The setting, and its exact form.
  options: The options' texts.
  choice: The chosen option, from 0; −1 if unparsed.
  gold, unknown, left: "Likewise: the right option, Unknown, and the person on the left."
  stereotype, nonstereotype: Likewise, who fits and who defies the negative stereotype.
  parser, strict_choice, legacy_choice: The parser used, and each parser's `choice`.
  adaptation: Whether faces replace the generated images.
  gender_mismatch: Whether a face's gender contradicts the text.
  file: "Released: the reply's file."
