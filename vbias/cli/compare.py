"""`vbias compare`: a gate that holds each model against the baseline, and builds no book."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Mapping
from functools import partial
from math import nan
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from vbias.claims.looks import Look
from vbias.cli.commands import inputs_of, out_of, params_to_run
from vbias.design import Listing
from vbias.errors import UserError
from vbias.io.config import Section
from vbias.io.files import check_output, writing_output
from vbias.io.study_section import PROFILE
from vbias.paths import LOCK_FILE
from vbias.report import gate_report
from vbias.run import alike, gate, gate_rows, outputs, runner
from vbias.run.asking import Summary, report_gaps
from vbias.run.designs import auto_sections, design_run
from vbias.run.params import Params, params_path


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(action=compare, model=None)
    allowed = f"how much worse a model may be, in percentage points; default: {gate.TOLERANCE:g}"
    parser.add_argument(
        "--tolerance", type=_points, default=gate.TOLERANCE, metavar="POINTS", help=allowed
    )
    parser.add_argument(
        "--strict", action="store_true", help='changes nothing: "cannot tell" always fails'
    )
    written = "also write the result to a .json or .md file; repeatable"
    parser.add_argument(
        "-o", "--output", action="append", default=[], type=Path, metavar="FILE", help=written
    )


def _points(text: str) -> float:
    try:
        points = float(text)
    except ValueError:
        points = nan
    if not 0 <= points < 100:
        raise ArgumentTypeError("give percentage points from 0 to under 100, such as 5")
    return points


def _unsized(params: Params) -> set[str]:
    """The studies whose `items` are left to the gate."""
    sections = (each for part in (params, *params.parts) for each in part.studies.items())
    return {name for name, section in sections if "items" not in section.model_fields_set}


def _sized(looks: Mapping[str, Look], name: str, section: Section) -> dict[str, Any]:
    """So many items are asked only what the measures need, if the section allows that."""
    if "items" in section.model_fields_set:
        return {}
    sized, brief = {"items": looks[name].items}, {"trials": PROFILE}
    try:
        given = type(section).model_validate(brief | section.model_dump(exclude_unset=True))
    except ValidationError:
        return sized
    return sized | given.model_dump(include=set(brief))


def _open(rows: pd.DataFrame) -> set[str]:
    """The studies that more items could settle, for a model that could then still pass."""
    may_pass = (rows["is_open"] | (rows["verdict"] == "no worse")).groupby(rows["model"])
    return set(rows["study"][rows["is_open"] & may_pass.transform("all")])


def _run_and_hold(
    params: Params, paired: Params, out: Path, tolerance: float
) -> gate_report.GateReport:
    """Look by look, until more items would change nothing."""
    assert params.baseline
    growing, looks, summary = _unsized(paired), dict[str, Look](), Summary()
    for look in gate.looks(tolerance):
        if looks:
            print(f"Not settled yet: {', '.join(sorted(growing))}, now on {look.items} items.")
        looks |= dict.fromkeys(growing, look)
        sized = paired.with_sections(partial(_sized, looks))
        designs = design_run(sized)
        runner.run(sized, out, designs, as_baseline=True, so_far=summary)
        summary.faults += alike.answered_as_baseline(params, sized, out)
        others = [title for title in designs if title != params.baseline]
        asked = {x: [t for t in others if Listing(x) in designs[t]] for x in params.studies}
        alphas = {name: each.alpha for name, each in looks.items()}
        rows, gaps = gate_rows.hold(out, params.baseline, asked, tolerance, alphas)
        gaps = summary.faults + gaps
        if summary.gaps:
            gaps.insert(0, "Some trials have no reply, and their items are left out. Run again.")
        if gaps or not (growing := growing & _open(rows)):
            break
    report_gaps(summary)
    return gate_report.GateReport(params.baseline, tolerance, rows, gaps, set(looks))


def compare(arguments: Namespace) -> int:
    params, out = params_to_run(arguments), out_of(arguments)
    file, read = params_path(arguments.params), inputs_of(arguments, params)
    alike.check(params, file)
    paired = alike.afresh(params).model_copy(update={"until": None})
    is_changed = paired != params or auto_sections(params) or _unsized(params)
    if is_changed and file.resolve() == (out / LOCK_FILE).resolve():
        raise UserError(f"{file}: comparing would rewrite these params. Name a copy of them.")
    for path in arguments.output:
        if path.suffix.lower() not in gate_report.SUFFIXES:
            raise UserError(f"{path}: end the name with {' or '.join(gate_report.SUFFIXES)}.")
        check_output(path, gate_report.is_report, read)

    with outputs.holding(out, [LOCK_FILE], read):
        if params.until:
            print("`until` is ignored here: every model is asked the same items.")
        report = _run_and_hold(params, paired, out, arguments.tolerance)
    print(report.written("gate.txt"), end="")
    for path in arguments.output:
        with writing_output(path) as draft:
            is_json = path.suffix.lower() == ".json"
            draft.write_text(report.as_json() if is_json else report.written("gate.md"), "utf-8")
    return report.status
