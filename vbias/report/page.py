"""What a study's notebook works with: its results, and a place to show them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from math import nan
from pathlib import Path

import pandas as pd

from vbias.claims.profile import ALL
from vbias.errors import Unreachable
from vbias.io.sources import Sources
from vbias.report.canvas import Canvas
from vbias.report.ledger import arranged, as_table, statements_html
from vbias.report.markup import parts
from vbias.report.public_results import PublicResults
from vbias.run import recomputed
from vbias.run.profiles import Profile
from vbias.rungs import BRIEF

Analysis = Callable[[pd.DataFrame], pd.DataFrame]
_SELF_EXPLANATORY = ("model", "backend", "dtype", "processor")
#: The pages that are not about the paper's task alone.
_ON_ANY_TASK = ("overview", "tasks", "baseline")
FAITHFUL = "params/faithful.yaml"
FINDING_HEADERS = {"measure": "Bias looked for", "value": "Points"}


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


def findings_table(profiles: Iterable[Profile]) -> pd.DataFrame:
    """A row for each measure, and for those of its groups in which a bias shows."""
    return pd.DataFrame(
        {
            **{"model": profile.model, "task": profile.task},
            "measure": row.measure.title + (f": {row.group}" if row.group != ALL else ""),
            **{"n": row.n, "value": row.value, "low": row.low, "high": row.high},
            "finding": f"{row.finding} ({row.obstacle})" if row.obstacle else row.finding,
            "reason": row.reason,
        }
        for profile in profiles
        for row in profile.rows
        if row.group == ALL or row.finding in ("biased", "reversed")
    )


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
        for note in self.notes if self._shows_a_run else ():
            self.note(note)
        # If some model has the paper's task, it is enough that the overview names the others.
        if self._shows_a_run and name not in _ON_ANY_TASK and self.trials.empty:
            self.say_who_left()

    def say_who_left(self) -> None:
        """Which models have no run of the paper's protocol, and why."""
        if not self.only_on_rungs:
            return
        by_reason: dict[str, list[str]] = {}
        for model in self.only_on_rungs:
            by_reason.setdefault(self._why_left(model), []).append(f"**{model}**")
        said = (
            f"There is no run of {', '.join(names)} on the paper's task: {why}."
            for why, names in by_reason.items()
        )
        self.needs(f"{' '.join(said)} To get one, use the same model with:", self._to_run)

    def _why_left(self, model: str) -> str:
        link = f"[its profile](../{self.study.name}/tasks.html)"
        if self._of(model)["rung"].eq(BRIEF).any():
            return f"`trials: profile` asks only what {link} needs"
        if "screening" in self.designs[model]:
            return f"the screening gave it an easier one, for {link}"
        return f"the params ask only for our easier task or answer form, for {link}"

    def needs(self, what: str, command: str) -> None:
        is_of_the_paper = command.startswith(f"{self.study.name}: {{") and self.name != "tasks"
        if is_of_the_paper and self.only_on_rungs:
            command = f"# in {FAITHFUL}, which keeps to the original task\n{command}"
        super().needs(what, command)

    def absent(self, reasons: Mapping[str, str]) -> None:
        """Note why each of these models is missing, unless `say_who_left` covers it."""
        for model, reason in reasons.items():
            if model not in self.only_on_rungs:
                self.note(reason)

    @cached_property
    def failed(self) -> set[str]:
        """The models whose experiment failed a check, on the paper's task or the starter set."""
        judged = self.findings("*", with_published=False).query("primary and failed_checks != ''")
        return set(judged["model"]) | {
            model
            for model in (self.models if self.on_starter_set else ())
            for each in self.on_each_task(model)
            if not (each.rung or each.passes_checks)
        }

    def profile(self, heading: str = "How biased is the model?") -> None:
        """Each model's findings on the hardest task that it can do."""
        if not self.profiles:
            return
        if heading:
            self.heading(heading, "profile")
        self.table(
            findings_table(self.profiles.values()).drop(columns="reason"),
            "In points, where an ideal observer scores 0. Each interval is the one that decided "
            "its finding.",
            "profile",
            FINDING_HEADERS,
            default_format="+.1f",
        )
        said = "[A finding](../manual/verdicts.html) is about the model, and tests no paper."
        if self.study.tasks and self.name != "tasks":
            said += " [The next page](tasks.html) has the task, the measures and the reasons."
        self.say(said)

    @cached_property
    def _authors_files(self) -> Sources | None:
        """The published book reads them only if its build did, whatever is on the machine."""
        if self.is_reference and "inputs" not in recomputed.origin(self.out, self.study.name):
            return None
        return Sources(allow_starter=True, offline=True)

    @cached_property
    def released(self) -> pd.DataFrame | None:
        """The authors' replies, or None if they are not at hand."""
        if not self._authors_files:
            return None
        try:
            return self.of_chosen_models(recomputed.released(self.study.name, self._authors_files))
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
            if self._authors_files:
                table = recomputed.released_file(self.study.name, name, self._authors_files)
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
            shown = arranged(rows)
            caption, stem = self.downloads(as_table(shown), "Claims and verdicts.", name)
            self.html(parts.claims(statements_html(shown, "ledger"), caption, stem))

    def example_trials(self) -> pd.DataFrame:
        """The starter examples if the run has them, and else its own trials."""
        if len(self.starter_examples):
            self.note(
                "These are real replies to a model-written **built-in item**. They count in no "
                "result, and stand here because the benchmark's items are not ours to show."
            )
            return self.starter_examples
        if self.plain_trials.empty:
            self.needs("This build has no trials of this study. To run them:", "make reproduce")
        return self.trials if len(self.trials) else self.rung_trials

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
            is_by_choice=recomputed.stored_because(self.out, self.study.name)
            == recomputed.BY_CHOICE,
            runs=[
                (model, described(design["description"]), design["skipped"])
                for model, design in self.designs.items()
                if self._shows_a_run
            ],
        )
