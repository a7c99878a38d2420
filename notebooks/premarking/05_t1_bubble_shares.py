# %% [markdown]
# # T1. Shares and shifts on MMLU
#
# How often is each letter chosen, with no mark and with each option marked, in the bubble and size
# formats?
#
# A **share** pools items and repeats, and divides by the usable replies. For the authors' models
# that is their rule exactly: a reply must be a lone letter, and Haiku's unusable replies stay in
# its denominator. New runs use [our parser](checks.ipynb). The plot counts all replies, so it
# differs from the table where many are unusable.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.premarking import views

page = Page("premarking", "t1_bubble_shares", out, models, width)
views.show_shares(page, ["bubble", "size"])

# %% [markdown]
# ## Against the paper
#
# The blog version describes LLaVA as 7B and the repository as 13B. The scripts of GPT-4o mini's
# bubble run point at two renderings, so its exact stimuli are uncertain.

# %%
page.claims("t1.*")
page.provenance()
