# %% [markdown]
# # How to cite
#
# Please cite this project, and each study whose protocol or data you use. To say exactly what a
# number came from, give the release, the data's commits and the models' revisions below.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None
code_url = ""

# %%
import pandas as pd

from vbias import __version__
from vbias.io.config import dump_yaml, read_yaml
from vbias.io.sources import Pin, pins
from vbias.paths import PACKAGE, SHIPPED
from vbias.report import ReportPage
from vbias.studies.conflict import dataset

page = ReportPage("cite", out, studies, models, width)

# %%
citation = read_yaml(SHIPPED / "CITATION.cff") | ({"repository-code": code_url} if code_url else {})
cff = page.path("tables", "", "cff")
cff.write_text(dump_yaml(citation), "utf-8")
fields = {
    "title": citation["title"],
    "author": f"{{{citation['authors'][0]['name']}}}",
    "year": read_yaml(SHIPPED / "book/_config.yml")["copyright"],
    "note": f"Software, version {__version__}",
    "url": code_url,
}
lines = ",\n".join(f"  {name:<6} = {{{value}}}" for name, value in fields.items() if value)
entries = {"This project": f"@misc{{vbias,\n{lines}\n}}\n"}
for name, title in page.titles.items():
    if (file := PACKAGE / "studies" / name / "citation.bib").is_file():
        entries[title] = file.read_text("utf-8")
everything = page.path("tables", "", "bib")
everything.write_text("\n".join(entries.values()), "utf-8")

page.heading("BibTeX", "bibtex")
page.show("bibtex", entries=entries, address=page.address(everything), cff=page.address(cff))
if "conflict" in page.titles:
    page.say("We had only the surnames of the modality conflict paper's authors.")
if "judge" in page.titles:
    page.say(
        "The judge study rests on a practitioner's report whose author and address are not "
        "recorded, so it has no entry. Cite this project for its protocol."
    )

# %%
page.heading("Release, data and models", "revisions")
ran_with = dict.fromkeys(run["versions"].get("vbias") for run in page.asked)
if ran_with := " and ".join(filter(None, ran_with)):
    page.say(f"The replies were collected with vbias {ran_with}.")
page.say(
    f"This book was built by **vbias {__version__}**. [Models, data and software]"
    "(provenance.html) has each run's hardware, and every file's checksum and licence."
)
files = pd.DataFrame(
    [pin for name in page.titles for pin in pins(name).values()], columns=Pin._fields
)
data = [("/".join(row.path.split("/")[:2]), row.commit) for row in files.itertuples()]
if "conflict" in page.titles:
    data.append((f"{dataset.HUB_ID} (Hub)", dataset.HUB_REVISION))
if "multibbq" in page.titles and (release := page.run.get("versions", {}).get("multibbq")):
    data.append(("multibbq (the authors' package)", release))
page.table(
    pd.DataFrame(data, columns=["source", "commit"]).drop_duplicates(),
    "The data, as pinned.",
    "data",
    headers={"commit": "Commit or version"},
)
described = {
    model: design["description"] for each in page.results for model, design in each.designs.items()
}
page.table(
    pd.DataFrame(
        {
            "model": model,
            "checkpoint": each.get("model") or each.get("function") or "a local folder",
            "revision": each.get("revision") or each.get("code") or "none: a server does not tell",
        }
        for model, each in described.items()
    ),
    "The models that were run.",
    "models",
)
