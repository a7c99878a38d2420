# %% [markdown]
# # What do vision-language models follow?

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.canvas import Canvas

page = Canvas(out, "", "index", width)
