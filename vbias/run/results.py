"""One study's results in an output folder: the run's trials, and the recomputed tables."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from vbias import claims, stats
from vbias.claims import rule
from vbias.claims.looks import Look
from vbias.design import EXAMPLES, PLAIN, SCREENING, STARTER
from vbias.run import recomputed
from vbias.run import store as stores
from vbias.run.frames import read_arms, read_trials, stored_runs
from vbias.run.screening import Choice
from vbias.run.stored_studies import find_study
from vbias.rungs import rung_of
from vbias.trial import LEADING_COLUMNS

#: Among `Results.parts`, the one on no rung and with no intervention.
MAIN = "main"


def latest_run(out: Path) -> dict[str, Any]:
    return next(reversed(stored_runs(out)), {"models": [], "params": {}})


class Results:
    """`models` picks among the stored and the authors' models; None means the latest run's and
    all of the authors'."""

    def __init__(self, out: str | Path, study: str, models: Sequence[str] | None = None) -> None:
        self.out, self.study = Path(out), find_study(Path(out), study)
        self._chosen = [models] if isinstance(models, str) else models
        with stores.reading(self.out) as store:
            stored, self.is_reference = store.designs(study), store.is_reference
        wanted = self._chosen or latest_run(self.out)["models"]
        #: By model: its `params`, `description`, `notes`, `not_run` parts and `skipped` counts.
        self.designs = {model: stored[model] for model in wanted if model in stored}
        self.models = list(self.designs)

    @cached_property
    def plain_trials(self) -> pd.DataFrame:
        """The run with no intervention. With no trials it has only the leading columns."""
        return read_trials(self.out, self.study.name, self.models)

    @cached_property
    def trials(self) -> pd.DataFrame:
        """Those of them that have the paper's task and answer form, or a user's own items."""
        return self._on(rung_of(self.plain_trials) == "")

    @cached_property
    def rung_trials(self) -> pd.DataFrame:
        """The others, which name their `rung`."""
        return self._on(rung_of(self.plain_trials) != "")

    def _on(self, wanted: pd.Series) -> pd.DataFrame:
        if not wanted.any():
            return pd.DataFrame(columns=LEADING_COLUMNS)
        return self.plain_trials[wanted].reset_index(drop=True)

    @cached_property
    def arms(self) -> pd.DataFrame:
        """The plain trials and those of each `intervention`, as `vbias.load` gives them."""
        return read_arms(self.out, self.study.name, self.models)

    @cached_property
    def screening_trials(self) -> pd.DataFrame:
        """What `source: auto` asked. They count in no result."""
        rows = {
            model: self.designs[model].get("screening", {}).get("rows", ()) for model in self.models
        }
        asked = [model for model in rows if any("asked" in row for row in rows[model])]
        return read_trials(self.out, self.study.name, asked, SCREENING)

    @cached_property
    def parts(self) -> dict[str, pd.DataFrame]:
        """All that the models were asked, by a name for each rung and arm, and the screening."""
        names = rung_of(self.arms).replace("", MAIN)
        names += (" + " + self.arms["intervention"].astype("str")).replace(f" + {PLAIN}", "")
        found = {str(name): rows for name, rows in self.arms.groupby(names, sort=False)}
        return found | ({SCREENING: self.screening_trials} if len(self.screening_trials) else {})

    @property
    def interventions(self) -> dict[str, dict[str, Any]]:
        """What each of the models' interventions adds, by its name."""
        tried = (design.get("interventions", {}) for design in self.designs.values())
        return {name: added for each in tried for name, added in each.items()}

    @property
    def on_starter_set(self) -> bool:
        return bool(self.plain_trials.get("source", pd.Series()).eq(STARTER).any())

    @cached_property
    def starter_examples(self) -> pd.DataFrame:
        """The trials that `examples: true` adds to a run. They count in no result."""
        asked = self.models if latest_run(self.out)["params"].get("examples") else []
        return read_trials(self.out, self.study.name, asked, EXAMPLES)

    @cached_property
    def params(self) -> Any:
        """The study's params in the run, or its defaults. Paths in them are not checked again."""
        stored = next((design["params"] for design in self.designs.values()), None)
        return self.study.params.model_construct(**(stored or {}))

    @property
    def notes(self) -> list[str]:
        told = [note for design in self.designs.values() for note in design["notes"]]
        unsettled = [
            Choice(**choice).in_words(model)
            for model, design in self.designs.items()
            if (choice := design.get("screening")) and not choice["step"]
        ]
        return list(dict.fromkeys(unsettled + told))

    @cached_property
    def not_run(self) -> dict[str, str]:
        return {k: v for design in self.designs.values() for k, v in design["not_run"].items()}

    def recomputed(self, name: str) -> pd.DataFrame:
        """The table that a page saved as `page-name`, or an empty frame."""
        return self.of_chosen_models(self._table(name))

    def _table(self, name: str) -> pd.DataFrame:
        return recomputed.table(self.out, self.study.name, name)

    def of_chosen_models(self, table: pd.DataFrame) -> pd.DataFrame:
        if self._chosen and "model" in table:
            return table[table["model"].isin(self._chosen)].reset_index(drop=True)
        return table

    def run(self, analysis: Callable[[pd.DataFrame], pd.DataFrame]) -> pd.DataFrame:
        """An analysis of the run, which is empty if there are no trials."""
        return pd.DataFrame() if self.trials.empty else analysis(self.trials)

    def evidence(self, model: str) -> list[Iterable[rule.Evidence]]:
        """On the paper's task, and then on each of ours that it ran. Each is an experiment."""
        tasks = self.study.by_task(self.plain_trials[self.plain_trials["model"] == model])
        return [
            self.study.evidence(rows, self.designs[model], rung) for rung, rows in tasks.items()
        ]

    def primary_evidence(self, model: str) -> list[rule.Evidence]:
        """On the main claim of each task that the model ran, or else on the paper's."""
        paper, *rungs = (next(iter(family)) for family in self.evidence(model))
        return rungs if rungs and paper.scores.lacking else [paper, *rungs]

    @cached_property
    def verdicts(self) -> list[claims.Finding]:
        """The ledger's rows on the run."""
        rows = []
        for model in self.models:
            paper, *rungs = (self._decide(model, family) for family in self.evidence(model))
            if rungs and paper[0].verdict == "not run":
                paper[0] = replace(paper[0], primary=False)
            rows += [row for family in (paper, *rungs) for row in family]
        return rows

    @cached_property
    def ledger(self) -> list[claims.Finding]:
        """All of its rows. A paper's claim may span models that were not picked."""
        return [*self.verdicts, *self.study.paper.findings(self._table)]

    @cached_property
    def primary(self) -> list[claims.Finding]:
        """The rows on the main claims, which need none of the others."""
        return [
            self._decide(model, [each])[0]
            for model in self.models
            for each in self.primary_evidence(model)
        ]

    def _decide(self, model: str, evidence: Iterable[rule.Evidence]) -> list[claims.Finding]:
        rows, look = [], self.designs[model].get("look")
        for row in rule.decide(model, evidence, look["alpha"] if look else stats.ALPHA):
            remark = Look(**look).in_words() if look and row.primary else ""
            reason = row.reason
            if row.verdict == "not run":
                is_on_rungs = model in self.only_on_rungs
                remark = "" if is_on_rungs and row.rung else self.why_not_run(model, "")
                if is_on_rungs and not row.rung:
                    reason = ""  # the params may well name all that it needs
            rows.append(replace(row, reason=f"{reason} {remark}".strip()))
        return rows

    @cached_property
    def only_on_rungs(self) -> list[str]:
        """The models that have a run, but none on the paper's task and answer form."""
        found = set(self.rung_trials["model"]) - set(self.trials["model"])
        return [model for model in self.models if model in found]

    @cached_property
    def _known_verdicts(self) -> list[claims.Finding]:
        path = claims.ledger_path(self.out, self.study.name)
        return claims.read_ledger(path) if path.is_file() and not self._chosen else self.verdicts

    def findings(self, *patterns: str, with_published: bool = True) -> pd.DataFrame:
        """The ledger's rows whose claim matches one of these shell-style patterns."""
        published = self.study.paper.findings(self._table, patterns) if with_published else ()
        rows = claims.ledger(self.study.name, [*self._known_verdicts, *published])
        wanted = [any(fnmatch(claim, each) for each in patterns) for claim in rows["claim"]]
        picked = rows.loc[wanted].astype(dict.fromkeys(["n", "smallest", "chance"], float))
        return picked[picked["model"].isin(self._chosen)] if self._chosen else picked

    def why_not_run(self, model: str, otherwise: str = "The params do not include it.") -> str:
        """The reason to give for a claim that a model has no trials for."""
        design = self.designs.get(model, {})
        if model in self.only_on_rungs:
            return "This model ran only our easier task or answer form, which has its own claims."
        if "screening" in design and not design["screening"]["step"]:
            return "Its screening has trials with no reply."
        skipped = design.get("skipped")
        return f"Trials were skipped: {'; '.join(skipped)}." if skipped else otherwise
