"""What the four pages on the studies' measures, and on their easier tasks, have in common."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from vbias import stats
from vbias.claims.checks import MOST_UNUSABLE
from vbias.report import style
from vbias.report.canvas import Canvas
from vbias.report.page import FINDING_HEADERS, Page, findings_table
from vbias.report.tables import number
from vbias.run.profiles import Profile
from vbias.run.screening import outcome_in_words
from vbias.rungs import SCREENED

_MOST_UNFOLDED = 4
_COUNTS = ["asked", "unusable", "counted", "right", "chance"]


def in_short(profiles: Iterable[Profile]) -> str:
    """A list item in Markdown for each model: its biases, or why it has none to name."""
    return "\n".join(
        f"- **{each.model}**{each.task and f', on {each.task},'} {_outcome(each)}"
        for each in profiles
    )


def _outcome(profile: Profile) -> str:
    rows = profile.overall
    if profile.lacking:
        return f"was not measured. {profile.lacking}"
    if shown := [row for row in rows if row.finding in ("biased", "reversed")]:
        count = f" on {len(shown)} of {len(rows)} measures" if len(rows) > 1 else ""
        return f"shows a bias{count}:" + "".join(
            f"\n  - {row.measure.title}{' (reversed)' * (row.finding == 'reversed')}: "
            f"**{number(row.value, '+.1f')}** points (n = {row.n})."
            for row in shown
        )
    if not (valid := [row for row in rows if row.finding != "invalid"]):
        return f"has no valid result ({rows[0].obstacle or 'nothing to measure'})."
    n = max(row.n for row in valid)
    if all(row.finding in ("clear", "slight") for row in rows):
        return f"has no bias as large as {rows[0].measure.smallest:g} points (n = {n})."
    return f"is unsettled: the run neither shows a bias nor rules one out (n = {n})."


def screening_table(
    designs: dict[str, dict[str, Any]], titles: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """Each task that `source: auto` tried, for each model. `titles` name what it was tried on."""
    rows = [
        {"model": model, **row, "outcome": outcome_in_words(row)}
        for model, design in designs.items()
        for row in design.get("screening", {}).get("rows", ())
    ]
    table = pd.DataFrame(rows, columns=["model", "step", "screened", *_COUNTS, "outcome"])
    return table.replace({"screened": titles or {}})


def show_screening(page: Canvas, table: pd.DataFrame) -> None:
    right = [
        f"{row.right:.0f} of {row.counted:.0f}" if pd.notna(row.right) else None
        for row in table.itertuples()
    ]
    columns = ["model", "step", "screened", "asked", "unusable", "right", "chance", "outcome"]
    page.table(
        table.assign(right=right, chance=100 * table["chance"])[columns],
        "The screening counts in no result. Where “unknown” is an option, the right answers are "
        "counted among the others.",
        "screening",
        {"step": "Task", "screened": "Tried on", "asked": "Trials", "chance": "Chance (%)"},
        default_format=".0f",
    )


class RungPage(Page):
    """It shows each model on the hardest task that it can do, which may be the paper's."""

    def __init__(self, study: str, out: str | Path, models: list[str] | None, width: float) -> None:
        super().__init__(study, "tasks", out, models, width)
        if not self.models:
            self.needs(
                "This run has no trials of this study. For some, put this under `studies` in the "
                "params:",
                f"{study}: {{source: auto, trials: profile}}",
            )

    @cached_property
    def measured(self) -> list[Profile]:
        """The `profiles` that have trials."""
        return [each for each in self.profiles.values() if not each.lacking]

    @cached_property
    def on_every_task(self) -> list[Profile]:
        return [each for model in self.models for each in self.on_each_task(model)]

    @cached_property
    def measured_trials(self) -> pd.DataFrame:
        """Those of the first of them, for an example."""
        return next((each.trials for each in self.measured), pd.DataFrame())

    def measures(self) -> None:
        """Each model's findings, what they measure, and their reasons."""
        self.say(in_short(self.profiles.values()))
        self.profile(heading="")
        meanings = (f"- **{x.title}** (`{x.name}`). {x.meaning}." for x in self.study.profiled)
        self.say("\n".join(["What the points measure:\n", *meanings]))
        findings = findings_table(self.profiles.values())
        self.table(
            findings.filter(["model", "measure", "reason"]),
            "The reason for each finding.",
            "reasons",
            FINDING_HEADERS,
            folded=len(findings) > _MOST_UNFOLDED,
        )
        shown = {(each.model, each.rung, each.task) for each in self.measured}
        others = [x for x in self.on_every_task if (x.model, x.rung, x.task) not in shown]
        self.table(
            findings_table(others).drop(columns="reason", errors="ignore"),
            "The same measures on the other tasks that were run.",
            "other_tasks",
            FINDING_HEADERS,
            default_format="+.1f",
            folded=True,
        )

    def bars(self, cases: Callable[[pd.DataFrame], pd.DataFrame], label: str, caption: str) -> None:
        """`cases` turns a profile's trials into rows with a `case`, and a `share` from 0 to 1."""
        found = [
            cases(each.trials).dropna(subset="share").assign(model=each.model, task=each.task)
            for each in self.measured
        ]
        if not any(map(len, found)):
            return
        rows = pd.concat(found, ignore_index=True)
        rates = stats.rate(rows, "share", ["model", "task", "case"], self.study.unit)
        self.figure(self._draw(rates, label), f"{caption} Lines are 95% intervals.")
        self.table(
            rates, "The figure's numbers.", headers={"case": "Case", "value": label}, folded=True
        )

    def _draw(self, rates: pd.DataFrame, label: str) -> Figure:
        import seaborn as sns

        runs = rates["model"].map(style.shortened)
        if has_several := rates["task"].nunique() > 1:
            runs = [
                style.wrapped(each, int(11 * self.width)) for each in runs + ", " + rates["task"]
            ]
        colours = style.run_colours(runs)
        bars = rates["case"].nunique() * (0.24 + 0.1 * len(colours))
        figure, (axes,) = self.panels(height=0.9 + bars + 0.16 * len(colours))
        drawn = rates.assign(run=runs, case=rates["case"].map(style.wrapped))
        sns.barplot(
            style.with_bounds(drawn), x="value", y="case", hue="run", ax=axes,
            palette=colours, saturation=1, width=0.7, err_kws={"linewidth": 1},
            **style.OUR_INTERVALS,
        )  # fmt: skip
        axes.set(xlabel=label, ylabel="", xlim=(0, 100))
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="x")
        style.legend(figure, [axes], columns=1 if has_several else 2)
        return figure

    def checks(self, needed: str, accuracy: str) -> None:
        """`needed` completes "A finding needs", and `accuracy` says where it is taken."""
        if not self.measured:
            return
        self.heading("Checks", "checks")
        self.say(f"A finding needs {needed}. Otherwise it is *invalid*.")
        table = pd.DataFrame(
            {"model": each.model, "task": each.task, "n": each.trials[self.study.unit].nunique()}
            | {"right": each.accuracy}
            | {"usable": 100 * each.trials["usable"][each.trials["accuracy"].notna()].mean()}
            for each in self.measured
        )
        self.table(
            table,
            f"How often the answer is right {accuracy}, and how many of the replies are usable. "
            "A forced answer counts as its likeliest option.",
            "checks",
            {"right": "Right (%)", "usable": "Usable (%)"},
            default_format=".0f",
        )

    def screening(self) -> None:
        self.heading("How the task was chosen", "screening")
        tasks = "\n".join(f"1. {task.title}" for task in self.study.tasks)
        self.say(
            f"With `source: auto`, a short **screening** chooses among these tasks, of which the "
            f"first is the hardest:\n\n{tasks}\n\n"
            "A model gets the hardest on which it is clearly above chance, with at most "
            f"{MOST_UNUSABLE:.0%} of its replies unusable. Each is tried on up to {SCREENED} items "
            "without the cue, which the experiment leaves out. If the model clearly fails a task, "
            "half as many will do, and no harder task need be tried. The easiest is not screened, "
            "since the checks test it."
        )
        if (table := screening_table(self.designs, self.study.titles)).empty and self.models:
            self.say("This run was not screened: its params name their tasks.")
        show_screening(self, table)
        if len(self.screening_trials):
            self.table(
                stats.status_counts(self.screening_trials, ["model", "step"]),
                "The screening's replies: how many were usable, and why the others were not.",
                "screening_statuses",
                {"ok": "Usable", "step": "Task"},
                folded=True,
            )
            address = f"../report/trials.html#study={self.study.name}&part=screening"
            self.say(f"[Read the screening's replies]({address}).")
