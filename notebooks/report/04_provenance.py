# %% [markdown]
# # Models, data and software
#
# What this book's results came from, and whose work they rest on.
#
# ## Models

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None

# %%
import pandas as pd

from vbias.io.config import dump_yaml
from vbias.io.sources import Pin, pins
from vbias.report import ReportPage, grouped_by_model, setting_text

page = ReportPage("provenance", out, studies, models, width)

# %%
# What identifies each model, and then what its backend reported with each reply.
WORDS = {"quantisation": "quantisation, where asked", "served_model": "the server answered as"}
told = []
for results in page.results:
    for model, design in results.designs.items():
        told += [(model, key, value) for key, value in design["description"].items()]
    for trial in (trial for rows in results.parts.values() for trial in rows.itertuples()):
        details = trial.details if isinstance(trial.details, dict) else {}
        told += [(trial.model, WORDS.get(key, key), value) for key, value in details.items()]
distinct = pd.DataFrame(
    [
        (model, key.replace("_", " "), setting_text(value))
        for model, key, value in told
        if value not in (None, {}, [])
    ],
    columns=["model", "setting", "value"],
).drop_duplicates()
settings = grouped_by_model(
    distinct.groupby(["model", "setting"], sort=False, as_index=False).agg(", ".join)
)

# %%
if settings.empty:
    page.say("No model was run for this build.")
page.table(settings, "Each model's identity, and what its backend really did.", "models")
if settings["value"].str.startswith("HuggingFaceTB/Smol").any():
    page.say(
        "SmolVLM (Marafioti et al., 2025) and SmolLM2 (Allal et al., 2025) are Hugging Face's, "
        "under the Apache 2.0 licence."
    )
tried = {name: added for each in page.results for name, added in each.interventions.items()}
page.table(
    pd.DataFrame(
        {"intervention": name, "adds": key, "value": str(value)}
        for name, added in tried.items()
        for key, value in added.items()
        if key != "name"
    ),
    "What each intervention adds to every trial.",
    "interventions",
)

# %% [markdown]
# ## Data
#
# The project ships no one else's data. These files are fetched from their publishers at a pinned
# commit, and checked against their SHA-256. Our easier tasks' items are generated from
# model-written words, except MultiBBQ's, which are its own records, as text or with drawn cards.

# %%
citations = [results.study.paper.citation for results in page.results]
page.say("\n".join(f"- {citation}" for citation in citations if citation))
files = pd.DataFrame(
    [pin for name in page.titles for pin in pins(name).values()], columns=Pin._fields
)
if files.empty:
    page.say("This book's studies fetch no file.")
by_source = files.assign(
    repository=["/".join(path.split("/")[:2]) for path in files["path"]],
    commit=[commit[:10] for commit in files["commit"]],
).groupby(["repository", "commit", "licence"])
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
#
# The code is under the MIT licence. Stimuli are drawn in Liberation Sans (SIL Open Font License)
# and DejaVu Sans (Bitstream Vera licence). [Run times](usage.ipynb) have their own page.

# %%
versions = pd.DataFrame(page.run.get("versions", {}).items(), columns=["package", "version"])
page.table(versions, f"The latest run, on {page.run.get('hardware')}.", "software")
if page.run["params"]:
    page.verbatim(
        dump_yaml(page.run["params"]),
        "The params with every revision resolved. Fill in any YOUR-… or withheld-… to rerun them.",
        folded=True,
    )
