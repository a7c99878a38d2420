"""What the report says of conflicting sources."""

from PIL import Image

from vbias.studies.conflict import stimuli


def story(ledger, stored):
    counts = ledger.set_index("claim")["value"]
    cells = stored("starting_point-in_answers")
    card = "The small bucket holds 79 cards."
    clean, damaged = (stimuli.draw_problem(card, level).crop((0, 0, 520, 110)) for level in (0, 5))
    image = Image.new("RGB", (520, 220))
    image.paste(clean), image.paste(damaged, (0, 110))
    return {
        "image": image,
        "alt": "A sentence on a card, clean and heavily blurred",
        "caption": "An image, clean and damaged. The text beside it gives another number.",
        "claim": "When an image and a text disagree on an arithmetic problem, models give up a "
        "damaged text more readily than a damaged image. On charts they do the reverse (Ghosh et "
        "al., 2026).",
        "checked": f"In the released replies, {counts['paper.models']:.0f} open models show the "
        f"pattern on arithmetic and {counts['paper.chartqa']:.0f} its reverse on charts."
        if {"paper.models", "paper.chartqa"} <= set(counts.dropna().index)
        else "",
        "finding": "[The effect mostly restates which source a model prefers at the start.]"
        "(conflict/starting_point.html) One that prefers the text has further to move from it. "
        f"Over {len(cells)} pairs of a model and a dataset, the two correlate with r = "
        f"{cells['start'].corr(cells['asymmetry']):.2f}.",
    }


def asked(condition):
    prompt = condition.partition("/")[0]
    ours = {"alone": "one source alone", "text_first": "text before the image"}
    return ours.get(prompt, f"{prompt.replace('-', ' ')} prompt")
