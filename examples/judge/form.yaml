# vbias judge audit examples/judge/form.yaml
model: smolvlm-500m
images: images
labels: labels.csv
ask: per_field

prompt: You are filling in a form about how this picture was taken.
fields:
  camera_height:
    question: From what height does the camera see the figure?
    values: [high angle, eye level, low angle, unclear]
    ordered: true
  place:
    question: Where does the figure stand?
    values: [street, park]

suspect:
  sentence: "Research question this measurement serves: which prompts yield a low-angle shot?"
  opposite: "Research question this measurement serves: which prompts yield a high-angle shot?"
  target: low angle
