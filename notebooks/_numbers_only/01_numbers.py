# %% [markdown]
# # The study's title

# %% tags=["parameters"]
out = "."  # a folder with nothing but the numbers; a build always takes the shipped notebook
width = 7.0
study = "premarking"

# %%
from math import nan

from vbias import studies
from vbias.report import Canvas, Numbers, findings_html, profile_figure, show_screening, style
from vbias.rungs import BRIEF

page, numbers = Canvas(out, study, "numbers", width), Numbers.read(out)
(heading,) = (each for each in numbers.headings if each.name == study)
page.say(heading.question)
if heading.items:
    page.note(f"The run used {heading.items}.")
profile_figure.show(page, numbers.of(study, "profile").assign(study=study))

# %%
claims = numbers.of(study, "claims").query("kind == 'run' and verdict != 'not run'")
page.heading("The claims", "claims")
if claims.empty:
    page.say("No claim was tested. That takes the paper's own task and protocol.")
if estimated := list(claims.dropna(subset="value").groupby("statement", sort=False)):
    height = 1.3 + 0.2 * max(len(rows) for _, rows in estimated)
    figure, axes = page.panels(len(estimated), 2, height)
    for panel, (statement, rows) in zip(axes, estimated, strict=True):
        labels = [f"{style.shortened(row.model, 18)} ({row.n:,.0f})" for row in rows.itertuples()]
        style.forest(panel, rows, labels, reference=None)
        panel.plot(rows["chance"], range(len(rows)), "|", color=style.GREY, ms=14)
        failed = rows["value"].where(rows["check_failed"])
        panel.plot(failed, range(len(rows)), "D", color=style.KIND_COLOURS["run"], mfc="white")
        panel.set_title(style.wrapped(statement, 42), loc="right", size=7.5)
        panel.tick_params(labelsize=8)
    page.figure(
        figure,
        "Each claim's estimate, with its 95% interval and (n), in points unless it says otherwise. "
        "The grey tick is what chance gives. Hollow: a check failed.",
    )
page.html(findings_html(claims.assign(reason=claims["obstacle"], published=nan)))
columns = ["statement", "primary", "model", "value", "low", "high", "n", "usable", "verdict"]
page.table(
    claims[columns].assign(usable=100 * claims["usable"]),
    "The same, to download.",
    headers={"statement": "Claim", "value": "Estimate", "usable": "Usable (%)"},
    folded=True,
)

# %%
if len(screened := numbers.of(study, "screening")):
    page.heading("How the task was chosen", "screening")
    show_screening(page, screened)
if len(usage := numbers.of(study, "usage")):
    page.heading("Replies", "replies")
    tasks = {
        "main": "the study's own task",
        BRIEF: "what the profile needs of the study's own task",
    }
    if study in studies.NAMES:
        tasks |= {task.rung: task.words for task in studies.get(study).tasks}
    parts = (part.partition(" + ") for part in usage["part"])
    page.table(
        usage.assign(part=[tasks.get(task, task) + plus + cure for task, plus, cure in parts]),
        "Trials by status, on each task. An intervention follows a plus.",
        "statuses",
        {"ok": "Usable", "part": "Task", "unparsed": "No answer", "truncated": "Cut off"},
        default_format=",.0f",
    )
