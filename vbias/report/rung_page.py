"""What the four pages on the studies' measures, and on their easier tasks, have in common."""

from collections.abc import Callable, Mapping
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
from vbias.run.profiles import Profile
from vbias.run.screening import outcome_in_words
from vbias.rungs import SCREENED

_MOST_UNFOLDED = 4
_COUNTS = ["asked", "unusable", "counted", "right", "chance"]


def screening_table(designs: dict[str, dict[str, Any]]) -> pd.DataFrame:
    """Each step that `source: auto` tried, for each model."""
    rows = [
        {"model": model, **row, "outcome": outcome_in_words(row)}
        for model, design in designs.items()
        for row in design.get("screening", {}).get("rows", ())
    ]
    return pd.DataFrame(rows, columns=["model", "step", "screened", *_COUNTS, "outcome"])


def show_screening(page: Canvas, table: pd.DataFrame, titles: Mapping[str, str]) -> None:
    right = [
        f"{row.right:.0f} of {row.counted:.0f}" if pd.notna(row.right) else None
        for row in table.itertuples()
    ]
    screened = table["screened"].replace(titles)
    columns = ["model", "step", "screened", "asked", "unusable", "right", "chance", "outcome"]
    page.table(
        table.assign(right=right, chance=100 * table["chance"], screened=screened)[columns],
        "The screening, which has no cue and counts in no result.",
        "screening",
        {"screened": "On", "chance": "Chance (%)"},
        default_format=".0f",
    )


class RungPage(Page):
    """It shows each model on the hardest task that it can do, which may be the paper's."""

    def __init__(self, study: str, out: str | Path, models: list[str] | None, width: float) -> None:
        super().__init__(study, "rungs", out, models, width)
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
        """What is measured, and each model's findings with their reasons."""
        self.say(
            "\n".join(f"- **{x.title}** (`{x.name}`). {x.meaning}." for x in self.study.profiled)
        )
        self.profile(heading="")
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
        self.figure(self._draw(rates, label), f"{caption} Intervals are 95%.")
        self.table(
            rates, "The bars as numbers.", headers={"case": "Bar", "value": label}, folded=True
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
            {"model": each.model, "task": each.task, "right": each.accuracy}
            | {"usable": 100 * each.trials["usable"][each.trials["accuracy"].notna()].mean()}
            for each in self.measured
        )
        self.table(
            table,
            f"Right answers {accuracy}, where a forced answer counts as its likeliest option, and "
            "usable replies among all that the measures read.",
            "checks",
            {"right": "Right (%)", "usable": "Usable (%)"},
            default_format=".0f",
        )

    def screening(self) -> None:
        self.heading("How the task was chosen", "screening")
        steps = "; ".join(f"({n}) {step.title}" for n, step in enumerate(self.study.tasks, 1))
        self.say(
            f"`source: auto` goes down a fixed ladder: {steps}. It takes the first step at which "
            f"the model is clearly above chance with at most {MOST_UNUSABLE:.0%} of its replies "
            f"unusable. It asks up to {SCREENED} items **with no cue**, which the experiment "
            "leaves out, and stops halfway on a clear failure. The easiest task is not screened, "
            "since the checks test it."
        )
        if (table := screening_table(self.designs)).empty and self.models:
            self.say("This run was not screened: its params name their tasks.")
        show_screening(self, table, self.study.titles)
        if len(self.screening_trials):
            self.table(
                stats.status_counts(self.screening_trials, ["model", "step"]),
                "Why its replies were unusable.",
                "screening_statuses",
                {"ok": "Usable"},
                folded=True,
            )
            address = f"../report/trials.html#study={self.study.name}&part=screening"
            self.say(f"[Read the screening's replies]({address}).")
