# %% [markdown]
# # Models, data and software
#
# What this build's results came from. The output folder's `params.lock.yaml` holds the params with
# every revision resolved, and reruns as it stands.
#
# ## Models

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None

# %%
import pandas as pd

from vbias.report.canvas import Canvas
from vbias.report.summary import Summary

page = Canvas(out, "report", "provenance", width)
summary = Summary(page.out, studies, models)

settings = summary.model_settings()
if settings.empty:
    page.say("No model was run for this build.")
page.table(settings, "Each model's identity, and what its backend really did.", "models")

# %% [markdown]
# ## Data
#
# The project ships no one else's data. These files are fetched from their publishers at a pinned
# commit, and checked against their SHA-256.

# %%
page.say("\n".join(f"- {results.study.citation}" for results in summary.results))
files = summary.data_files()
by_source = files.assign(commit=files["commit"].str[:10]).groupby(
    ["repository", "commit", "licence"]
)
page.table(by_source.size().rename("files").reset_index(), "Pinned sources.", "sources")
page.table(
    files[["path", "sha256"]],
    "Every file's checksum.",
    "checksums",
    headers={"sha256": "SHA-256"},
    folded=True,
)

# %% [markdown]
# ## Software and hardware

# %%
versions = pd.DataFrame(summary.run.get("versions", {}).items(), columns=["package", "version"])
page.table(versions, f"The latest run, on {summary.run.get('hardware')}.", "software")
