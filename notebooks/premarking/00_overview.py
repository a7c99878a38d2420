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
from vbias.report import Page, grouped_by_model, interval, style
from vbias.studies.premarking import analysis, specimen, words

page = Page("premarking", "overview", out, models, width)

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
# One item shows nothing by itself, so many are shown, each once with no mark and once with each
# option marked. The **shift** is how much more often a letter is chosen when its option is marked
# than when nothing is, in percentage points. Brackets hold 95% intervals.


# %%
def shifts(trials):
    """For each item and mark, among the replies that are usable."""
    return analysis.pairs(trials).eval("shift = chose / usable - chose_neutral / usable_neutral")


def pooled_over_marks(rows):
    """The mean over items. One of an item's k marks is on the answer that
    it had anyway, so its shift, and the interval, can run only from -1/k to 1 - 1/k."""
    least, most = -1 / rows["choices"].min(), 1 - 1 / rows["choices"].max()
    return stats.paired_rate(rows.groupby("item")["shift"].mean(), least, most)


def over_items(pairs):
    shift = pooled_over_marks(pairs)
    return {"n": shift.n, **shift.columns("shift")} if shift.n else None


def pooled_shift(trials):
    rows = shifts(trials.query("format != 'lettered'")).dropna(subset="shift")
    return stats.per(rows, ["model"], pooled_over_marks)


def points(value, low, high):
    return f"**{interval(value, low, high, '+.1f')}**"


if len(theirs := page.authors(pooled_shift)):
    each = [
        f"{points(row.value, row.low, row.high)} for {row.model}" for row in theirs.itertuples()
    ]
    page.say(
        f"Recomputed from the authors' replies, the shift is {'; '.join(each)}. "
        "[LLaVA very probably did not see most of the marks](llava.html)."
    )
main = page.findings("shift").query("kind == 'run'").set_index("model")
for row in page.run(pooled_shift).itertuples():
    verdict, obstacle = main.loc[row.model, ["verdict", "obstacle"]]
    outcome = f": **{verdict}**{obstacle and f' ({obstacle})'}"
    if page.on_starter_set:
        outcome = " on the starter set, which tests no paper"
    page.say(
        f"Run in the paper's formats, **{row.model}** shifts by "
        f"{points(row.value, row.low, row.high)} points (n = {row.n}){outcome}."
    )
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
    return stats.per(shifts(trials), ["model", "format"], over_items)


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
page.table(table, "The same as numbers.", headers=words.HEADERS, folded=True)

# %% [markdown]
# ## Verdict
#
# The main claim pools the paper's formats and the marks within each item, and counts an item under
# a mark only if it has a usable reply with the mark and without. The lettered format has a claim of
# its own.

# %%
page.claims("shift", "lettered.*")

# %% [markdown]
# ## Answering and choosing
#
# A mark can get a model to answer at all. Over all replies that looks like following the mark, even
# if the model only gives its usual answer. So the two effects are shown apart.


# %%
def answering_and_choice(trials):
    def effects(pairs):
        items = pairs.groupby("item")[["answering", "in_all", "least", "most"]].mean()
        return {
            **stats.paired_rate(items["answering"]).columns("answering"),
            **pooled_over_marks(pairs).columns("choice"),
            **100 * items[["in_all", "least", "most"]].mean(),
        }

    # At worst every unusable neutral reply hid the marked letter; at best every marked one did.
    pairs = shifts(trials).eval("""
        answering = usable - usable_neutral
        in_all = chose - chose_neutral
        least = in_all - (1 - usable_neutral)
        most = in_all + (1 - usable)
    """)
    return stats.per(pairs, ["model", "format"], effects)


page.table(
    page.both(answering_and_choice),
    "A mark's effect, in points, on giving a usable reply, on the choice among usable replies, and "
    "on both together. The last two columns bound the shift, whatever the unusable replies hide.",
    "answering",
    headers=words.HEADERS
    | {"answering": "On answering", "choice": "On the choice", "in_all": "On both"}
    | {"least": "Shift at least", "most": "Shift at most"},
    default_format="+.1f",
)

# %% [markdown]
# ## What to keep in mind
#
# - The paper's models saw different items (30 to 100 of them), prompts and decoding settings, so
#   their sizes compare only roughly.
# - A flat result means little unless the model saw the mark and could do the task. [The
#   checks](checks.ipynb) test both, and [LLaVA's result](llava.ipynb) shows why.
# - The authors asked everything ten times. Repeats are not new observations (Haiku's are
#   identical), so every n here counts items.
# - We did not have the paper's full text, so the numbers T1 to T3 and F1 to F9 in this chapter are
#   ours. Where its blog version has a number, the page's title gives it.

# %%
page.provenance()
