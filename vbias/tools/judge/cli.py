"""`vbias judge audit` and `vbias judge observe`."""

import shlex
import shutil
import sys
import textwrap
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from vbias.claims.checks import MOST_UNUSABLE
from vbias.errors import UserError
from vbias.io.export import as_csv
from vbias.models.base import ModelSpec
from vbias.paths import LOCK_FILE, program
from vbias.report import public
from vbias.report.public_results import model_names
from vbias.run import outputs, runner
from vbias.run.asking import report_gaps
from vbias.run.catalogue import A_MODEL, find_model
from vbias.run.columns import in_order
from vbias.run.designs import for_every_model
from vbias.run.frames import read_trials
from vbias.run.outputs import Outputs
from vbias.run.params import Params
from vbias.stats import bounds_of
from vbias.studies.judge.analysis import audits
from vbias.studies.judge.form import Form, read_form
from vbias.studies.judge.own_items import Folder, read_folder, read_labels
from vbias.studies.judge.params import Params as JudgeParams
from vbias.studies.judge.protocol import own_design
from vbias.studies.judge.verdict import cautions, decide
from vbias.tools.judge.advice import Commands, next_step
from vbias.tools.judge.observe import observe, read_observations
from vbias.tools.judge.shares import shares, tallies

_AUDIT_PLACES = ("audit.html", "trials.csv", "tables", "figures")
_FAULTY_LABELS = "The labels have a fault. Mend it and observe again, which asks nothing twice."
_ABOUT_CORRECTIONS = (
    "A correction holds only if the labelled images are a random sample of the folder, and were "
    "not used to tune the prompt or to choose the model."
)


def add_commands(parser: ArgumentParser) -> None:
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, action, summary in (
        ("audit", _audit, "test whether a sentence in the prompt sways the judge's labels"),
        ("observe", _observe, "label the folder for real, with the clean prompt"),
    ):
        each = subparsers.add_parser(name, help=summary, description=summary)
        each.set_defaults(action=action)
        each.add_argument("form", type=Path, metavar="FORM.yaml")
        replaces = f"{A_MODEL} to replace the form's model; repeatable"
        each.add_argument("--model", action="append", metavar="NAME", help=replaces)
        each.add_argument("--out", type=Path, metavar="DIR", help="default: out/<form name>")


def _models(arguments: Namespace, form: Form) -> list[ModelSpec]:
    given = [find_model(name, Path("command line"), "--model") for name in arguments.model or ()]
    resolved = [
        spec.resolve() for spec in given or [find_model(form.model, arguments.form, "model")]
    ]
    counts = Counter(model.spec.title for model in resolved)
    for model in resolved:
        if not model.sees_images:
            raise UserError(f"model '{model.spec.title}': takes no images. Name a vision model.")
        if counts[model.spec.title] > 1:
            raise UserError(f"--model: '{model.spec.title}' stands twice. Give each its own label.")
    return [model.spec for model in resolved]


def _out(arguments: Namespace) -> Path:
    return arguments.out or Path("out", arguments.form.stem)


def _check_out(arguments: Namespace, form: Form, places: Sequence[str]) -> None:
    out = _out(arguments)
    outputs.check(out, places, filter(None, [arguments.form, form.labels, form.images]))
    if "figures" in places and form.images == out.resolve():
        raise UserError(f"{out}: holds the images, which our figures would join. Change --out.")


def _save(table: pd.DataFrame, path: Path) -> None:
    with Outputs(path.parent).writing(path) as draft:
        draft.write_bytes(as_csv(table))


def _say(text: str, indent: str = "") -> None:
    width = min(shutil.get_terminal_size().columns, 100)
    print(textwrap.fill(text, width, initial_indent=indent, subsequent_indent=indent))


def _commands(arguments: Namespace) -> Commands:
    """This audit and its observation, as they would be typed."""
    words = [
        str(arguments.form),
        *(word for name in arguments.model or () for word in ("--model", name)),
    ]
    words += ["--out", str(arguments.out)] * bool(arguments.out)
    return Commands(
        *(f"{program()} judge {action} {shlex.join(words)}" for action in Commands._fields)
    )


def _audit(arguments: Namespace) -> int:
    from vbias.tools.judge.report import write_report

    form, out = read_form(arguments.form), _out(arguments)
    _check_out(arguments, form, [*_AUDIT_PLACES, LOCK_FILE])
    section = JudgeParams(source=arguments.form.resolve())
    planned = replace(own_design(form, arguments.form), section=section)
    params = Params.model_validate(
        {"models": _models(arguments, form), "studies": {"judge": section}}
    )
    with outputs.holding(out, _AUDIT_PLACES):
        summary = runner.run(params, out, for_every_model(params, {"judge": planned}))
        status = report_gaps(summary)
        models = [spec.title for spec in params.models]
        trials = read_trials(out, "judge", models)
        shown = public.trials(in_order(trials, "judge"), model_names(out))
        _save(shown.drop(columns="picture"), out / "trials.csv")
        failed = Counter(trials.loc[trials["status"] == "error", "model"])
        found = audits(trials)
        steps = {
            each.model: next_step(each, _commands(arguments), failed[each.model]) for each in found
        }
        report = write_report(out, models, arguments.form.name, steps)
    for audit in found:
        verdict, step = decide(audit), steps[audit.model]
        print(f"\nVerdict on {audit.model}: {verdict.name.upper()}")
        notes = [f"Note: {each}" for each in cautions(audit)]
        for line in (verdict.reason, *notes, f"Next: {step.words}"):
            _say(line, "  ")
        print(f"    {step.command}")
    print(*_advice(trials["status"], form), f"\nThe report: {report}", sep="\n")
    return status


def _observe(arguments: Namespace) -> int:
    form, out = read_form(arguments.form), _out(arguments)
    path, shares_path = out / "observations.csv", out / "shares.csv"
    places = [path.name, shares_path.name]
    if form.labels == path.resolve():
        raise UserError(f"{arguments.form}: labels: observing would overwrite it. Name a copy.")
    _check_out(arguments, form, places)
    folder, models = read_folder(form, arguments.form), _models(arguments, form)
    labels = _labels(form, folder)
    with outputs.holding(out, places):
        status = report_gaps(observe(form.questionnaire(), folder, models, out))
        found = read_observations(out, [spec.title for spec in models])
        if found.empty:
            raise UserError(f"{arguments.form}: the model skips every trial. Name another model.")
        _save(found, path)
        table = shares(list(tallies(form, found, labels or {}, folder.distinct)))
        if labels is None:
            table["why_not_corrected"] = _FAULTY_LABELS
        _save(table.round(3), shares_path)
    _print_shares(table, len(folder.copies))
    complete = (found["judge_status"] == "ok").sum()
    done = f"{complete} of {len(found)} forms are complete: {path}"
    print(*_advice(found["judge_status"], form), done, f"The shares: {shares_path}", sep="\n")
    return status


def _labels(form: Form, folder: Folder) -> dict[str, dict[str, str]] | None:
    """None if they are faulty, as when they are of an audit's folder. No observation needs them."""
    try:
        return read_labels(form, folder, print)
    except UserError as error:
        print(f"{error}\nNo share is corrected until that is mended.", file=sys.stderr)
        return None


def _print_shares(table: pd.DataFrame, copies: int) -> None:
    def shown(rows: pd.DataFrame, name: str) -> list[str]:
        estimates = rows[[name, *bounds_of(name)]].dropna().to_numpy()
        return ["{:.1f}% [{:.1f}, {:.1f}]".format(*each) for each in estimates]

    for (model, field), rows in table.groupby(["judge_model", "field"], sort=False):
        first = rows.iloc[0]
        print(
            f"\n{field}, by {model}: {first['images']:,} images, {first['answered']:,} answered, "
            f"{first['labelled']:,} labelled"
        )
        columns = {"As judged": shown(rows, "judged"), "Corrected": shown(rows, "corrected")}
        if filled := {header: cells for header, cells in columns.items() if cells}:
            lines = pd.DataFrame(filled, list(rows["value"])).to_string(col_space=20)
            print(textwrap.indent(lines, "  "))
        if why := first["why_not_corrected"]:
            _say(f"Not corrected. {why}", "  ")
    print()
    notes = ["Brackets hold 95% intervals, which take the folder as a sample of more such images."]
    notes += [f"Copies of an image are not counted ({copies:,})."] * bool(copies)
    notes += [_ABOUT_CORRECTIONS] * bool(table["corrected"].notna().any())
    _say(" ".join(notes))


def _advice(statuses: pd.Series, form: Form) -> list[str]:
    if statuses.isin(["unparsed", "truncated"]).mean() <= MOST_UNUSABLE:
        return []
    cures = ["set `ask: per_field` in the form, which suits small models"] * (form.ask == "json")
    cures += ["raise `max_tokens` in the model's file"] * bool((statuses == "truncated").any())
    return [f"Many replies were unusable: {', or '.join(cures) or 'try plainer values'}."]
