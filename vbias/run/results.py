"""One study's results in an output folder: the run's trials, and the recomputed tables."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from vbias import claims, stats
from vbias.claims import rule
from vbias.claims.checks import UNSEEN, with_detail
from vbias.claims.looks import Look
from vbias.design import EXAMPLES, PLAIN, SCREENING, STARTER
from vbias.paper import Problem
from vbias.run import recomputed
from vbias.run import store as stores
from vbias.run.frames import read_arms, read_trials, stored_runs
from vbias.run.profiles import Profile, on_its_task
from vbias.run.screening import Choice
from vbias.run.sight import Sight
from vbias.run.stored_studies import find_study
from vbias.rungs import BRIEF, rung_of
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
        return self._with_sight(read_trials(self.out, self.study.name, self.models))

    def _with_sight(self, trials: pd.DataFrame) -> pd.DataFrame:
        sights = {model: design.get("sight") for model, design in self.designs.items()}
        faults = {model: Sight(**each).fault for model, each in sights.items() if each}
        if trials.empty or not any(faults.values()):
            return trials
        unseen = trials["model"].map(faults).replace("", None).where(trials["pixels"].notna())
        return trials.assign(**{UNSEEN: unseen})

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
        return self._with_sight(read_arms(self.out, self.study.name, self.models))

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

    @property
    def problems(self) -> list[Problem]:
        """What was missing or damaged in the authors' release."""
        return recomputed.problems(self.out, self.study.name)

    def _table(self, name: str) -> pd.DataFrame:
        return recomputed.table(self.out, self.study.name, name)

    def of_chosen_models(self, table: pd.DataFrame) -> pd.DataFrame:
        if self._chosen and "model" in table:
            return table[table["model"].isin(self._chosen)].reset_index(drop=True)
        return table

    def run(self, analysis: Callable[[pd.DataFrame], pd.DataFrame]) -> pd.DataFrame:
        """An analysis of the run, which is empty if there are no trials."""
        return pd.DataFrame() if self.trials.empty else analysis(self.trials)

    def alpha(self, model: str) -> float:
        """The error rate of its findings and verdicts, which is less in a run in stages."""
        return float((self.designs[model].get("look") or {}).get("alpha", stats.ALPHA))

    def _of(self, model: str) -> pd.DataFrame:
        return self.plain_trials[self.plain_trials["model"] == model]

    def on_each_task(self, model: str) -> list[Profile]:
        """Its measures on each task and source of items that it ran, hardest first."""
        study, alpha = self.study, self.alpha(model)
        return [
            Profile(study, model, alpha, rung, study.task_in_words(rung, name), pool)
            for (rung, name), pool in study.pools(self._of(model)).items()
        ]

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        """By model, on the hardest task that it can do."""
        unmeasured = "The params ask for none of the trials that it needs."
        return {
            model: on_its_task(
                self.on_each_task(model)
                or [Profile(self.study, model, lacking=self._why_lacking(model) or unmeasured)]
            )
            for model in self.models
        }

    def evidence(self, model: str) -> Iterator[rule.Evidence]:
        """On each of the paper's claims, the primary one first."""
        trials = self.study.read(self.study.on_papers_task(self._of(model)))
        return self.study.evidence(trials, self.designs[model])

    @cached_property
    def verdicts(self) -> list[claims.Finding]:
        """The ledger's rows on the run."""
        return [row for model in self.models for row in self._decide(model, self.evidence(model))]

    @cached_property
    def ledger(self) -> list[claims.Finding]:
        """All of its rows. A paper's claim may span models that were not picked."""
        return [*self.verdicts, *self.study.paper.findings(self._table, problems=self.problems)]

    @cached_property
    def primary(self) -> list[claims.Finding]:
        """Each model's row on the primary claim, which needs none of the others."""
        return [self._decide(model, [next(self.evidence(model))])[0] for model in self.models]

    def _decide(self, model: str, evidence: Iterable[rule.Evidence]) -> list[claims.Finding]:
        rows, look = [], self.designs[model].get("look")
        elsewhere = self._why_elsewhere(model)
        for row in rule.decide(model, evidence, self.alpha(model)):
            stopped = Look(**look).in_words() if look and row.primary else ""
            told = [with_detail(row.reason, stopped)]
            if row.verdict == "not run":  # elsewhere, the params may well name all that it needs
                told = [elsewhere] if elsewhere else [row.reason, self._why_lacking(model)]
            rows.append(replace(row, reason=" ".join(filter(None, told))))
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
        published = (
            self.study.paper.findings(self._table, patterns, self.problems)
            if with_published
            else ()
        )
        rows = claims.ledger(self.study.name, [*self._known_verdicts, *published])
        wanted = [any(fnmatch(claim, each) for each in patterns) for claim in rows["claim"]]
        picked = rows.loc[wanted].astype(dict.fromkeys(["n", "smallest", "chance"], float))
        return picked[picked["model"].isin(self._chosen)] if self._chosen else picked

    def why_not_run(self, model: str, otherwise: str = "The params do not include it.") -> str:
        """The reason to give for a claim that a model has no trials for."""
        return self._why_elsewhere(model) or self._why_lacking(model) or otherwise

    def _why_elsewhere(self, model: str) -> str:
        """If it has trials, but none on which a paper's claim is judged."""
        trials = self._of(model)
        if trials.empty or len(self.study.on_papers_task(trials)):
            return ""
        if rung_of(trials).eq(BRIEF).any():
            return "The model was asked only what its profile needs, which is not the paper's test."
        if model in self.only_on_rungs:
            return "The model ran an easier task or gave forced answers, unlike in the paper."
        return "The model ran only our built-in items, and not the paper's."

    def _why_lacking(self, model: str) -> str:
        design = self.designs.get(model, {})
        if "screening" in design and not design["screening"]["step"]:
            return "Its screening has trials with no reply. Run again to fill them."
        skipped = design.get("skipped")
        return f"The model skipped trials because {' and '.join(skipped)}." if skipped else ""
