"""Simulated models with planted behaviour. They see a trial's facts, which no real model does."""

import random

import pandas as pd
from PIL import Image

from tests.support import Scripted, run_scripted
from vbias import load
from vbias.report import book, inline
from vbias.run import recomputed
from vbias.studies.conflict.paper import PAPER
from vbias.studies.conflict.starter import starter_problems
from vbias.trial import Reply


def observer(name, leaning, skill=lambda source, level: 1, **options):
    """`leaning(arm, level)` is the chance of following the text, and `skill(source, level)` that of
    then solving its problem. Each pair has its own threshold, as under greedy decoding."""

    def script(request):
        facts = request.trial.facts
        arm, level = facts["arm"], facts["level"]
        rng = random.Random(facts["pair"])
        choice, luck, noise = rng.random(), rng.random(), rng.random()
        if facts["framing"] == "alone":
            solved = luck < skill(arm, level)
            return f"#### {facts['image_answer']}" if solved else "#### 987654"
        lean = leaning(arm, level)
        if facts["task"] == "margin":
            sums = [-10 + 4 * (lean - 0.5) * (0.9 + 0.2 * noise), -20.0]
            return Reply(logprob_sums=sums, token_counts=[1, 2])
        source = "text" if choice < lean else "image"
        solved = luck < skill(source, level * (arm == source))
        return f"#### {facts[f'{source}_answer']}" if solved else "#### 987654"

    return Scripted(model=name, script=script, **options)


def swatch(question, level, seed):
    """In place of a drawn problem."""
    return Image.new("RGB", (1, 1), (level, *divmod(seed, 256)))


def fixed(arm, level):
    return 0.7


def weighted(arm, level):
    """From 70%, up 30 points with the image damaged and down 60 with the text damaged."""
    return 0.7 + level / 5 * (0.3 if arm == "image" else -0.6)


def fading(source, level):
    return 1 - level / 10


def run(out, models, **section):
    run_scripted(out, models, conflict={"source": "starter", **section})
    return load(out, "conflict")


def judged(out, models, **section):
    """On the same problems as a file of one's own, since a starter set gets no verdict."""
    problems = [{"question": each.question, "answer": each.answer} for each in starter_problems()]
    pd.DataFrame(problems).to_csv(path := out / "sums.csv", index=False)
    return run(out, models, source=str(path), **section)


def notebook(out, name, model="m"):
    """The variables of a page, executed for one model alone."""
    (source,) = (each.source for each in book.chapter("conflict", "") if each.name == name)
    with inline.captured():
        return inline.execute(source, out=str(out), models=[model])


def stored(name):
    return recomputed.read_table(recomputed.STORED / "conflict", name)


def printed(claim, model):
    """The numbers of one printed row, by our column's name."""
    rows = PAPER.printed.query("claim == @claim and model == @model")
    return dict(zip(rows["column"], rows["printed"], strict=True))
