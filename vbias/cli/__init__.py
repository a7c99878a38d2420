"""The `vbias` command."""

import argparse
import importlib
import io
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from vbias import __version__, studies
from vbias.cli import commands, preparing
from vbias.errors import UserError
from vbias.memory import collect_rarely
from vbias.paths import as_typed
from vbias.run.catalogue import A_MODEL

_COMMANDS = {
    "reproduce": "run the studies and build the book",
    "run": "run the studies and print each model's profile, with no book",
    "book": "build the book from stored results, asking no model",
    "plan": "show what a run would ask and cost, and what is stored already",
    "requests": "write what is still to ask as a batch, for OpenAI's Batch API or vllm run-batch",
    "import": "store the replies of such a batch",
    "export": "write a study's trials to a CSV, JSON Lines or Parquet file",
    "fetch": "download data and models ahead, into VBIAS_MIRROR if that is set",
    "compare": "test that no model is worse than the baseline; exit with 3 if that is not shown",
    "card": "write one model's results as a section of its model card",
    "draw": "draw the image of one stored trial, as the model was sent it",
    "merge": "join output folders into a new one, with one book",
    "check": "try a model with a few questions, and list what it can run",
    "init": "copy the params, notebooks and examples for editing, overwriting nothing",
}
#: A study has commands of its own if `tools` has a package of its name, whose docstring says what.
_STUDY_TOOLS = {
    name: importlib.import_module(f"vbias.tools.{name}").__doc__
    for name in studies.NAMES
    if find_spec(f"vbias.tools.{name}")
}
#: The commands that execute what their params name.
_EXECUTING = ("reproduce", "run", "plan", "requests", "import", "fetch", "compare")
#: Those whose flags vary their params.
_VARYING = ("reproduce", "run", "book", "plan", "requests", "import", "fetch")
_MOST_ITEMS = 100_000
_READING = ("book", "export", "card", "draw")


def _parser(command: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "vbias",
        description="Reproducible studies of what vision-language models are nudged towards.",
    )
    parser.add_argument("--version", action="version", version=f"vbias {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in (_COMMANDS | _STUDY_TOOLS).items():
        each = subparsers.add_parser(name, help=summary, description=summary)
        if name == command:  # some are slow to import
            _add_arguments(each, name)
    return parser


def _add_arguments(parser: argparse.ArgumentParser, name: str) -> None:
    add = parser.add_argument
    if name in (*_EXECUTING, *_READING):
        add("params", nargs="?", metavar="PARAMS", help="default: params/default.yaml")
        if name != "fetch":
            folder = "the output folder; default: out/<params name>"
            add("--out", type=Path, metavar="DIR", help=folder)
    if name in _EXECUTING:
        trust = "let a lock file execute the code, and use the keys, that it names"
        add("--trust", action="store_true", help=trust)
    if name in _VARYING:
        replaces = f"use this model in place of the params' models ({A_MODEL}); repeatable"
        add("--model", action="append", metavar="NAME", help=replaces)
        only = "run only this study; repeatable"
        add("--study", action="append", dest="studies", metavar="NAME", help=only)
        size = "how many items each study gets, with no pause on a CPU"
        add("--items", type=_count, metavar="N", help=size)
    if name in ("reproduce", "book"):
        shareable = "build a book to share, with no question, image or reply"
        add("--numbers-only", action="store_true", help=shareable)
    if name in ("export", "card"):
        add("-o", "--output", required=True, type=Path, metavar="FILE", help="the file to write")
    match name:
        case "book":
            published = "build the published book into out/published, with no download"
            add("--published", action="store_true", help=published)
            fresh = "with --published: download the authors' data, and recompute their numbers"
            add("--recompute", action="store_true", help=fresh)
            add("--pdf", action="store_true", help="also write it as a PDF, with Chromium")
        case "export":
            known = f"{', '.join(studies.NAMES)}, or one of your own"
            add("--study", required=True, type=str.lower, metavar="NAME", help=known)
        case "card":
            only = "default: the run's only model beside its baseline"
            add("--model", metavar="LABEL", help=only)
        case "check":
            add("model", metavar="MODEL", help=A_MODEL)
        case "init":
            add("folder", nargs="?", type=Path, default=Path(), metavar="DIR")
    if name in ("compare", "draw", "merge"):
        importlib.import_module(f"vbias.cli.{name}").add_arguments(parser)
    elif name in ("requests", "import"):
        importlib.import_module("vbias.cli.batches").add_arguments(parser, name)
    elif name in _STUDY_TOOLS:
        importlib.import_module(f"vbias.tools.{name}.cli").add_commands(parser)
    else:
        module = preparing if name in ("fetch", "check", "init") else commands
        parser.set_defaults(action=getattr(module, name))


def _count(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= _MOST_ITEMS):
        raise argparse.ArgumentTypeError(f"give a whole number from 1 to {_MOST_ITEMS:,}")
    return int(text)


def main(argv: Sequence[str] | None = None) -> int:
    """Exit with 1 if a run left gaps, 2 on bad input, 3 for a worse model, 130 if interrupted."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a label's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    arguments = _parser(words[0] if words else None).parse_args(words)
    collect_rarely()
    try:
        return int(arguments.action(arguments))
    except (UserError, OSError) as error:
        print(f"vbias: {as_typed(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nInterrupted. What was answered is stored; run again to resume.", file=sys.stderr)
        return 130
