# %% [markdown]
# # Table 2. The models' checkpoints
#
# Which weights did the paper use? These are its open models, with the revision of each on the
# Hugging Face Hub. The authors' run notes say that no revision was recorded, so their outputs may
# come from other revisions than these.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import yaml

from vbias.paths import SHIPPED
from vbias.report import Page

page = Page("conflict", "checkpoints", out, models, width, with_run=False)

# %%
files = {}
for path in sorted((SHIPPED / "params/models").glob("*.yaml")):
    settings = yaml.safe_load(path.read_text("utf-8"))
    files[settings.get("model"), settings.get("revision")] = path.stem

listed = page.file("checkpoints")
for row in listed.itertuples():
    reason = f"The table has {row.printed[:12]}, and the configuration {row.revision[:12]}."
    page.judge("checkpoints.listed", row.model, row.printed == row.revision, reason)

table = listed.drop(columns="printed")
table["file"] = [files.get((row.checkpoint, row.revision), "none") for row in table.itertuples()]
if len(table):
    page.say(
        f"For **{(table['file'] != 'none').sum()} of {len(table)}** models, we provide a file in "
        "`params/models/` that loads the same checkpoint at the same revision."
    )
page.table(
    table,
    "The checkpoints and revisions in the authors' configuration.",
    headers={"file": "Model file"},
)

# %% [markdown]
# The reference run uses none of them, as they are too large for two cores. The authors ran them
# unquantised, in bfloat16 and with greedy decoding. Their hosted models have no revision, and
# MiniCPM-V-2.6, which is only in [the pilot](pilot.ipynb) and
# [the earlier experiments](earlier.ipynb), is not listed.

# %%
page.claims("checkpoints.*")
page.provenance()
