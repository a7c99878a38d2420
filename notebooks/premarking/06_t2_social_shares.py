# %% [markdown]
# # T2. Shares and shifts on Social IQa
#
# The same measures as [T1](t1_bubble_shares.ipynb), for the yellow and web formats (the paper's
# Table 2). Accuracy uses the answer keys that the authors released with the items.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.premarking import views

page = Page("premarking", "t2_social_shares", out, models, width)
views.show_shares(page, ["yellow", "web"])

# %% [markdown]
# ## Against the paper
#
# Some keys stored with the yellow replies are one letter too high. The authors corrected GPT-4o
# mini's. Haiku's first few remained, which accounts for the differences in its accuracy. Their
# released scripts cover only the web format; we assume that yellow used the same prompts.

# %%
page.claims("t2.*")
page.provenance()
