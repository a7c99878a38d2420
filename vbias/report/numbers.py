"""A run as numbers alone, which is all that the pages of a book for sharing are given.

Nothing is taken out of a fuller table here. Each is made of numbers, of this project's own words,
and of the names that the params give to models, interventions and studies. So a text of the user's
is missing unless code in this file asks for it.
"""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, get_args

import pandas as pd

from vbias import claims, stats, studies
from vbias.claims import checks
from vbias.design import PLAIN
from vbias.report import effects, profile, public
from vbias.report.public_results import PublicResults, model_names
from vbias.report.report_page import STARTER
from vbias.report.rung_page import screening_table
from vbias.run import screening
from vbias.run.params import stored_models
from vbias.run.results import latest_run

#: The book's folder within the output folder, and the name of each study's page.
FOLDER, PAGE = "html-numbers-only", "numbers"
_FILE = "numbers.json"
_OUTCOMES = {screening.PASSED, screening.LAST, screening.UNANSWERED, *get_args(checks.Obstacle)}
_ESTIMATE = ["value", "low", "high", "n"]


class Heading(NamedTuple):
    """What a page may say of a study."""

    name: str
    title: str
    question: str
    effect_label: str
    #: What the run used in place of the benchmark, if anything.
    items: str = ""


class Numbers(NamedTuple):
    headings: list[Heading]
    #: By name. Each has a column `study`.
    tables: dict[str, pd.DataFrame]

    def write(self, folder: Path) -> None:
        tables = {name: table.to_dict("list") for name, table in self.tables.items()}
        (folder / _FILE).write_text(json.dumps([self.headings, tables]), "utf-8")

    @classmethod
    def read(cls, folder: str | Path) -> "Numbers":
        headings, tables = json.loads(Path(folder, _FILE).read_bytes())
        frames = {name: pd.DataFrame(columns) for name, columns in tables.items()}
        return cls([Heading(*each) for each in headings], frames)

    def of(self, study: str, table: str) -> pd.DataFrame:
        rows = self.tables[table]
        return rows[rows["study"] == study].drop(columns="study")


class Unnamed(PublicResults):
    """A user's files are numbered before any claim is computed, since a claim names its source."""

    @property
    def is_own(self) -> bool:
        return self.study.name not in studies.NAMES

    @cached_property
    def arms(self) -> pd.DataFrame:
        arms = super().arms
        if self.is_own or "source" not in arms:
            return arms.drop(columns="rung", errors="ignore")  # it would be a fact of the user's
        files = [each for each in arms["source"].unique() if each not in self.study.titles]
        return arms.replace({"source": {each: f"Own items {n}" for n, each in enumerate(files, 1)}})

    @cached_property
    def plain_trials(self) -> pd.DataFrame:
        return self.arms[self.arms["intervention"] == PLAIN]

    @property
    def heading(self) -> Heading:
        study = self.study
        if self.is_own:
            words = "A study of one's own.", "Effect"
            return Heading(study.name, study.name, *words)
        on_own = not set(self.arms.get("source", ())) <= set(study.titles)
        items = "items of its author's own" if on_own else STARTER * self.on_starter_set
        return Heading(study.name, study.title, study.question, effects.label(study), items)


def gather(out: Path, names: Sequence[str]) -> Numbers:
    every = [Unnamed(out, name) for name in names]
    makers = {"profile": _profile, "claims": _claims, "effects": _effects}
    makers |= {"screening": _screening, "usage": _usage}
    tables = {
        name: _stacked([make(each).assign(study=each.study.name) for each in every])
        for name, make in makers.items()
    }
    shown = _model_names(out)
    for table in tables.values():
        table["model"] = table["model"].replace(shown)
    return Numbers([each.heading for each in every], tables)


def _stacked(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)


def _model_names(out: Path) -> dict[str, str]:
    run, names, shown = latest_run(out), model_names(out), dict[str, str]()
    specs = stored_models(run["params"])
    for number, title in enumerate(run["models"], 1):
        name = public.name_to_share(title, specs.get(title, {}))
        is_free = name not in shown.values()
        shown[names[title]] = name if name and is_free else f"{name or 'model'} #{number}"
    return shown


def _table(rows: pd.DataFrame, words: Sequence[str], numbers: Sequence[str]) -> pd.DataFrame:
    """Text in a column of `numbers` is an error."""
    return rows.reindex(columns=[*words, *numbers]).astype(dict.fromkeys(numbers, float))


def _profile(results: Unnamed) -> pd.DataFrame:
    """Of a reason it has only the obstacle."""
    rows = profile.gather([results])
    if results.is_own:
        names = [f"claim {n}" for n in pd.factorize(rows["measure"])[0] + 1]
        rows = rows.assign(measure=names, title=names, meaning="The cue moves the answer.", task="")
    words = ["model", "measure", "title", "meaning", "group", "task", "finding", "obstacle"]
    table = _table(rows, [*words, "is_easier"], [*_ESTIMATE, "smallest", "accuracy", "level"])
    return table.assign(reason=[f"{x.capitalize() or 'Not run'}." for x in table["obstacle"]])


def _claims(results: Unnamed) -> pd.DataFrame:
    """The ledger, without its reasons, and with only the verdicts of the published claims."""
    rows = claims.ledger(results.study.name, results.ledger)
    rows.loc[rows["kind"] != "run", ["model", "statement"]] = ""
    if results.is_own:
        places = pd.factorize(rows["claim"])[0] + 1
        rows["statement"] = [f"Claim {n}: the cue moves the answer." for n in places]
    words = ["kind", "statement", "model", "verdict", "obstacle", "primary", "extension"]
    table = _table(rows, words, [*_ESTIMATE, "chance", "usable"])
    return table.assign(check_failed=rows["failed_checks"] != "")


def _effects(results: Unnamed) -> pd.DataFrame:
    words = ["kind", "model", "items", "check_failed"]
    return _table(effects.gather([results]), words, _ESTIMATE)


def _screening(results: Unnamed) -> pd.DataFrame:
    """Only our own items are screened. The reason why a task was not tried may name a server."""
    rows = screening_table(results.designs, results.study.titles)
    rows["outcome"] = rows["outcome"].where(rows["outcome"].isin(_OUTCOMES), "not tried")
    words = ["model", "step", "screened", "outcome"]
    return _table(rows, words, ["asked", "unusable", "counted", "right", "chance"])


def _usage(results: Unnamed) -> pd.DataFrame:
    counts = [
        stats.status_counts(rows, ["model"]).assign(part=part)
        for part, rows in results.parts.items()
    ]
    statuses = ["trials", "ok", "unparsed", "truncated", "refused", "error"]
    return _table(_stacked(counts or [pd.DataFrame()]), ["model", "part"], statuses)
