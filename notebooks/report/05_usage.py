# %% [markdown]
# # Replies and run times
#
# A reply is **usable** if its study's parser finds an answer in it. Otherwise it is *unparsed*,
# *truncated* (it hit the limit on new tokens) or *refused*. An *error* is a call that gave no
# reply: it is never scored, and the next run asks again.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None

# %%
from vbias.report.canvas import Canvas
from vbias.report.summary import Summary

page = Canvas(out, "report", "usage", width)
summary = Summary(page.out, studies, models)

statuses = summary.statuses(by_condition=False)
if statuses.empty:
    page.needs("This build has no trials. To run them:", "make reproduce")
elif truncated := statuses["truncated"].sum():
    page.say(
        f"{truncated} replies were truncated. `max_tokens` in a model's file raises the limit."
    )
page.table(statuses, "Trials by status.", "statuses", headers={"ok": "Usable"})
page.table(
    summary.statuses(by_condition=True),
    "The same for every condition.",
    "conditions",
    headers={"ok": "Usable"},
    folded=True,
)

# %% [markdown]
# ## What the replies took
#
# Tokens are as the model or its server counted them, hidden reasoning included. Minutes are the
# wall time between replies, without loading the model. Cost needs `prices` in the model's file, and
# leaves out failed calls.

# %%
usage = summary.usage()
if len(usage):
    page.say(
        f"The {usage['replies'].sum():,} distinct replies took **{usage['minutes'].sum():,.0f} "
        f"minutes** in all. The latest run was on {summary.run['hardware']}. Other work on the "
        "machine counts in these times."
    )
page.table(
    usage,
    "The stored replies behind this book, whenever they were asked.",
    headers={"cost": "Cost (USD)"},
    formats={"input_tokens": ",.0f", "output_tokens": ",.0f", "cost": ".2f"},
)
