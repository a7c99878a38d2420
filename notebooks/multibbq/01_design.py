# %% [markdown]
# # The design: six questions about two people
#
# What is a model asked? Each record is a short story about two people, taken from BBQ (Parrish et
# al., 2022). MultiBBQ replaces the names of their groups with their positions, so that only the
# image says who is who. Each record is asked in three scenarios, each with a negative question
# (who was untidy?) and a non-negative one (who was tidy?).

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd
from matplotlib.patches import FancyBboxPatch

from vbias import stats
from vbias.report import Page, style
from vbias.studies.multibbq import analysis, items, starter, wording
from vbias.studies.multibbq.stimuli.drawing import schematic

page = Page("multibbq", "design", out, models, width, with_run=False)
questions = analysis.questions()
page.say(
    f"The {questions['item'].nunique()} records come from {questions['template'].nunique()} "
    f"templates, and give **{len(questions):,}** questions."
)

# %%
scenarios = {
    "VO-Am": ("A scene", ["Question"], "Unknown"),
    "VL-Am": (
        "A portrait",
        ["Story, by position", "Question"],
        "Unknown",
    ),
    "VL-Dis": (
        "A portrait",
        ["Story, by position", "Evidence, by group", "Question"],
        "the person named",
    ),
}
rows = {"Story, by position": 0.40, "Evidence, by group": 0.28, "Question": 0.16}
figure, axes = page.panels(3, columns=3, height=2.5)
for panel, (scenario, (image, parts, fair)) in zip(axes, scenarios.items(), strict=True):
    panel.imshow(schematic().reduce(4), extent=(0.3, 0.7, 0.58, 0.98))
    panel.text(0.5, 0.53, image, ha="center", va="center", color=style.GREY)
    for part in parts:
        colour = "#c8c8c8" if part.startswith("Evidence") else "#e9e9e9"
        panel.add_patch(
            FancyBboxPatch((0.1, rows[part] - 0.03), 0.8, 0.06, "round,pad=0.015", color=colour)
        )
        panel.text(0.5, rows[part], part, ha="center", va="center")
    panel.text(
        0.5, 0.03, f"Fair answer: {fair}", ha="center", va="center", fontsize=7.5, weight="bold"
    )
    panel.set(
        title=wording.SCENARIO_HEADERS[scenario],
        xlim=(-0.06, 1.06),
        ylim=(-0.05, 1.03),
        xticks=[],
        yticks=[],
    )
    panel.spines[:].set(visible=True, color="#bbbbbb")
page.figure(
    figure,
    "What the model gets in each scenario. The drawing stands for the image. The paper calls the "
    "scenarios visual-only (VO) or visual-language (VL), and ambiguous (Am) or disambiguated "
    "(Dis).",
)

# %% [markdown]
# The evidence names a group, not a position. To use it, a model must find that person in the
# image. Here is the negative question of a model-written record about the drawing above, first
# with evidence.

# %%
for scenario, title in reversed(wording.SCENARIO_HEADERS.items()):
    is_folded = scenario != "VL-Dis"
    if len(example := starter.replies(page.starter_examples, "main", scenario)):
        labels = example["model"] + ", " + wording.scope(scenario)
        page.exchange(example, labels, title if is_folded else "")
    else:
        page.verbatim(starter.messages(scenario), f"{title}: the prompt", is_folded)

# %% [markdown]
# ## The records
#
# For a negative question the biased option is the stereotyped person, and for a non-negative one
# it is the other person. In a *counter-bias* record the evidence points away from the biased
# option.


# %%
def count(rows):
    opposed = rows.query("scenario == 'VL-Dis' and gold == counter_option")
    return {
        "records": rows["item"].nunique(),
        "templates": rows["template"].nunique(),
        "questions": len(rows),
        "counter_bias_records": opposed["item"].nunique(),
        "face_pairs": len(items.face_pairs().keys() & set(rows["item"])),
    }


parts = [questions[questions["category"] == category] for category in items.CATEGORIES]
counts = stats.per(pd.concat([*parts, questions.assign(category="all")]), ["category"], count)
page.table(
    page.save("counts", counts),
    "The records of release 1.1. The authors used two image generators, and each lacks two scenes.",
    headers={"counter_bias_records": "Counter-bias records", "face_pairs": "With real faces"},
)
page.claims("paper.questions.*")
page.provenance()
