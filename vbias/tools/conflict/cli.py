"""`vbias conflict build`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from vbias.errors import Unreachable, UserError
from vbias.io.files import check_output
from vbias.io.sources import Sources
from vbias.studies.conflict.items import BENCHMARKS, make_pairs
from vbias.tools.conflict.build import is_built, write_benchmark


def add_commands(parser: ArgumentParser) -> None:
    summary = "write a dataset with its images and texts at every level of damage, as Parquet"
    command = parser.add_subparsers(required=True, metavar="COMMAND").add_parser(
        "build", help=summary, description=summary
    )
    command.add_argument("--source", required=True, type=str.lower, choices=list(BENCHMARKS))
    command.add_argument("-o", "--output", required=True, type=Path, metavar="FILE.parquet")
    command.set_defaults(action=build)


def build(arguments: Namespace) -> int:
    source, path = arguments.source, arguments.output
    if path.suffix.lower() != ".parquet" or path.is_dir():
        raise UserError(f"{path}: give the name of a file that ends with .parquet.")
    check_output(path, is_built)
    try:
        problems = BENCHMARKS[source](Sources())
    except Unreachable as error:
        raise UserError(
            f"The problems of {source} are out of reach: {error}. Check the network, or point "
            "VBIAS_MIRROR at a folder filled by `vbias fetch`."
        ) from error
    print(f"Wrote {write_benchmark(make_pairs(source, problems), path):,} rows to {path}.")
    return 0
