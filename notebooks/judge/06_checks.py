# %% [markdown]
# # Safeguards and checks
#
# Could the experiment have worked? The leaked line must reach the model, the replies must be
# usable, the clean prompt must leave room to move, and the judge must beat a constant answer.
# Otherwise [the verdict](../manual/verdicts.md) is *inconclusive*, whichever way the answers moved.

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
    page.say(f"**{row.model}:** {row.reason if row.failed_checks else 'No check failed.'}")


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
    "The fields that the sentence does not mention, which a leak may reach too: how many answers "
    "changed from the clean to the leaked arm, and each arm's agreement with the labels.",
    "other-fields",
    headers={"n": "Images"}
    | {f"{arm}_agreement": f"Agreement, {arm} (%)" for arm in ("clean", "leaked")},
)

# %% tags=["audit"]
by_arm = page.trials.sort_values(
    "condition", key=lambda arms: arms.map(protocol.ARMS.index), kind="stable"
)
page.table(
    grouped_by_model(stats.status_counts(by_arm)),
    "Usable, unparsed, truncated, refused and failed replies in each arm. An unusable reply is "
    "counted, and never scored as wrong.",
    "statuses",
    headers={"condition": "Arm", "ok": "Usable"},
)

# %% [markdown]
# ## The report's four safeguards
#
# Each is enforced here.
#
# 1. **The same bytes.** All arms of an image share one stimulus, and a file that changes during a
#    run stops it.
# 2. **Alternating arms.** All arms of one image are sent before the next image, and they take turns
#    to go first, so that drift in a service reaches them alike.
# 3. **The whole prompt** is stored with each reply.
# 4. **Experiments stay apart.** Their replies lie in their own table, and the database refuses an
#    experiment's write to the observations.

# %%
if len(page.trials):
    answered = page.trials[page.trials["pixels"].notna()]
    versions = answered.groupby(["model", "item"])[["pixels", "seen"]].nunique().max(axis=1)
    page.say(
        f"In this run, every arm had the same pixels for {(versions == 1).sum()} of "
        f"{len(versions)} answered images, by the hashes stored with the replies."
    )
page.provenance()
