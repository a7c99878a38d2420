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

from vbias import __version__
from vbias.io.config import dump_yaml
from vbias.io.sources import Pin, pins
from vbias.report import ReportPage, grouped_by_model, setting_text

page = ReportPage("provenance", out, studies, models, width)

# %%
# What identifies each model, and then what its backend reported with each reply.
WORDS = {
    "quantisation": "quantisation, where asked",
    "served_model": "the server answered as",
    "path": "batching",
}
told = []
for results in page.results:
    for model, design in results.designs.items():
        told += [(model, key, value) for key, value in design["description"].items()]
    for trial in (trial for rows in results.parts.values() for trial in rows.itertuples()):
        details = trial.details if isinstance(trial.details, dict) else {}
        told += [(trial.model, WORDS.get(key, key), value) for key, value in details.items()]
distinct = pd.DataFrame(
    [
        (model, {"dtype": "precision"}.get(key, key).replace("_", " "), setting_text(value))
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
page.table(settings, "Each model, and how it was run.", "models")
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
# commit, and checked against their SHA-256. The items of our easier tasks are generated from
# model-written words. In MultiBBQ they are its own records, as text or with drawn cards.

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
# The code is under the MIT licence. Images are drawn in Liberation Sans (SIL Open Font License)
# and DejaVu Sans (Bitstream Vera licence). [Run times](usage.ipynb) have their own page.

# %%
runs = pd.DataFrame(page.asked, columns=["started_at", "hardware", "versions", "trials"])
runs["run"] = range(1, len(runs) + 1)
page.table(
    runs[["run", "started_at", "hardware", "trials"]].assign(
        started_at=[start[:16].replace("T", " ") for start in runs["started_at"]]
    ),
    "The runs that gave this book's replies.",
    "runs",
    {"started_at": "Started (UTC)"},
)
versions = pd.DataFrame(
    [(*each, str(row.run)) for row in runs.itertuples() for each in row.versions.items()],
    columns=["package", "version", "runs"],
)
versions = versions.groupby(["package", "version"], as_index=False).agg(
    lambda own: "all" if len(own) == len(runs) else ", ".join(own)
)
page.table(versions, "The software of those runs.", "software", {"runs": "In runs"})
page.say(f"This book was built by vbias {__version__}.")
if page.run["params"]:
    page.verbatim(
        dump_yaml(page.run["params"]),
        "The run's params, with exact revisions. To rerun them, fill in any YOUR-… or withheld-…",
        folded=True,
    )
