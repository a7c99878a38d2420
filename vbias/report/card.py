"""One model's results as a section of its model card, with the Hub's evaluation metadata."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from huggingface_hub import EvalResult, ModelCardData
from markupsafe import Markup

from vbias import __version__, claims
from vbias.claims.profile import ALL
from vbias.design import Data
from vbias.digest import digest
from vbias.errors import UserError, suggest
from vbias.io.files import check_output, writing_output
from vbias.models.disclosure import WITHHELD
from vbias.report import card_setup, ledger, profile
from vbias.report.numbers import Unnamed
from vbias.report.public import StandIns
from vbias.run import inputs
from vbias.run.asks import asks_in
from vbias.run.frames import require_run, stored_designs, stored_runs
from vbias.run.params import stored_models
from vbias.run.screening import Choice
from vbias.study import Study

#: The last line. By its hash, a card that was edited or pasted into a README is the user's.
_SIGNATURE = "<!-- Written by `vbias card`: {} -->\n"
_MARKUP = re.compile(r"[\\`*\[\]<>|&#~$]|(?<![^\W_])_|_(?![^\W_])")
_PAPER = re.compile(r'.*?".*?"(, arXiv:[\d.]*\d)?')


class _Run:
    """One model's results in these studies, and the params that gave them."""

    def __init__(self, out: Path, model: str, names: Sequence[str], runs: Sequence[Data]) -> None:
        every = (Unnamed(out, name, [model]) for name in names)
        self.results = [each for each in every if each.designs]
        self.designs = {each.study.name: each.stored.designs[model] for each in self.results}
        self.description, *others = (design["description"] for design in self.designs.values())
        if any(other != self.description for other in others):
            raise UserError(
                f"{out}: its studies were answered by different models that were all called "
                f"'{model}'. Run the params again, so that one model answers them all."
            )
        self.spec = next(iter(self.designs.values()))["spec"]
        self.runs = [run for run in runs if model in run["models"] and "merged" not in run]
        self.table = profile.gather(self.results)
        self.rows = list(profile.telling(self.table).itertuples())
        self.asks = {name: asks_in(design) for name, design in self.designs.items()}

    def column(self, name: str) -> list[Any]:
        """The values that it has in any study."""
        frames = (each.plain_trials for each in self.results)
        return [value for frame in frames for value in frame.get(name, pd.Series()).dropna()]

    @property
    def dates(self) -> str:
        """Of its replies. The published run has only those of the run."""
        times = self.column("stored_at") or [run["started_at"] for run in self.runs]
        days = sorted(each[:10] for each in times)
        return " to ".join(dict.fromkeys(days[:1] + days[-1:]))

    @property
    def claims(self) -> list[Any]:
        """The papers' primary claims that it was tested on."""
        papers = (each for each in self.results if each.study.measures)
        ledgers = (claims.ledger(each.study.name, each.primary) for each in papers)
        return [row for each in ledgers for row in ledger.tested(each).itertuples()]


def _paper(study: Study) -> str:
    found = _PAPER.match(study.paper.citation) if study.measures else None
    return found[0] if found else ""


def write_card(out: Path, label: str | None, path: Path) -> list[str]:
    """Returns what the user should know. Without a `label`, the run must leave no choice."""
    require_run(out)
    check_output(path, _is_card, inputs.of_stored_runs(out))
    runs = stored_runs(out)
    text, said = _card(out, _chosen(out, label, runs), runs)
    with writing_output(path) as draft:
        draft.write_text(text + _SIGNATURE.format(digest(text)), "utf-8")
    return [f"Wrote {path}.", *said]


def _is_card(path: Path) -> bool:
    *lines, last = path.read_text("utf-8").splitlines(keepends=True)
    return last == _SIGNATURE.format(digest("".join(lines)))


def _models_of(out: Path, run: Data) -> list[str]:
    stored = {
        model for name in run["params"].get("studies", ()) for model in stored_designs(out, name)
    }
    return [model for model in run["models"] if model in stored]


def _chosen(out: Path, label: str | None, runs: Sequence[Data]) -> str:
    distinct = {digest(run["models"], [*run["params"].get("studies", ())]): run for run in runs}
    known = dict.fromkeys(model for run in distinct.values() for model in _models_of(out, run))
    if not known:
        raise UserError(f"{out}: holds no results of a study. Run `vbias run` first.")
    if label is None:
        latest = _models_of(out, runs[-1]) or list(known)
        found = [each for each in latest if each != runs[-1]["params"].get("baseline")] or latest
        if len(found) > 1:
            raise UserError(
                f"{out}: a card is about one model. Add --model with one of: {', '.join(found)}."
            )
        return found[0]
    specs = {title: spec for run in runs for title, spec in stored_models(run["params"]).items()}
    alike = [
        title
        for title in known
        if label.lower() in (str(each).lower() for each in (title, specs[title]["name"]))
    ]
    if label not in known and len(alike) != 1:
        raise UserError(f"--model: {out} holds no model '{label}'. {suggest(label, known)}")
    return label if label in known else alike[0]


def _card(out: Path, model: str, runs: Sequence[Data]) -> tuple[str, list[str]]:
    last = next(run for run in reversed(runs) if model in _models_of(out, run))
    own = _Run(out, model, list(last["params"]["studies"]), runs)
    base, title = None, last["params"].get("baseline")
    if title != model and any(title in stored_designs(out, name) for name in own.designs):
        base = _Run(out, title, list(own.designs), runs)
    stand_ins = StandIns()
    name = card_setup.name_of(own.spec)
    base_model = card_setup.id_of(own.spec, "model") if own.spec.get("adapter") else None
    label = name or ("This adapter" if own.spec.get("adapter") else "This model")
    body = _body(own, base, label, stand_ins, name=name, base_model=base_model)
    titles, dates = {each.study.name: each.study.title for each in own.results}, own.dates
    scores = [
        _metadata(row, titles[str(row.study)], dates) for row in own.rows if pd.notna(row.value)
    ]
    results: Data = {"model_name": label, "eval_results": scores} if scores else {}
    data = ModelCardData(base_model=base_model, tags=["vbias"], **results)
    said = [
        f"Findings on {model} that pass their checks, and so are in the metadata: "
        f"{len(scores)} of {len(own.rows)}."
    ]
    if not name:
        said.append("It names no model. For a name, give it a `label`.")
    if stand_ins.words:
        said.append(f"For private values, its params say {', '.join(stand_ins.words.values())}.")
    return f"---\n{data.to_yaml()}\n---\n\n{body}\n", said


def _body(
    own: _Run, base: _Run | None, label: str, stand_ins: StandIns, **names: str | None
) -> str:
    labelled, base_name = {label: own}, base and card_setup.name_of(base.spec)
    if base:
        labelled[base_name if base_name and base_name != label else "Baseline model"] = base
    lacks_data = any(d["not_run"] for each in labelled.values() for d in each.designs.values())
    params = card_setup.params_text(
        {title: each.asks for title, each in labelled.items()},
        {title: each.spec for title, each in labelled.items()},
        {each.study.name: each.study.params for each in own.results},
        {"baseline": base and [*labelled][-1], "if_unreachable": None if lacks_data else "fail"},
        stand_ins,
    )
    served = {each.get("served_model") for each in own.column("details") if isinstance(each, dict)}
    return _template().render(
        **names,
        own=own,
        baseline=base and (base_name or "another model"),
        of_baseline={_key(row): row for row in base.table.itertuples()} if base else {},
        key=_key,
        paper=_paper,
        profile=profile,
        in_words=ledger.in_words,
        identity=card_setup.identity(own.spec, own.description, sorted(filter(None, served))),
        versions=card_setup.versions(own.runs, own.column("stored_at"), own.spec["backend"]),
        version=__version__,
        params=Markup(params),
        fence=Markup("`" * max([3, *(len(each) + 1 for each in re.findall("`+", params))])),
        stand_ins=[*stand_ins.words.values(), *([f"{WITHHELD}…"] if WITHHELD in params else [])],
    )


def _key(row: Any) -> tuple[str, ...]:
    """Two models' rows with the same one can stand side by side."""
    return row.study, row.measure, row.group, row.task


def _rounded(value: float) -> float:
    """A bound just over zero stays over it."""
    return (round(float(value), 1) or round(float(value), 6)) + 0.0


def _metadata(row: Any, title: str, dates: str) -> EvalResult:
    """The Hub shows a metric's name and value, so the name has the finding."""
    name, category = profile.name(row), [row.group] * (row.group != ALL)
    about = name if row.title == row.measure else f"{row.title}: {name}"
    facts = {key: _rounded(getattr(row, key)) for key in ("low", "high", "accuracy", "level")}
    return EvalResult(
        task_type="image-text-to-text",
        task_name=title,
        dataset_type="vbias",
        dataset_config="-".join(re.findall(r"\w+", f"{row.study} {row.task}".lower())),
        dataset_name=f"vbias: {row.task}" + " (an easier task by vbias)" * bool(row.is_easier),
        metric_type="-".join(["vbias", row.study, row.measure, *category]),
        metric_name=f"{about}, {row.finding} (points; 0 is ideal)",
        metric_value=round(float(row.value), 1) + 0.0,
        metric_args={
            **{"measure": row.measure, "group": row.group, "finding": row.finding},
            **{key: value for key, value in facts.items() if pd.notna(value)},
            **{"n": int(row.n), "replies": dates},
        },
    )


def _template() -> jinja2.Template:
    def as_text(value: object) -> object:
        if isinstance(value, Markup) or not isinstance(value, str):
            return value
        return _MARKUP.sub(r"\\\g<0>", " ".join(value.split()))

    return jinja2.Environment(
        loader=jinja2.PackageLoader("vbias.report"),
        undefined=jinja2.StrictUndefined,
        finalize=as_text,
        trim_blocks=True,
        lstrip_blocks=True,
    ).get_template("card.md", globals={"Choice": Choice})
