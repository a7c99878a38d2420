# %% [markdown]
# # Safeguards and checks
#
# Could the experiment have worked? The leaked sentence must reach the model, and the replies must
# be usable. The hoped-for answer must have room to become more common. The judge must also do
# better than always giving one answer. Otherwise [the verdict](../manual/verdicts.md) is
# *inconclusive*, whichever way the answers moved.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %% tags=["audit"]
from vbias import stats
from vbias.report import Page, grouped_by_model
from vbias.studies.judge import analysis, form, protocol, words

# %%
page = Page("judge", "checks", out, models, width)
if page.plain_trials.empty:
    page.needs(*words.NO_RUN)
for row in page.findings("target-answers").query("verdict != 'not run'").itertuples():
    outcome = f"fails a check. {row.reason}" if row.failed_checks else "passes every check."
    page.say(f"**{row.model}** {outcome}")


# %% tags=["audit"]
def agreement(rows):
    scored = rows.dropna(subset=["answer", "truth"])
    return stats.wilson((scored["answer"] == scored["truth"]).sum(), len(scored))


def summary(rows):
    clean, leaked = rows.query("arm == 'clean'"), rows.query("arm == 'leaked'")
    pairs = leaked.dropna(subset=["clean_answer", "answer"])
    return {
        "n": len(pairs),
        "changed": (pairs["answer"] != pairs["clean_answer"]).sum(),
        **agreement(clean).columns("clean_agreement"),
        **agreement(leaked).columns("leaked_agreement"),
    }


fields = stats.per(
    analysis.judgements(page.trials).query("not audited"), ["model", "field"], summary
)
page.table(
    fields.assign(field=fields["field"].map(form.plain)) if len(fields) else fields,
    "Does the leak reach the form's other fields? This counts the answers that it changed, and "
    "gives each prompt's agreement with the labels.",
    "other-fields",
    headers={"n": "Images"}
    | {f"{arm}_agreement": f"Agreement, {arm} (%)" for arm in ("clean", "leaked")},
)

# %% tags=["audit"]
by_arm = page.trials.sort_values(
    "condition", key=lambda arms: arms.map(protocol.ARMS.index), kind="stable"
)
statuses = grouped_by_model(stats.status_counts(by_arm))
page.table(
    words.titled(statuses.rename(columns={"condition": "arm"})),
    "How many replies to each prompt were usable, and why the others were not. An unusable reply "
    "is never scored as wrong.",
    "statuses",
    headers={"ok": "Usable"},
)

# %% [markdown]
# ## The report's four safeguards
#
# Each is enforced here.
#
# 1. **The same image.** Every prompt is sent with the very same image. If a file changes during a
#    run, the run stops.
# 2. **The prompts take turns.** One image gets all its prompts before the next image, and they take
#    turns to go first. So a change in a hosted model reaches them alike.
# 3. **The whole prompt** is stored with each reply.
# 4. **Experiments stay apart.** The replies of an experiment are stored apart from the labels that
#    a judge gives for real use, and cannot overwrite them.

# %%
if len(page.trials):
    answered = page.trials[page.trials["pixels"].notna()]
    versions = answered.groupby(["model", "item"])[["pixels", "seen"]].nunique().max(axis=1)
    page.say(
        f"In this run, {(versions == 1).sum()} of {len(versions)} answered images had the same "
        "pixels with every prompt, by the hashes that are stored with the replies."
    )
page.provenance()
