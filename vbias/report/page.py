"""What a study's notebook works with: its results, and a place to show them."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from math import nan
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

Analysis = Callable[[pd.DataFrame], pd.DataFrame]
_SELF_EXPLANATORY = ("model", "backend", "dtype", "processor")
#: The pages that are not about the paper's task alone.
_ON_ANY_TASK = ("overview", "rungs", "baseline")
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
    """`name` is the page's, and names the files that it saves.

    `with_run` is False for a page that shows nothing of a run. `to_run` is the command, or the
    params line, that gives it a run on the paper's task.
    """

    def __init__(
        self,
        study: str,
        name: str,
        out: str | Path,
        models: Sequence[str] | None = None,
        width: float = 7.0,
        with_run: bool = True,
        to_run: str = f"make reproduce PARAMS={FAITHFUL}",
    ) -> None:
        Canvas.__init__(self, out, study, name, width)
        PublicResults.__init__(self, self.out, study, models)
        self._origins: set[str] = set()
        self._claim_tables = 0
        self._judged: dict[tuple[str, str], tuple[object, ...]] = {}
        self._shows_a_run, self._to_run = with_run, to_run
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
        self.needs(
            f"There is no run of {names} on the original task and answer form: {why}. To get one:",
            self._to_run,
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

    @cached_property
    def _main(self) -> pd.DataFrame:
        return self.findings("*", with_published=False).query("primary")

    def rung_results(self) -> None:
        """A sentence on each model's main result on each rung."""
        for row in self._main.query("rung != ''").itertuples():
            task, found = self.study.task(row.rung).words, "there is no estimate"
            if pd.notna(row.value):
                points = f"**{interval(row.value, row.low, row.high, '+.1f')}**"
                found = f"{self.study.effect_sentence.format(points)} (n = {row.n:,.0f})"
            if self.name != "rungs":
                task = f"[{task}](rungs.html), our extension"
            obstacle = f" ({row.obstacle})" if row.obstacle else ""
            self.say(f"For **{row.model}** on {task}, {found}: **{row.verdict}**{obstacle}.")

    @cached_property
    def failed(self) -> set[str]:
        """The models whose experiment on the paper's task failed a check."""
        return set(self._main.query("rung == '' and failed_checks != ''")["model"])

    def lead(self) -> None:
        """An overview's first words, from the ledger, if the run left the paper's task."""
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
        """An analysis of the authors' replies, saved under its name, or else the stored table."""
        if self.released is None:
            return self._stored(analysis.__name__)
        table = analysis(self.released) if len(self.released) else pd.DataFrame()
        return self.save(analysis.__name__, self._shown(table, is_stored=False))

    def file(self, name: str) -> pd.DataFrame:
        """One of `Paper.files`, saved under its name, or else the stored table."""
        with suppress(Unreachable):
            if not self.is_reference:
                table = recomputed.released_file(self.study.name, name, self.sources)
                return self.save(name, self._shown(self.of_chosen_models(table), is_stored=False))
        return self._stored(name)

    def _stored(self, name: str) -> pd.DataFrame:
        table = recomputed.read_table(recomputed.STORED / self.study.name, f"{self.name}-{name}")
        return self.save(name, self._shown(self.of_chosen_models(table), is_stored=True))

    def save(self, name: str, table: pd.DataFrame) -> pd.DataFrame:
        """Keep a table on the authors' data as `page-name`, for the ledger, and return it."""
        if not self._chosen:  # a claim may span the models that were left out
            recomputed.save(self.out, self.study.name, f"{self.name}-{name}", table)
        return table

    def judge(
        self,
        claim: str,
        model: str,
        holds: bool | None,
        reason: str,
        value: float = nan,
        n: float = nan,
    ) -> None:
        """Save, in `page-judged`, whether a published statement holds. None: it cannot be told."""
        self._judged[claim, model] = (claim, model, holds, reason, value, n)
        columns = ["claim", "model", "holds", "reason", "value", "n"]
        self.save("judged", pd.DataFrame(self._judged.values(), columns=columns))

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
            name = f"claims_{self._claim_tables}" if self._claim_tables > 1 else "claims"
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

    def statuses(self, counts: pd.DataFrame) -> None:
        """Show a table of `stats.status_counts`, folded."""
        self.table(
            counts,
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
