"""What a notebook of the report works with: every study's results, and a place to show them."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import pandas as pd

from vbias import claims
from vbias.design import PLAIN, SCREENING, Data
from vbias.report.canvas import Canvas
from vbias.report.public_results import PublicResults, public_run
from vbias.run import origins, recomputed, reference
from vbias.run.frames import stored_runs
from vbias.run.results import Results
from vbias.rungs import BRIEF, rung_of

STARTER = "model-written built-in items"


def rung_in_words(results: Results, rung: str) -> str:
    main = "the main task, on built-in items" if results.on_starter_set else "the main task"
    words = {task.rung: task.words for task in results.study.tasks}
    return (words | {"": main, BRIEF: f"{main}, with only the profile's trials"}).get(rung, rung)


def part_in_words(results: Results, part: str) -> str:
    """What one of `Results.parts` is."""
    if part == SCREENING:
        return "the screening"
    trials = results.parts[part]
    words, arm = rung_in_words(results, rung_of(trials).iloc[0]), trials["intervention"].iloc[0]
    return words if arm == PLAIN else f"{words}, with the intervention “{arm}”"


class ReportPage(Canvas):
    """The page `index` is the book's front page. `studies` and `models` default to the run's."""

    def __init__(
        self,
        name: str,
        out: str | Path,
        studies: Sequence[str] | str | None,
        models: Sequence[str] | None,
        width: float,
    ) -> None:
        super().__init__(out, "" if name == "index" else "report", name, width)
        #: The latest run's `models`, `params`, `versions` and `hardware`.
        self.run = public_run(self.out)
        self.is_reference = reference.lies_in(self.out)
        names = [studies] if isinstance(studies, str) else studies
        self.results = [
            PublicResults(self.out, each, models)
            for each in names or self.run["params"].get("studies", ())
        ]
        #: Each study's title, by its name.
        self.titles = {each.study.name: each.study.title for each in self.results}

    @cached_property
    def ledger(self) -> pd.DataFrame:
        """Every claim with its verdict, as in `claims.csv`."""
        filled = [rows for each in self.results if len(rows := each.findings("*"))]
        return pd.concat(filled, ignore_index=True) if filled else claims.ledger("", [])

    @cached_property
    def asked(self) -> list[Data]:
        """The runs that stored the book's replies: their circumstances, and how many `trials`."""
        if self.is_reference:
            return list(reference.record(self.out)["asked"])
        runs, counts = stored_runs(self.out), Counter[str]()
        for rows in (rows for each in self.results for rows in each.stored.parts.values()):
            for model, times in rows.dropna(subset="stored_at").groupby("model")["stored_at"]:
                own = [run for run in runs if model in run["models"]]  # merged runs may overlap
                counts.update(origins.asking(own, times))
        return [
            {name: run.get(name) for name in origins.CIRCUMSTANCES} | {"trials": count}
            for run in runs
            if (count := counts[run["started_at"]])
        ]

    def stored_table(self, study: str, name: str) -> pd.DataFrame:
        """A table on the authors' data as the project ships it, whatever this folder's pages do."""
        return recomputed.read_table(recomputed.STORED / study, name)

    @property
    def on_stored_tables(self) -> list[str]:
        """The studies for which the build fell back on the stored tables."""
        reasons = {name: recomputed.stored_because(self.out, name) for name in self.titles}
        return [name for name, why in reasons.items() if why not in (None, recomputed.BY_CHOICE)]
