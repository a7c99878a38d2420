"""What a study's notebook works with: its results, and a place to show them."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from vbias.errors import Unreachable
from vbias.report.canvas import Canvas
from vbias.report.ledger import as_shown, findings_html
from vbias.report.markup import parts
from vbias.report.public_results import PublicResults
from vbias.report.tables import interval
from vbias.run import recomputed
from vbias.stats import status_counts

Analysis = Callable[[pd.DataFrame], pd.DataFrame]
_SELF_EXPLANATORY = ("model", "backend", "dtype", "processor")
#: The pages that are not about the paper's task alone.
_ON_ANY_TASK = ("overview", "rungs", "baseline")
#: The pages that show nothing of a run.
WITHOUT_A_RUN = {
    *(("multibbq", "design"), ("multibbq", "scores"), ("premarking", "llava")),
    *(("conflict", "checkpoints"), ("conflict", "earlier")),
}
FAITHFUL = "params/faithful.yaml"


def setting_text(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{key}={setting_text(each)}" for key, each in value.items())
    return str(value)


def described(description: Mapping[str, object]) -> str:
    """A model's identity in one line."""
    pieces = []
    for key, value in sorted(description.items(), key=lambda entry: entry[0] != "model"):
        if value not in (None, {}, []):
            text = str(value)[:12] if "revision" in key else setting_text(value)
            pieces.append(text if key in _SELF_EXPLANATORY else f"{key} {text}")
    return ", ".join(pieces)


class Page(PublicResults, Canvas):
    """`name` is the notebook's file name without its number, and names the files that it saves."""

    def __init__(
        self, study: str, name: str, out: str | Path, models: Sequence[str] | None, width: float
    ) -> None:
        Canvas.__init__(self, out, study, name, width)
        PublicResults.__init__(self, self.out, study, models)
        self._origins: set[str] = set()
        self._claim_tables = 0
        #: By name, what this page computed from the authors' replies, for `make stored-tables`.
        self.computed: dict[str, pd.DataFrame] = {}
        self._shows_a_run = (study, name) not in WITHOUT_A_RUN
        if self._shows_a_run and name != "rungs":  # the notes are about the paper's task
            for note in self.notes:
                self.note(note)
        if self._shows_a_run and name not in _ON_ANY_TASK:
            self._say_who_left()

    def _say_who_left(self) -> None:
        """Which models have no run on the paper's task, and why."""
        if not self.only_on_rungs:
            return
        names = ", ".join(f"**{model}**" for model in self.only_on_rungs)
        link = f"[our extension](../{self.study.name}/rungs.html)"
        why = f"the params ask only for {link}"
        if all("screening" in self.designs[model] for model in self.only_on_rungs):
            why = f"the screening of `source: auto` moved it to {link}, which has its result"
        on_charts = self.name.startswith("chart_")  # which faithful.yaml leaves out
        self.needs(
            f"There is no run of {names} on the original task and answer form: {why}. To get one:",
            "conflict: {source: chartqa}" if on_charts else f"make reproduce PARAMS={FAITHFUL}",
        )

    def needs(self, what: str, command: str) -> None:
        if command.startswith(f"{self.study.name}: {{") and self.only_on_rungs:
            command = f"# in {FAITHFUL}, which keeps to the original task\n{command}"
        super().needs(what, command)

    def absent(self, reasons: Mapping[str, str]) -> None:
        """Note why each of these models is missing, unless the top of the page has said so."""
        for model, reason in reasons.items():
            if model not in self.only_on_rungs:
                self.note(reason)

    def rung_results(self) -> None:
        """A sentence on each model's main result on each rung."""
        for row in self.findings("*").query("primary and rung != ''").itertuples():
            task, found = self.study.task(row.rung).words, "there is no estimate"
            if pd.notna(row.value):
                points = f"**{interval(row.value, row.low, row.high, '+.1f')}**"
                found = f"{self.study.effect_sentence.format(points)} (n = {row.n:,.0f})"
            if self.name != "rungs":
                task = f"[{task}](rungs.html), our extension"
            obstacle = f" ({row.obstacle})" * bool(row.obstacle)
            self.say(f"For **{row.model}** on {task}, {found}: **{row.verdict}**{obstacle}.")

    @cached_property
    def failed(self) -> set[str]:
        """The models whose experiment on the paper's task failed a check."""
        rows = self.findings("*").query("primary and rung == '' and failed_checks != ''")
        return set(rows["model"])

    def lead(self) -> None:
        """An overview's first words, if the run left the paper's task."""
        self.rung_results()
        self._say_who_left()

    @cached_property
    def released(self) -> pd.DataFrame | None:
        """The authors' replies, or None if they are not at hand."""
        if self.is_reference:  # the published book is the same wherever it is built
            return None
        try:
            return self.of_chosen_models(recomputed.released(self.study.name, self.sources))
        except Unreachable:
            return None

    def authors(self, analysis: Analysis) -> pd.DataFrame:
        """An analysis of the authors' replies. Without them, the table that it gave before."""
        study, is_shared = self.study.name, analysis.__module__.startswith("vbias.")
        name = analysis.__name__ if is_shared else f"{self.name}-{analysis.__name__}"
        is_current = is_shared and not recomputed.stored_because(self.out, study)
        if is_current and len(table := self.recomputed(name)):
            return table  # this very code computed it for the ledger
        if self.released is None:
            table = self.of_chosen_models(recomputed.read_table(recomputed.STORED / study, name))
            return self._shown(table, is_stored=True)
        table = analysis(self.released) if len(self.released) else pd.DataFrame()
        self.computed[name] = table.copy()
        return self._shown(table, is_stored=False)

    def both(self, analysis: Analysis) -> pd.DataFrame:
        """One analysis of the authors' replies and of the run's, told apart by `kind`."""
        kinds = {"recomputed": self.authors(analysis), "run": self.run(analysis)}
        labelled = [part.assign(kind=kind) for kind, part in kinds.items()]
        table = pd.concat([part for part in labelled if len(part)] or labelled, ignore_index=True)
        return table[["kind", *table.columns.drop("kind")]]

    def recomputed(self, name: str) -> pd.DataFrame:
        is_stored = bool(recomputed.stored_because(self.out, self.study.name))
        return self._shown(super().recomputed(name), is_stored)

    def _shown(self, table: pd.DataFrame, is_stored: bool) -> pd.DataFrame:
        if len(table):
            self._origins.add("stored" if is_stored else "computed")
            self.labels.update(map(str, table.get("model", ())))
        return table

    def claims(self, *patterns: str) -> None:
        """Show the verdicts on the claims that match."""
        rows = self.findings(*patterns)
        if (rows["kind"].eq("recomputed") & rows["verdict"].ne("not checkable")).any():
            self._shown(rows, bool(recomputed.stored_because(self.out, self.study.name)))
        if len(rows):
            self._claim_tables += 1
            name = "claims" + f"_{self._claim_tables}" * (self._claim_tables > 1)
            caption, stem = self._save_table(rows, as_shown(rows), "Claims and verdicts.", name)
            self.html(parts.claims(Markup(findings_html(rows, to_ledger=True)), caption, stem))

    def example_trials(self) -> pd.DataFrame:
        """The starter examples if the run has them, and else its own trials."""
        if len(self.starter_examples):
            self.note(
                "These are real replies to a model-written **starter item**. They count in no "
                "result, and stand here because the benchmark's items are not ours to show."
            )
            return self.starter_examples
        if self.plain_trials.empty:
            self.needs("This build has no trials of this study. To run them:", "make reproduce")
        return self.trials

    def statuses(self, counts: pd.DataFrame | None = None) -> None:
        """A folded table of the usable replies, by default in each of the run's conditions."""
        self.table(
            self.run(status_counts) if counts is None else counts,
            "Usable, unparsed, truncated, refused and failed replies in every condition.",
            "statuses",
            {"ok": "Usable", "kind": "Result", "cue": "Condition"},
            folded=True,
        )

    def provenance(self) -> None:
        """End the page with where its numbers came from."""
        self.show(
            "provenance",
            study=self.study,
            origins=self._origins,
            is_reference=self.is_reference,
            runs=[
                (model, described(design["description"]), design["skipped"])
                for model, design in self.designs.items()
                if self._shows_a_run
            ],
        )
