# %% [markdown]
# # Table 10. Length normalisation
#
# An answer with more digits has more tokens, and so a lower summed log-probability. The margin
# divides each sum by its length to the power α. The paper uses α = 1, the mean per token; α = 0 is
# the plain sum. Does the asymmetry depend on that choice?

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.conflict import margins, views

page = Page("conflict", "length", out, models, width)
table = page.both(margins.length_normalisation)
views.note_absent(page, "margin")
views.say_run(
    page,
    views.where(table, "alpha == 0"),
    lambda row, found: f"with plain sums the asymmetry is {found} nats, on {views.pairs(row.n)}.",
    "+.2f",
)
if len(table):
    keys = ["kind", "source", "model", "n"]
    wide = table[keys].drop_duplicates()
    for alpha, rows in table.groupby("alpha"):
        names = {"value": f"{alpha:g}", "low": f"{alpha:g}_low", "high": f"{alpha:g}_high"}
        wide = wide.merge(rows[[*keys, *names]].rename(columns=names))
    headers = {**{f"{alpha:g}": f"α = {alpha:g}" for alpha in margins.ALPHAS}, "n": ""}
    caption = "The asymmetry. Its unit changes with α, so compare signs."
    views.show_table(page, wide, headers, caption, intervals=False, default_format=".3f")
    views.show_table(
        page, wide, headers, "With 95% intervals.", "intervals", default_format=".2f", folded=True
    )
page.claims("length.*")
page.provenance()
