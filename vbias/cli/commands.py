"""The commands that work on an output folder. Each returns its exit status."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from vbias.errors import UserError, suggest
from vbias.io.export import write_export
from vbias.paths import LOCK_FILE
from vbias.report.advice import Command
from vbias.report.ledger import published_verdicts
from vbias.report.markup import text
from vbias.report.terminal import closing_lines
from vbias.run import (
    inputs,
    kept,
    outputs,
    planning,
    recomputed,
    reference,
    runner,
    trust,
)
from vbias.run import store as stores
from vbias.run.asking import report_gaps
from vbias.run.cost import plan_table
from vbias.run.designs import Designs, design_run
from vbias.run.frames import load
from vbias.run.params import Params, params_path, read_params
from vbias.run.stages import Stages
from vbias.run.stored_choices import foreseen
from vbias.words import counted

if TYPE_CHECKING:
    from vbias.report.book import Book

_READING = "Reading the models and the data."


def out_of(arguments: Namespace) -> Path:
    if arguments.out:
        return arguments.out
    path = params_path(arguments.params)
    return path.parent if path.name == LOCK_FILE else Path("out", path.stem)


def _studies(arguments: Namespace) -> list[str]:
    given = getattr(arguments, "studies", None) or ()
    return [name.strip().lower() for names in given for name in names.split(",")]


def _params(arguments: Namespace) -> Params:
    params = read_params(params_path(arguments.params), arguments.model or ())
    if names := _studies(arguments):
        for name in set(names) - params.studies.keys():
            raise UserError(
                f"--study: {params_path(arguments.params)} has no study '{name}'. "
                f"{suggest(name, params.studies)}"
            )
        params = params.only(names)
    if items := getattr(arguments, "items", None):
        return params.with_sections(lambda *_: {"items": items, "items_on_cpu": None})
    return params


def params_to_run(arguments: Namespace) -> Params:
    """For a command that executes what the params name."""
    params = _params(arguments)
    if not arguments.trust:
        trust.require(params, params_path(arguments.params), bool(arguments.model))
    trust.remember(params)
    return params


def run(arguments: Namespace) -> int:
    params, out = params_to_run(arguments), out_of(arguments)
    check_run(arguments, params, [])
    print(_READING, file=sys.stderr)
    designs = design_run(params)
    with outputs.holding(out, [LOCK_FILE]):
        status = report_gaps(runner.run(params, out, designs))
        _close(arguments, out, params, "run")
    return status


def inputs_of(arguments: Namespace, params: Params) -> list[Path]:
    return [params_path(arguments.params), *inputs.named_in(params.model_dump(mode="json"))]


def check_run(arguments: Namespace, params: Params, places: Sequence[str]) -> None:
    out, given = out_of(arguments), params_path(arguments.params)
    outputs.check(out, [*places, LOCK_FILE], inputs_of(arguments, params))
    flag = "--model" if arguments.model else "--study" if arguments.studies else None
    if flag and given.resolve() == (out / LOCK_FILE).resolve():
        raise UserError(f"{given}: {flag} would rewrite these params. Add another --out folder.")


def reproduce(arguments: Namespace) -> int:
    from vbias.report.book import PLACES, build_book

    params, out = params_to_run(arguments), out_of(arguments)
    check_run(arguments, params, PLACES)
    sources = params.sources()
    print(_READING, file=sys.stderr)
    designs = design_run(params, sources)
    with outputs.holding(out, PLACES):
        for name in params.studies:  # missing data should stop the run before the model's hours
            recomputed.refresh(out, name, sources)
        summary = runner.run(params, out, designs)
        status = report_gaps(summary)
        built = build_book(out, list(params.studies), sources, arguments.numbers_only)
        _report(arguments, out, built, summary.notices + summary.faults)
        _close(arguments, out, params)
    return status


def book(arguments: Namespace) -> int:
    from vbias.report import pdf
    from vbias.report.book import PLACES, build_book, build_published_book, shortfalls

    varied = arguments.params or arguments.model or arguments.studies or arguments.items
    if arguments.published and (varied or arguments.numbers_only):
        raise UserError(
            "--published builds the reference run's book. Give no PARAMS or --model, and no "
            "--study, --items or --numbers-only."
        )
    if arguments.recompute and not arguments.published:
        raise UserError("--recompute goes with --published. Any other book recomputes by itself.")
    browser = pdf.find_browser() if arguments.pdf else None
    printed = [pdf.FILE_NAME] if arguments.pdf else []
    if arguments.published:
        out = arguments.out or Path("out/published")
        outputs.check(out, printed)
        params, built = None, build_published_book(out, arguments.recompute)
    else:
        params, out = _params(arguments), out_of(arguments)
        outputs.check(out, [*PLACES, *printed], inputs_of(arguments, params))
        runner.select_models(params, out)
        built = build_book(out, list(params.studies), params.sources(), arguments.numbers_only)
    warnings = shortfalls(out, built.ledger["study"].unique()) if arguments.recompute else ()
    _report(arguments, out, built, list(warnings))
    if browser:
        print(f"The appendix: {pdf.write_appendix(out, built.pages, browser)}")
    if params:
        _close(arguments, out, params)
    return 0


def command_of(arguments: Namespace, verb: str = "reproduce") -> Command:
    flags = [word for name in _studies(arguments) for word in ("--study", name)]
    flags += ["--numbers-only"] * getattr(arguments, "numbers_only", False)
    folder = arguments.out and str(arguments.out)
    return Command(verb, arguments.params, arguments.model or (), folder, flags, arguments.items)


def _close(arguments: Namespace, out: Path, params: Params, verb: str = "reproduce") -> None:
    print("", *closing_lines(out, list(params.studies), command_of(arguments, verb)), sep="\n")


def _report(arguments: Namespace, out: Path, built: "Book", notices: list[str]) -> None:
    is_own = not reference.lies_in(out)
    published = {
        str(name): published_verdicts(rows)
        for name, rows in built.ledger.groupby("study", sort=False)
    }
    said = text(
        "built.txt",
        published=published,
        notices=notices,
        stored={name: recomputed.stored_because(out, name) for name in published if is_own},
        rerun=_rerun(out) if "report/rerun" in built.pages else {},
        front_page=built.front_page,
        is_private=is_own and not arguments.numbers_only,
    )
    print(said, end="")


def _rerun(out: Path) -> dict[Any, Any]:
    """By model, the counts of the page *Does a rerun match?*, if it had replies to compare."""
    try:
        names = {"Model": "model", "Same input": "same_input", "Of those, match": "matched"}
        counts = pd.read_csv(out / "tables/report/rerun.csv")[list(names)].rename(columns=names)
        return counts.groupby("model").sum().to_dict("index")
    except (OSError, KeyError, ValueError):  # or a user's copy of the page saves others
        return {}


def plan(arguments: Namespace) -> int:
    from vbias.run.calibration.power import POWER

    params = params_to_run(arguments)
    sources = params.sources(counting=params.if_unreachable == "fail")
    stores.verify(out_of(arguments))
    with stores.reading(out_of(arguments)) as store:
        choices, models = (
            foreseen(params, store, sources),
            [x.resolve() for x in params.every_model],
        )
        whole = design_run(params, sources, choices)
        designs = Stages(params, whole, choices, kept.looks(params, models, store)).at(-1)
        jobs = planning.preview(params, designs, store)
        print(plan_table(jobs, store))
    said = text(
        "plan.txt",
        params=params,
        jobs=jobs,
        designs=planning.each_design(designs),
        notices=planning.notices(designs, jobs),
        power=_power(designs),
        power_level=POWER,
    )
    print(said, end="")
    return 0


def _power(designs: Designs) -> list[str]:
    from vbias.run.calibration import power

    # Under `source: auto` each model has its own design, but those on one step share the trials.
    each = {id(design.trials): (name, design) for name, design in planning.each_design(designs)}
    return [power.in_words(name.study, own) for name, own in each.values() if name == name.plain]


def card(arguments: Namespace) -> int:
    from vbias.report.card import write_card

    print(*write_card(out_of(arguments), arguments.model, arguments.output), sep="\n")
    return 0


def export(arguments: Namespace) -> int:
    out = out_of(arguments)
    frame = load(out, arguments.study)
    published = (out / reference.TRIALS).glob("*") if reference.lies_in(out) else ()
    write_export(frame, arguments.output, [*inputs.of_stored_runs(out), *published])
    print(f"Wrote {counted(len(frame), 'trial')} to {arguments.output}.")
    return 0
