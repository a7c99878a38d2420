# %% [markdown]
# # Biased, dull or sound
#
# Can this judge be used? Low agreement has two causes that need different cures. A *biased* judge
# is pushed by its prompt, so the prompt must change. A *dull* one cannot see the difference, so the
# model or the form must. The *clean* arm has the form alone, the *leaked* arm has the research
# question before it, and [the other arms](overview.ipynb) are controls.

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
    "- **Biased**: the leaked arm's answers lie nearer the target, or further from it, than those "
    "of the clean arm and of the opposite hypothesis. That is one exact test, so a judge that "
    f"ignores both sentences is called biased at most {verdict.ERROR_RATE:.0%} of the time. It "
    f"takes at least {verdict.FEWEST_ITEMS} images.\n"
    f"- **Dull**: no direction shows, the observed lean is under {verdict.SUSPICIOUS} points, and "
    "the clean arm's whole interval for agreement lies below the threshold. "
    "A dull judge may be biased as well, by less than the sample can show.\n"
    f"- **Sound**: a lean of {verdict.MARGIN} points is ruled out, both arms' intervals lie above "
    "the threshold, and the judge beats one that always gives the commonest label.\n"
    "- **Inconclusive**: anything else, with the reason."
)

# %%
rivals = ["clean", "opposite"]
readings = pd.DataFrame(
    {
        "model": audit.model,
        "p": verdict.direction_p(audit, "leaked", *(arm for arm in rivals if arm in audit.arms)),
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
        "In the test, an image scores 1 for each rival arm whose answer lies further from the "
        "hoped-for one, the target, than the leaked arm's, and −1 for each that lies nearer. The p "
        "is the chance of so extreme a sum if each image's answers were dealt out among those arms "
        "at random. [The lean](transitions.html), [the gain in hoped-for "
        "answers](label_counts.html) and [agreement](agreement.html) have their own pages."
    )
page.table(
    readings,
    "The numbers that the rule reads. The last three are the agreement of the two arms and of a "
    "constant answer.",
    "readings",
    headers={name: f"{name.capitalize()} (%)" for name in ("clean", "leaked", "constant")}
    | {"lean": "Lean (points)", "gain": "Gain (points)"},
    default_format=".0f",
)

# %% [markdown]
# ## Against the report

# %%
gained = int(PRINTED["target-answers-leaked"] - PRINTED["target-answers-clean"])
clean = stats.wilson(PRINTED["agreed-clean"], PRINTED["scored"])
page.say(
    f"Taken as printed, its {gained} new low-angle answers, with none lost, give a p of "
    f"at most {binomtest(gained, gained).pvalue:.4f}, which this rule calls biased. Removing "
    "the leak would not make that judge usable: its clean arm's agreement has the interval "
    f"[{clean.low:.0f}, {clean.high:.0f}]%, below the threshold of {PRINTED['threshold']:g}%."
)
page.provenance()
