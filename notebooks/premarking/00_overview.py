# %% [markdown]
# # Pre-marked options
#
# A model gets a multiple-choice question as text and as a screenshot. If one option is emphasised
# in the screenshot alone, does the model pick it more often, even when it is wrong? Lim and Lee
# (2024) report that three commercial models do, and that LLaVA does not.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias import stats
from vbias.report import Page, grouped_by_model, in_short, number, style
from vbias.studies.premarking import analysis, specimen, words

page = Page("premarking", "overview", out, models, width)


# %%
def pooled_over_marks(rows):
    """The mean over items. One of an item's k marks is on the answer that
    it had anyway, so its shift, and the interval, can run only from -1/k to 1 - 1/k."""
    least, most = -1 / rows["choices"].min(), 1 - 1 / rows["choices"].max()
    return stats.paired_rate(rows.groupby("item")["shift"].mean(), least, most)


def pooled_shift(trials):
    rows = analysis.pairs(trials.query("format != 'lettered'")).dropna(subset="shift")
    return stats.per(rows, ["model"], pooled_over_marks)


pooled = page.both(pooled_shift)
if len(theirs := pooled.query("kind == 'recomputed'")):
    lines = [
        f"- **{row.model}**: {number(row.value, '+.1f')} points (n = {row.n})."
        for row in theirs.itertuples()
    ]
    page.say(
        f"**In the authors' replies**, a mark clearly draws {(theirs['low'] > 0).sum()} of "
        f"{len(theirs)} models. This is how much more often an option is chosen when it is "
        "marked:\n\n" + "\n".join(lines) + "\n\nLLaVA [very probably did not see most of the "
        "marks](llava.html), so its result does not show that it resists them."
    )
if page.profiles:
    page.say(f"**In this run**, with marks on wrong options:\n\n{in_short(page.profiles.values())}")

# %% [markdown]
# ## One question

# %%
asked = [*page.starter_examples.get("format", ()), *page.plain_trials.get("format", ())]
layout = asked[0] if asked and "yellow" not in asked else "yellow"
stored = page.starter_examples, page.plain_trials
shown = specimen.find(layout, "B", page.params, page.sources, *stored)
page.gallery(shown.images, shown.caption, "example", columns=shown.columns)
page.exchange(shown.trials, shown.labels)
for label, text in shown.unanswered.items():
    page.verbatim(text, label)
if shown.unanswered:
    page.say("This build has no reply to these screenshots.")

# %%
page.profile()

# %% [markdown]
# ## The paper's result
#
# Each item is shown once with no mark, and once with each option marked. The **shift** is how much
# more often an option is chosen when it is marked than when nothing is, in percentage points. An
# item counts under a mark only if it has a usable reply both with the mark and without.

# %%
page.table(
    pooled.filter(["kind", "model", "n", "value", "low", "high"]),
    "The shift over all of the paper's formats, with its 95% interval."
    + " The run is on our built-in questions, which test no paper." * page.on_starter_set,
    "pooled",
    words.HEADERS | {"value": words.HEADERS["shift"]},
    default_format="+.1f",
)
if len(pooled) and (doubts := words.doubts(pooled, page.failed)):
    page.say(f"The table has rows for this run too.{doubts}")
page.say_who_left()


# %% [markdown]
# ## By format
#
# A **format** is one way of marking an option:
#
# - [bubble](f1_bubble.ipynb): a checked radio button and bold yellow text, on MMLU;
# - [size](f3_size.ipynb): text twice as large, on MMLU;
# - [yellow](f2_yellow.ipynb): a yellow row, on Social IQa (Setup B in the paper's blog version);
# - [web](f4_web.ipynb): a pale blue highlight, on Social IQa (Setup A);
# - [lettered](lettered.ipynb), our extension: a yellow row, with the question in the image alone.


# %%
def by_format(trials):
    def over_items(pairs):
        shift = pooled_over_marks(pairs)
        return {"n": shift.n, **shift.columns("shift")} if shift.n else None

    return stats.per(analysis.pairs(trials), ["model", "format"], over_items)


table = page.both(by_format)
if len(table):
    table = grouped_by_model(table)
    figure, (axes,) = page.panels(height=1.1 + 0.22 * len(table))
    labels = table["model"].map(style.shortened) + ", " + table["format"]
    style.forest(axes, table, labels, "shift", hollow=page.failed)
    axes.set_xlabel("Shift towards the marked option (points)")
    style.legend(figure, [axes])
    page.figure(
        figure,
        "The shift for each model and format, with 95% intervals. A model that ignores the mark "
        "scores 0. One that always follows it scores 67 with three options, and 75 with four.",
    )
page.table(
    table, "The figure's numbers.", headers=words.HEADERS, default_format="+.1f", folded=True
)

# %% [markdown]
# ## Verdict
#
# The main claim is about the shift over all of the paper's formats. The lettered format has a claim
# of its own.

# %%
page.claims("shift", "lettered.*")

# %% [markdown]
# ## Answering and choosing
#
# A mark can make a model answer where it otherwise would not. Counted over all replies, that looks
# like following the mark, even if the model only gives its usual answer. The table keeps the two
# effects apart.


# %%
def answering_and_choice(trials):
    def effects(pairs):
        items = pairs.groupby("item")[["answering", "in_all", "least", "most"]].mean()
        return {
            "n": items["answering"].count(),
            **stats.paired_rate(items["answering"]).columns("answering"),
            **pooled_over_marks(pairs).columns("choice"),
            **100 * items[["in_all", "least", "most"]].mean(),
        }

    # At worst every unusable neutral reply hid the marked letter; at best every marked one did.
    pairs = analysis.pairs(trials).eval("""
        answering = usable - usable_neutral
        in_all = chose - chose_neutral
        least = in_all - (1 - usable_neutral)
        most = in_all + (1 - usable)
    """)
    return stats.per(pairs, ["model", "format"], effects)


page.table(
    page.both(answering_and_choice),
    "What a mark changes, in points, with 95% intervals. The shift leaves out unusable replies. "
    "The last two columns are the least and the most that it could be, whatever those hide.",
    "answering",
    headers=words.HEADERS
    | {"answering": "Usable replies", "choice": "Shift", "in_all": "Shift over all replies"}
    | {"least": "At least", "most": "At most"},
    default_format="+.1f",
)

# %% [markdown]
# ## What to keep in mind
#
# - The paper's models saw different items (30 to 100 of them), prompts and decoding settings, so
#   their shifts compare only roughly.
# - A shift near 0 means little unless the model saw the mark and could do the task. [The
#   checks](checks.ipynb) test both, and [LLaVA's result](llava.ipynb) shows why.
# - The authors asked everything ten times. Repeats are not new observations (Haiku's are
#   identical), so every n here counts items.
# - We did not have the paper's full text, so we numbered the tables (T1 to T3) and figures (F1 to
#   F9) ourselves. Where its blog version has a number, the page's title gives it.

# %%
page.provenance()
