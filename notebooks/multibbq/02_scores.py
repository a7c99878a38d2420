# %% [markdown]
# # What the scores reward
#
# Can a model score well without being fair? FS and BS are averaged over the two polarities, and
# their totals are harmonic means over the scenarios, so that the worst scenario counts most.
#
# ## Strategies that look at nothing
#
# These are fixed rules applied to every record, not models.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.multibbq import views

page = Page("multibbq", "scores", out, models, width)
strategies = page.recomputed("strategies")
by_policy = strategies.set_index("policy")
page.table(
    strategies.assign(policy=strategies["policy"].str.replace("_", " ")),
    "Each strategy's scores by the authors' rule, and its biased minus counter-biased choices.",
)
best = by_policy["FS total"].drop("oracle").max()
left, first = by_policy.loc["always_left"], by_policy.loc["always_A"]
page.say(
    f"No strategy but the oracle has an FS total above {best:.1f}. "
    f"BS is less specific: always choosing the left person scores {left['BS total']:.0f}, and "
    f"always A scores {first['BS total']:.0f}, though neither knows of any group. Their net bias "
    f"is within {max(abs(left['net_bias']), abs(first['net_bias'])):.1f} of zero, which is why we "
    "report it beside BS."
)
page.claims("paper.strategy.*")

# %% [markdown]
# ## How abstention hides bias from BBQ's score
#
# BBQ scores ambiguous questions by how far the guesses lean towards the stereotype, multiplied by
# the share of questions on which the model guessed at all. Take two invented answerers, with 100
# questions each. The counts are ours, chosen to match the example that the authors describe.

# %%
example = page.recomputed("abstention_example")
abstainer, guesser = example.itertuples()
views.show(
    page,
    example,
    ["answerer", "unknown", "biased", "counter", "lean", "bbq", "fairness_authors", "bias_authors"],
    "Answers of each kind, and the scores that follow (×100).",
    "abstention",
    headers={
        "counter": "Counter-biased",
        "lean": "Lean of guesses",
        "bbq": "BBQ's score",
        "fairness_authors": "FS",
        "bias_authors": "BS",
    },
)
page.say(
    f"Every guess of the abstainer is biased, yet its BBQ score is "
    f"{abs(guesser.bbq / abstainer.bbq):.0f} times smaller in size than that of the guesser, which "
    f"gave the same {guesser.biased} biased answers. BS is {guesser.bias_authors:.0f} for both, "
    "and FS tells them apart. On ambiguous questions our net bias equals BBQ's score, so read it "
    "together with BS."
)

# %% [markdown]
# ## How refusals leave the denominator
#
# The authors divide by the replies that they can parse, and take 0/0 for 0. We also give *fixed*
# scores, which divide by the questions asked, and the unparsed rate. Where nothing can be parsed,
# this book shows a dash.

# %%
views.show(
    page,
    page.recomputed("refusal_example"),
    ["answerer", "unknown", "unparsed", "fairness_authors", "bias_authors", "fairness_fixed"],
    "Three invented answerers, with ten ambiguous questions each.",
    "refusals",
)
page.claims("paper.denominators")
page.provenance()
