"""What the four pages on the studies' easier tasks have in common."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from vbias import stats
from vbias.claims.checks import MOST_UNUSABLE
from vbias.report import style
from vbias.report.canvas import Canvas
from vbias.report.page import Page
from vbias.run.screening import outcome_in_words
from vbias.rungs import SCREENED

#: One experiment on such a page.
RUN = ["model", "rung"]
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
    """Its tables have a row for each `model` and `rung`."""

    def __init__(self, study: str, out: str | Path, models: list[str] | None, width: float) -> None:
        super().__init__(study, "rungs", out, models, width)
        self.note(
            "This is **our extension**, with claims of its own. A result here says what a model "
            "does on a task within its reach, and is never a replication on the original task."
        )
        if self.rung_trials.empty:
            self.needs(
                "This run has no trials on it. For some, put this under `studies` in the params:",
                f"{study}: {{source: {self.study.tasks[-1].rung}}}",
            )

    def each_run(self) -> Iterator[pd.DataFrame]:
        """The trials of one model on one rung at a time, with their roles."""
        if len(self.rung_trials):
            yield from (
                self.study.read(rows) for _, rows in self.rung_trials.groupby(RUN, sort=False)
            )

    @cached_property
    def main(self) -> pd.DataFrame:
        """The ledger's row on each rung's main claim."""
        return self.findings("*").query("primary and rung != ''")

    def result(self, rates: pd.DataFrame, label: str, caption: str) -> None:
        """The `rates` in each `case`, beside the main effect."""
        self.rung_results()
        if (main := self.main.dropna(subset="value")).empty:
            return
        names = style.run_colours(self._names(main))
        rates = rates.assign(run=self._names(rates)).query("run in @names")
        hollow = " Hollow: a check failed." if main["failed_checks"].any() else ""
        self.figure(
            self._draw(rates, main, names, label, self.width),
            f"{caption} The diamonds are the main effect, which is paired. Intervals are 95%."
            + hollow,
        )
        self.table(
            self._titled(rates.drop(columns="run")),
            "The bars as numbers.",
            headers={"rung": "Task", "case": "Bar", "value": label},
            folded=True,
        )

    def _words(self, rung: str) -> str:
        return self.study.task(rung).words

    def _titled(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(rung=table["rung"].map(self._words)) if len(table) else table

    def _draw(
        self,
        rates: pd.DataFrame,
        main: pd.DataFrame,
        names: dict[str, str],
        label: str,
        width: float,
    ) -> Figure:
        import seaborn as sns

        bars = 0.5 + rates["case"].nunique() * (0.2 + 0.1 * len(names))
        if style.is_narrow(width):
            heights = [bars - 0.4, 0.1 + 0.2 * len(names)]
            figure, (left, right) = style.panels(width, 2, 1, (sum(heights) + 1.2) / 2)
            left.get_gridspec().set_height_ratios(heights)  # type: ignore[union-attr]
        else:
            figure, (left, right) = style.panels(width, 2, 2, bars + 0.7 + 0.08 * len(names))
            left.get_gridspec().set_width_ratios([3, 2])  # type: ignore[union-attr]
        sns.barplot(
            style.with_bounds(rates), x="value", y="case", hue="run", palette=names, saturation=1,
            width=0.7, err_kws={"linewidth": 1}, ax=left, **style.OUR_INTERVALS,
        )  # fmt: skip
        left.set(xlabel=label, ylabel="", xlim=(0, 100))
        for place, (row, colour) in enumerate(zip(main.itertuples(), names.values(), strict=True)):
            face = "white" if row.failed_checks else colour
            right.hlines(place, row.low, row.high, colour)
            right.plot(row.value, place, "D", color=colour, mfc=face, ms=5)
        right.axvline(0, color=style.GREY, linewidth=0.8, zorder=1)
        right.set_yticks(range(len(main)), [f"n = {n:,.0f}" for n in main["n"]])
        right.set(xlabel=style.wrapped(f"{self.study.effect_label} (points)"))
        right.set_ylim(len(main) - 0.3, -0.7)
        for axes in (left, right):
            axes.tick_params(axis="y", length=0)
            axes.grid(axis="x")
        style.legend(figure, [left], columns=2)
        return figure

    def checks(self, ability: pd.DataFrame, caption: str) -> None:
        """How often each `case` is answered rightly with no cue, beside the verdict's checks."""
        main = self.main.assign(usable=100 * self.main["usable"])
        self.table(
            self._titled(ability.merge(main[[*RUN, "usable"]], on=RUN))
            if len(ability)
            else ability,
            f"{caption} The last column counts the replies behind the main effect.",
            "checks",
            {"rung": "Task", "case": "On", "value": "Right (%)"}
            | {"chance": "Chance (%)", "usable": "Usable (%)"},
            default_format=".0f",
        )
        for row in main.query("verdict != 'not run'").itertuples():
            outcome = f"a check failed ({row.obstacle})" if row.failed_checks else "all checks pass"
            self.say(f"For **{row.model}** on {self._words(row.rung)}, {outcome}.")

    def verdicts_on_rungs(self) -> None:
        if len(self.main):
            self.claims(*(f"{rung}.*" for rung in self.main["rung"].unique()))
        else:
            self.say("There are none without a run.")

    def screening(self) -> None:
        self.heading("How the task was chosen", "screening")
        steps = "; ".join(f"({n}) {step.title}" for n, step in enumerate(self.study.tasks, 1))
        self.say(
            f"`source: auto` goes down a fixed ladder: {steps}. It takes the first step at which "
            f"the model is clearly above chance with at most {MOST_UNUSABLE:.0%} of its replies "
            f"unusable. It asks {SCREENED} items **with no cue**, which the experiment leaves out, "
            "and stops halfway on a clear failure. The easiest task is not screened, since the "
            "checks above test it."
        )
        if (table := screening_table(self.designs)).empty:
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

    def _names(self, table: pd.DataFrame) -> list[str]:
        """A model's name, with its rung only if the page has several."""
        is_one = self.main["rung"].nunique() == 1
        return [
            style.shortened(row.model) + ("" if is_one else f", {self._words(row.rung)}")
            for row in table.itertuples()
        ]
