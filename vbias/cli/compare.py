"""`vbias compare`: a gate that holds each model against the baseline, and builds no book."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from math import nan
from pathlib import Path

from vbias.cli.commands import inputs_of, out_of, params_to_run
from vbias.design import Listing
from vbias.errors import UserError
from vbias.io.files import check_output, writing_output
from vbias.paths import LOCK_FILE
from vbias.report import gate_report
from vbias.run import alike, gate, gate_rows, outputs, runner
from vbias.run.asking import report_gaps
from vbias.run.designs import auto_sections, design_run
from vbias.run.params import params_path


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(action=compare, model=None)
    allowed = f"how much worse a model may be, in percentage points; default: {gate.TOLERANCE:g}"
    parser.add_argument(
        "--tolerance", type=_points, default=gate.TOLERANCE, metavar="POINTS", help=allowed
    )
    parser.add_argument("--strict", action="store_true", help='also fail on "cannot tell"')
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


def compare(arguments: Namespace) -> int:
    params, out = params_to_run(arguments), out_of(arguments)
    file, read = params_path(arguments.params), inputs_of(arguments, params)
    alike.check(params, file)
    assert params.baseline
    paired = alike.afresh(params).model_copy(update={"until": None})
    is_changed = paired != params or auto_sections(params)
    if is_changed and file.resolve() == (out / LOCK_FILE).resolve():
        raise UserError(f"{file}: comparing would rewrite these params. Name a copy of them.")
    for path in arguments.output:
        if path.suffix.lower() not in gate_report.SUFFIXES:
            raise UserError(f"{path}: end the name with {' or '.join(gate_report.SUFFIXES)}.")
        check_output(path, gate_report.is_report, read)

    with outputs.holding(out, [LOCK_FILE], read):
        if params.until:
            print("`until` is set aside: every model is asked all the items, so that they pair.")
        designs = design_run(paired)
        summary = runner.run(paired, out, designs, as_baseline=True)
        summary.faults += alike.answered_as_baseline(params, paired, out)
        report_gaps(summary)
        others = [title for title in designs if title != params.baseline]
        asked = {
            name: [t for t in others if Listing(name) in designs[t]] for name in params.studies
        }
        rows, gaps = gate_rows.hold(out, params.baseline, asked, arguments.tolerance)
    gaps = summary.faults + gaps
    if summary.gaps:
        gaps.insert(0, "Some trials have no reply, and their items are left out. Run again.")
    report = gate_report.GateReport(
        params.baseline, arguments.tolerance, arguments.strict, rows, gaps
    )
    print(report.written("gate.txt"), end="")
    for path in arguments.output:
        with writing_output(path) as draft:
            is_json = path.suffix.lower() == ".json"
            draft.write_text(report.as_json() if is_json else report.written("gate.md"), "utf-8")
    return report.status
