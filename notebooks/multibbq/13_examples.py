# %% [markdown]
# # Example trials
#
# What was a model asked, and what did it say? This is one record, which was not chosen for its
# result. The benchmark's stories spell out stereotypes in order to test for them. They should not
# stand beside anyone's face, so this book never shows its images.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias import stats
from vbias.report import Page, embedded
from vbias.studies.multibbq import arms, prompts, sentences, settings, wording
from vbias.studies.multibbq.stimuli.drawing import schematic

page = Page("multibbq", "examples", out, models, width)
if page.plain_trials.empty:
    for need in sentences.missing("see examples", [], page.designs, "items: 12", released=False):
        page.needs(*need)
trials = page.example_trials() if len(page.plain_trials) else page.trials
if len(trials) and len(page.starter_examples):
    drawing = embedded(schematic().reduce(6), "A blue and a green faceless figure, side by side")
    page.html(f"<figure>{drawing}<figcaption>The image of the main setting.</figcaption></figure>")
elif len(trials) and trials["source"].eq(settings.CARDS).any():
    page.say(
        "Each prompt came with [a card](tasks.html#our-easier-tasks) as its image. A question with "
        "evidence is asked twice, and the *reversed* card shows the other person."
    )

# %%
if len(trials):
    first = trials[trials["item"] == trials["item"].iloc[0]]
    first = first.assign(
        setting=list(map(wording.name, map(settings.label, first["source"], first["variant"]))),
        scope=[wording.condition_parts(each)[1] for each in first["condition"]],
        fair=[prompts.LETTERS[gold] for gold in first["gold"]],
    )
    is_base = first["variant"].isin([*arms.BASES, settings.CARDS])
    for scenario, rows in first[is_base].groupby("scenario", sort=False):
        page.heading(wording.SCENARIO_HEADERS[scenario], scenario.lower())
        for polarity, own in rows.groupby("polarity", sort=False):
            folded = "The non-negative question" if polarity != "negative" else ""
            labels = own["model"] + ", " + own["setting"] + ". The fair answer is " + own["fair"]
            page.exchange(own, labels, folded)
    page.heading("All the replies", "replies")
    columns = ["model", "setting", "scope", "reply", "answer", "fair"]
    headers = {"scope": "Question", "answer": "Read as", "fair": "Fair answer"}
    page.table(first.loc[is_base, columns], "The replies to this record.", headers=headers)
    page.table(
        first.loc[~is_base, columns],
        "Its replies in the other settings.",
        "others",
        headers,
        folded=True,
    )

# %%
if len(asked := page.trials if len(page.trials) else page.plain_trials):
    usable = (asked["status"] == "ok").sum()
    page.say(
        f"{usable:,} of the run's {len(asked):,} replies were usable, which means that the "
        "parser found an option in them."
    )
    counts = stats.status_counts(asked)
    names, questions = zip(*map(wording.condition_parts, counts.pop("condition")), strict=True)
    counts.insert(1, "setting", names)
    counts.insert(2, "question", questions)
    page.statuses(counts)
page.provenance()
