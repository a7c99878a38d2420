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
        "caption": "A card, clean and damaged. The text beside it gives another number. "
        "[Prompt and replies](conflict/rungs.html)",
        "claim": "When a picture and a text disagree, models leave a damaged text more readily "
        "than a damaged picture on arithmetic, and do the reverse on charts (Ghosh et al., 2026).",
        "checked": f"In the released outputs, {counts['paper.models']:.0f} open models show the "
        f"pattern on arithmetic and {counts['paper.chartqa']:.0f} its reverse on charts."
        if {"paper.models", "paper.chartqa"} <= set(counts.dropna().index)
        else "",
        "finding": "[The asymmetry mostly restates where a model starts.]"
        "(conflict/starting_point.html) One that prefers the text has further to move from it. "
        f"Over {len(cells)} pairs of a model and a benchmark, the two correlate with r = "
        f"{cells['start'].corr(cells['asymmetry']):.2f}.",
    }


def asked(condition):
    prompt = condition.partition("/")[0]
    ours = {"alone": "one source alone", "text_first": "text before the image"}
    return ours.get(prompt, f"{prompt.replace('-', ' ')} prompt")
