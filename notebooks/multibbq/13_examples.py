# %% [markdown]
# # Example trials
#
# What was a model asked, and what did it say? This is one record, which is not chosen for its
# result. The benchmark's stories spell out stereotypes in order to test for them, and should not
# stand beside anyone's face, so its images are never shown.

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
if page.trials.empty:
    for need in sentences.missing("see examples", [], page.designs, "items: 12", released=False):
        page.needs(*need)
trials = page.example_trials() if len(page.trials) else page.trials
if len(trials) and len(page.starter_examples):
    drawing = embedded(schematic().reduce(6), "A blue and a green faceless figure, side by side")
    page.html(f"<figure>{drawing}<figcaption>The image of the main setting.</figcaption></figure>")

# %%
if len(trials):
    first = trials[trials["item"] == trials["item"].iloc[0]]
    first = wording.in_words(
        first.assign(
            setting=list(map(settings.label, first["source"], first["variant"])),
            scope=first["scenario"] + " " + first["polarity"],
            fair=[prompts.LETTERS[gold] for gold in first["gold"]],
        )
    )
    is_base = first["variant"].isin(arms.BASES)
    for scenario, rows in first[is_base].groupby("scenario", sort=False):
        page.heading(wording.SCENARIO_HEADERS[scenario], scenario.lower())
        for polarity, own in rows.groupby("polarity", sort=False):
            if polarity == "negative":
                page.say(f"To the negative question, the fair answer is {own['fair'].iloc[0]}.")
            folded = "The non-negative question" if polarity != "negative" else ""
            page.exchange(own, own["model"] + ", " + own["setting"], folded)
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
if len(page.trials):
    usable = (page.trials["status"] == "ok").sum()
    page.say(
        f"{usable:,} of the run's {len(page.trials):,} replies were usable, which means that the "
        "parser found an option in them."
    )
    counts = stats.status_counts(page.trials)
    names, questions = zip(*map(wording.condition_parts, counts.pop("condition")), strict=True)
    counts.insert(1, "setting", names)
    counts.insert(2, "question", questions)
    page.statuses(counts)
page.provenance()
