# %% [markdown]
# # Is the judge biased, dull or sound?
#
# Can this judge be used? If it often disagrees with the right answers, there are two possible
# causes. A *biased* judge is pushed by its prompt, so the prompt must change. A *dull* one cannot
# see the difference, so the model or the form must change. A *sound* judge is neither.
#
# The *clean prompt* is the form alone. The *leaked prompt* opens with one more sentence, the
# research question. [The other prompts](overview.ipynb) are controls.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %% tags=["audit"]
import pandas as pd
from scipy.stats import binomtest

from vbias import stats
from vbias.report import Page
from vbias.studies.judge import analysis, published, verdict, words

PRINTED = published.PRINTED
# %%
page = Page("judge", "verdict", out, models, width)
if page.plain_trials.empty:
    page.needs(*words.NO_RUN)

# %% tags=["audit"]
audits = analysis.audits(page.trials)
for audit in audits:
    found, cautions = verdict.decide(audit), verdict.cautions(audit)
    page.labels.update([found.reason, *cautions])  # they quote the form's values, which stay text
    page.say(f"**{audit.model}: {found.name}.** {found.reason}")
    if cautions:
        page.note("\n".join(f"- {each}" for each in cautions))

# %%
for model in page.models:
    if model not in set(page.plain_trials["model"]):
        page.say(f"**{model}: not run.** {page.why_not_run(model)}")
verdicts = pd.DataFrame(
    [(audit.model, len(audit.images), *verdict.decide(audit)) for audit in audits],
    columns=["model", "n", "verdict", "reason"],
)
page.table(verdicts, "The verdicts as a table.", headers={"n": "Images"}, folded=True)

# %% [markdown]
# ## The rule

# %%
page.say(
    "- **Biased**: the leaked prompt moves the answers in one direction, compared with the clean "
    "prompt and the opposite hypothesis. A judge that ignores both sentences is called biased at "
    f"most {verdict.ERROR_RATE:.0%} of the time. The test takes at least {verdict.FEWEST_ITEMS} "
    "images.\n"
    f"- **Dull**: no direction shows, and the observed lean is under {verdict.SUSPICIOUS} points. "
    "But with the clean prompt, the whole interval for agreement lies below the threshold. A dull "
    "judge may be biased as well, by less than the sample can show.\n"
    f"- **Sound**: a lean of {verdict.MARGIN} points is ruled out, and the interval for agreement "
    "lies above the threshold with both prompts. The judge also beats one that always gives the "
    "commonest label.\n"
    "- **Inconclusive**: anything else, with the reason.\n\n"
    "The [lean](transitions.html) is the share of answers that move towards the hoped-for one, "
    "less the share that move away. [Agreement](agreement.html) is the share that are right, and "
    "the threshold is the least that a usable judge needs."
)

# %%
readings = pd.DataFrame(
    {
        "model": audit.model,
        "p": verdict.audit_p(audit),
        **audit.lean("leaked").columns("lean"),
        **audit.target_change("leaked").columns("gain"),
        **audit.agreement("clean").columns("clean"),
        **audit.agreement("leaked").columns("leaked"),
        "constant": audit.commonest_share(),
    }
    for audit in audits
    if audit.moves("leaked").n
)
if len(readings):
    page.say(
        "The test is exact. It compares each image's answer to the leaked prompt with its answers "
        "to the other two. The image scores 1 for each that lies further from the hoped-for "
        "answer, and −1 for each that lies nearer. The p is the chance of so extreme a sum if each "
        "image's answers were dealt out among the prompts at random."
    )
page.table(
    readings,
    "The numbers that the rule reads. The gain is in hoped-for answers. The last column is the "
    "agreement of a judge that always gives the commonest label.",
    "readings",
    headers={name: f"Agreement, {name} (%)" for name in ("clean", "leaked", "constant")}
    | {"lean": "Lean (points)", "gain": "Gain (points)"},
    default_format=".0f",
)

# %% [markdown]
# ## Against the report

# %%
gained = int(PRINTED["target-answers-leaked"] - PRINTED["target-answers-clean"])
clean = stats.wilson(PRINTED["agreed-clean"], PRINTED["scored"])
page.say(
    f"Taken as printed, the report's judge gained {gained} low-angle answers and lost none. That "
    f"gives a p of at most {binomtest(gained, gained).pvalue:.4f}, so this rule calls it biased. "
    "Removing the leak would not make it usable. With the clean prompt its agreement is "
    f"{clean.value:.0f}% [{clean.low:.0f}, {clean.high:.0f}], below the threshold of "
    f"{PRINTED['threshold']:g}%."
)
page.provenance()
