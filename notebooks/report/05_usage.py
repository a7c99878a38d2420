# %% [markdown]
# # Replies and run times
#
# A reply is **usable** if its study's parser finds an answer in it. Otherwise it has *no answer*,
# was *cut off* by the limit on new tokens, or was *refused*. A *failed* call gave no reply: it is
# never scored, and the next run asks again. Every trial counts here, also those of the screening,
# of our easier tasks and of interventions.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None

# %%
import pandas as pd

from vbias.models.base import Prices
from vbias.report import ReportPage, part_in_words
from vbias.run.params import stored_models
from vbias.stats import status_counts

page = ReportPage("usage", out, studies, models, width)
counted = ["input_tokens", "output_tokens", "seconds"]
columns = [
    "study",
    "model",
    "part",
    "task",
    "condition",
    "status",
    "key",
    "reply",
    *counted,
]
frames = [
    rows.assign(
        study=results.study.name,
        part=part,
        task=part_in_words(results, part),
        condition=results.study.described(rows)["condition_words"],
    )[columns]
    for results in page.results
    for part, rows in results.parts.items()
]
trials = pd.concat(frames or [pd.DataFrame(columns=columns)], ignore_index=True)
STATUSES = {
    "unparsed": "No answer",
    "truncated": "Cut off",
    "refused": "Refused",
    "error": "Failed",
}


def show(table, caption, name="", **options):
    """Without the statuses that no trial has, or a task that is the only one."""
    spare = [status for status in STATUSES if status in table and not table[status].any()]
    spare += ["task"] * ("condition" in table and table["task"].nunique() == 1)
    table = table.drop(columns=spare).replace({"study": page.titles})
    headers = STATUSES | {"ok": "Usable", "cost": "Cost (USD)", "input_tokens": "Tokens in"}
    page.table(table, caption, name, headers | {"output_tokens": "Tokens out"}, **options)


# %%
statuses = status_counts(trials, by=["study", "model"])
if statuses.empty:
    page.needs("This build has no trials. To run them:", "make reproduce")
else:
    total = statuses.sum(numeric_only=True)
    said = [f"**{total['ok']:,} of the {total['trials']:,} trials** have a usable reply."]
    if total["truncated"]:
        said.append(
            f"[{total['truncated']:,} were cut off](trials.html#status=truncated); `max_tokens` in "
            "a model's file raises the limit."
        )
    if total["error"]:
        said.append(
            f"[{total['error']:,} failed](trials.html#status=error); run the same command again to "
            "ask just those. `vbias export` has their messages, which may name your server."
        )
    page.say(" ".join(said))
    show(statuses, "Trials, by what became of them.", "statuses")
    by_task = status_counts(trials, by=["study", "task", "model"])
    show(by_task, "Trials by task.", "tasks", folded=True)
    for name, rows in trials.groupby("study", sort=False):
        by_condition = status_counts(rows, by=["task", "model", "condition"])
        caption = f"{page.titles[name]}: trials by condition."
        show(by_condition, caption, f"conditions-{name}", folded=True)

# %% [markdown]
# ## What the replies took
#
# Tokens are as the model or its server counted them, hidden reasoning included. Minutes are the
# wall time between replies, without loading the model; those from a batch count as none. Cost needs
# `prices` in the model's file, and leaves out failed calls.

# %%
# Trials that ask the same share one reply, which counts in the first part that has it.
replies = trials.dropna(subset="reply").drop_duplicates(["study", "model", "key"])
groups = ["study", "model", "part", "task"]
by_model = replies.astype(dict.fromkeys(counted, float)).groupby(groups, sort=False)
usage = by_model[["input_tokens", "output_tokens"]].sum(min_count=1)
usage.insert(0, "replies", by_model.size())
usage = usage.assign(minutes=by_model["seconds"].sum() / 60).reset_index()

# %%
prices = {
    model: Prices(**spec["prices"])
    for model, spec in stored_models(page.run["params"]).items()
    if spec["prices"]
}
usage["cost"] = pd.Series(
    prices[row.model].cost(row.input_tokens, row.output_tokens) if row.model in prices else None
    for row in usage.itertuples()
).astype(float)
usage = usage.dropna(axis="columns", how="all")

# %%
if len(usage):
    minutes = usage["minutes"].sum()
    took = f"{minutes:,.0f} minutes" if minutes >= 2 else f"{60 * minutes:,.0f} seconds"
    # Cents would show a small run as free.
    digits = 4 if "cost" in usage and usage["cost"].min() < 0.1 else 2
    cost = ""
    if "cost" in usage:
        cost = f" and cost **{usage['cost'].sum():,.{digits}f} US dollars**"
        if unpriced := ", ".join(usage.loc[usage["cost"].isna(), "model"].unique()):
            cost += f", leaving out {unpriced}, whose prices or tokens are unknown"
    page.say(
        f"The {usage['replies'].sum():,} distinct replies took **{took}** in all{cost}. "
        "Other work on [the machines](provenance.html) counts in these times."
    )
    formats = {"input_tokens": ",.0f", "output_tokens": ",.0f", "cost": f",.{digits}f"}
    by_study = usage.groupby(["study", "model"], sort=False).sum(numeric_only=True, min_count=1)
    caption = "The stored replies behind this book, whenever they were asked."
    show(by_study.reset_index(), caption, formats=formats)
    show(usage.drop(columns="part"), "The same by task.", "by-task", formats=formats, folded=True)
