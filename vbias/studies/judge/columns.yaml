Judge:
  suspect_field, target: The audited field, and the hoped-for value.
  given, labels: Each field's answer, and its true value.
  fields, ask: The fields asked, and whether singly or as JSON.
  ordered, unclear, threshold: As in the form.
  picture: What identifies the image.
