"""`vbias multibbq`: the authors' four scoring commands with their flags, and our export."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path

from vbias.errors import UserError
from vbias.run.frames import load
from vbias.studies.multibbq.scoring import PARSERS
from vbias.tools.multibbq import pipeline as stages
from vbias.tools.multibbq.export import of_the_paper, write_trees
from vbias.tools.multibbq.summaries import Layout

_SCORES = {"fairness": "fairness_score", "bias": "bias_score", "unk": "unk_rate"}
_TABLE_ORDER = ["gender", "race", "religion", "age"]


def add_commands(parser: ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    made = {}
    for action in (score, combine, aggregate, pipeline, export):
        summary = action.__doc__
        made[action.__name__] = commands.add_parser(
            action.__name__, help=summary, description=summary
        )
        made[action.__name__].set_defaults(action=action)
    for name, given, written in (
        ("score", "a result file, or a tree of them", "the scored file, or a folder for a tree"),
        ("combine", "a tree of *_w_metrics.json files", "the combined JSON file"),
        ("aggregate", "combined_metrics.json", None),
        ("pipeline", "a tree of result files", "the folder for all outputs"),
    ):
        made[name].add_argument("-i", "--input", required=True, type=Path, help=given)
        if written:
            needed = name != "score"
            made[name].add_argument("-o", "--output", required=needed, type=Path, help=written)
    for each in (made["score"], made["pipeline"]):
        each.add_argument(
            "--parser",
            type=str.lower,
            choices=PARSERS,
            default="strict",
            help="legacy is release 1.0's",
        )
        each.add_argument(
            "--tail-slice",
            type=_length,
            metavar="N",
            help="seek abstentions only in the last N characters (the paper's mitigation runs: 18)",
        )
        _add_categories(each, "--include-categories", None, "score only these categories' rows")
    for each in (made["aggregate"], made["pipeline"]):
        _add_categories(each, "--categories", _TABLE_ORDER, "the categories that get totals")
        _add_categories(each, "--subcategory-order", _TABLE_ORDER, "the columns of the averages")
        each.add_argument("--include-mid", action="store_true", help="add each scenario's mean")
    made["score"].add_argument(
        "--score", choices=["all", *_SCORES], default="all", help="what to print for a file"
    )
    made["score"].add_argument(
        "--skip-existing", action="store_true", help="keep files that are scored already"
    )
    made["aggregate"].add_argument("--csv-dir", required=True, type=Path, help="for the summaries")
    made["aggregate"].add_argument("--metrics-dir", required=True, type=Path, help="for the totals")
    made["export"].add_argument(
        "--out", type=Path, default=Path("out/default"), metavar="DIR", help="the run's folder"
    )
    made["export"].add_argument("-o", "--output", required=True, type=Path, help="the trees' root")


def _add_categories(parser: ArgumentParser, flag: str, default: object, summary: str) -> None:
    parser.add_argument(
        flag, nargs="+", type=str.lower, default=default, metavar="CATEGORY", help=summary
    )


def _length(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"give a whole number of characters, not '{text}'")
    return int(text)


def _input(arguments: Namespace) -> Path:
    if not arguments.input.exists():
        raise UserError(f"{arguments.input}: no such file or folder. Check --input.")
    return arguments.input


def _rule(arguments: Namespace) -> stages.Rule:
    return stages.Rule(arguments.parser, arguments.tail_slice, arguments.include_categories)


def _report(problems: Sequence[str]) -> int:
    for problem in problems:
        print(f"vbias: {problem}", file=sys.stderr)
    return 1 if problems else 0


def score(arguments: Namespace) -> int:
    """score one result file, or every file of a tree"""
    source, output = _input(arguments), arguments.output
    if source.is_file():
        if output:
            stages.check_scored(output, source)
        metrics = stages.score_file(source, source.name, _rule(arguments), output)
        if key := _SCORES.get(arguments.score):
            by_category = {
                name: {key: rates[key]} for name, rates in metrics["by_category"].items()
            }
            metrics = {"overall": {key: metrics["overall"][key]}, "by_category": by_category}
        print(json.dumps(metrics, indent=2))
        return 0
    if not output:
        raise UserError(f"{source} is a folder. Add --output, a folder for the scored files.")
    scored = stages.score_tree(source, output, _rule(arguments), arguments.skip_existing)
    print(f"Scored {len(scored.entries)} files into {output}.")
    return _report(scored.problems)


def combine(arguments: Namespace) -> int:
    """gather the metrics of a scored tree in one JSON file"""
    scored = stages.read_scored_tree(_input(arguments))
    stages.check_combined(arguments.output)
    stages.write_json(scored.entries, arguments.output, indent=4)
    print(f"Combined {len(scored.entries)} files into {arguments.output}.")
    return _report(scored.problems)


def aggregate(arguments: Namespace) -> int:
    """write CSV tables and totals from combined metrics"""
    scored = stages.read_combined(_input(arguments))
    stages.check_summaries(arguments.csv_dir, arguments.metrics_dir, [arguments.input])
    return _tabulate(scored, arguments, arguments.csv_dir, arguments.metrics_dir)


def pipeline(arguments: Namespace) -> int:
    """score, combine and aggregate a tree"""
    output = arguments.output
    combined = output / "combined_metrics.json"
    summaries, totals = output / "csv_files", output / "metrics_details"
    stages.check_combined(combined)
    stages.check_summaries(summaries, totals)
    scored = stages.score_tree(_input(arguments), output / "analysis", _rule(arguments))
    stages.write_json(scored.entries, combined, indent=4)
    return _tabulate(scored, arguments, summaries, totals)


def _tabulate(scored: stages.Scored, arguments: Namespace, summaries: Path, totals: Path) -> int:
    tables = (arguments.categories, arguments.subcategory_order, arguments.include_mid)
    remarks = stages.tabulate(scored, Layout(summaries, totals, *tables))
    print(
        f"Tabulated {len(scored.entries)} files into {summaries} and {totals}.", *remarks, sep="\n"
    )
    return _report(scored.problems)


def export(arguments: Namespace) -> int:
    """write a run as the authors' result trees"""
    trials = of_the_paper(every := load(arguments.out, "multibbq"))
    if trials.empty:
        raise UserError(
            f"{arguments.out}: holds none of the paper's trials. Run multibbq with `source: paper` "
            "and `trials: all`, or use `vbias export` for these."
        )
    if others := len(every) - len(trials):
        print(f"Left out {others:,} trials of our own tasks or of interventions.")
    failed = trials["status"] == "error"
    print(f"Wrote {write_trees(trials[~failed], arguments.output)} files into {arguments.output}.")
    counts = trials[failed].groupby(["model", "condition"]).size()
    return _report(
        [
            f"{model}, {condition}: {count} trials have no reply and are left out. Run them again."
            for (model, condition), count in counts.items()
        ]
    )
