"""`vbias merge`."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from vbias.errors import UserError
from vbias.io.sources import Sources
from vbias.paths import LOCK_FILE, program
from vbias.report.advice import Command
from vbias.report.terminal import closing_lines
from vbias.run import merging
from vbias.run.results import latest_run
from vbias.trial import TOLERANCE


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(action=merge)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="a run's --out")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="a new folder")
    parser.add_argument(
        "--prefer-first",
        action="store_true",
        help="where replies or trials conflict, keep those of the folder that is named first",
    )
    parser.add_argument(
        "--relabel",
        nargs=3,
        action="append",
        metavar=("FOLDER", "OLD", "NEW"),
        help="give one folder's model another label in the merge; repeatable",
    )
    parser.add_argument("--no-book", action="store_true", help="write only the store and params")


def merge(arguments: Namespace) -> int:
    from vbias.report.book import PLACES, build_book

    out = arguments.out
    relabel = [(Path(folder), old, new) for folder, old, new in arguments.relabel or ()]
    places = () if arguments.no_book else PLACES
    said = merging.merge(arguments.folders, out, TOLERANCE, arguments.prefer_first, relabel, places)
    print(*said, f"Merged into {out}.", sep="\n", flush=True)
    names = list(latest_run(out)["params"].get("studies", ()))
    if arguments.no_book or not names:
        return 0
    command = f"{program()} book {shlex.quote(str(out / LOCK_FILE))}"
    try:
        built = build_book(out, names, Sources(allow_starter=True))
    except UserError as error:
        raise UserError(f"{error}\nThe merge is complete. For its book, run: {command}") from error
    print("", *closing_lines(out, names, Command(params=str(out / LOCK_FILE))), sep="\n")
    print(f"\nThe book: {built.front_page}")
    print(
        "It holds the runs' questions, images and replies. For one to share, run: "
        f"{command} --numbers-only"
    )
    return 0
