"""`vbias draw`: one stored trial's image, as a PNG file."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from shlex import quote
from typing import Any

import pandas as pd
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from vbias import studies
from vbias.cli.commands import out_of
from vbias.design import EXAMPLES
from vbias.errors import UserError, suggest
from vbias.images import pixel_digest
from vbias.io.files import check_output, head, writing_output
from vbias.io.sources import Sources
from vbias.run import inputs, reference
from vbias.run.frames import require_run, stored_designs
from vbias.run.redrawing import KEY_DIGITS, NoImage, Redrawer
from vbias.run.results import Results
from vbias.run.stored_studies import names_in

_SELECTORS = ("item", "condition", "model", "part")
_FEWEST_DIGITS, _MOST_LISTED = 8, 10
#: The PNG's text field that holds the hash of its pixels, by which we know our own file.
_MARK = "vbias-pixels"


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(action=draw)
    parser.add_argument("--published", action="store_true", help="a trial of the reference run")
    parser.add_argument("--key", help="the start of its key, as in the viewer or an export")
    parser.add_argument("--study", type=str.lower, metavar="NAME", help="needed without --key")
    parser.add_argument("--item", help="needed without --key")
    parser.add_argument("--condition", help="as in an export")
    parser.add_argument("--model", metavar="LABEL", help="default: any")
    parser.add_argument("--part", help="main, screening or an easier task; default: any")
    own = "the Python file of your own study, which this executes"
    parser.add_argument("--module", type=Path, metavar="FILE", help=own)
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="default: trial-<key>.png"
    )


def draw(arguments: Namespace) -> int:
    if arguments.published and (arguments.params or arguments.out):
        raise UserError("--published draws from the reference run. Give no PARAMS or --out.")
    if arguments.output and arguments.output.suffix.lower() != ".png":
        raise UserError(f"{arguments.output}: end the name with .png, which keeps every pixel.")
    out = reference.FOLDER if arguments.published else out_of(arguments)
    require_run(out)
    results, trial = _find(out, arguments)
    key = trial.key[:KEY_DIGITS]
    named = f"{trial.study}, item {trial.item!r} in {trial.condition!r}"
    path = arguments.output or Path(f"trial-{key}.png")
    check_output(path, _is_drawing, inputs.of_stored_runs(out))
    module = _module(results, trial.model, arguments.module)
    try:
        image = Redrawer(results, Sources(allow_starter=True), module).draw(trial)
    except NoImage as error:
        raise UserError(f"{named}: {error}, so there is nothing to draw.") from error
    except UserError as error:
        raise UserError(f"{named}: cannot be drawn, because {error}.") from error
    (marks := PngInfo()).add_text(_MARK, pixel_digest(image))
    with writing_output(path) as draft:
        image.save(draft, "PNG", pnginfo=marks)
    print(f"Wrote {path}: {named}, {image.width} × {image.height} px.")
    print(
        "The trial has no reply, so there are no sent pixels to check these against."
        if trial.status == "error"
        else "These are the very pixels that the model was sent."
    )
    return 0


def _is_drawing(path: Path) -> bool:
    if _MARK.encode() not in head(path):
        return False
    with Image.open(path, formats=["PNG"]) as image:
        return image.info[_MARK] == pixel_digest(image)


def _module(results: Results, model: str, given: Path | None) -> Path | None:
    name = results.study.name
    if name in studies.NAMES:
        if given:
            raise UserError(f"--module: {name} is a built-in study, which has none. Leave it out.")
        return None
    if not given:
        was = quote(results.designs[model]["params"]["module"])
        raise UserError(
            f"--module: drawing a trial of {name} runs that study's code. If you trust it, add: "
            f"--module {was}"
        )
    if not (given.is_file() and given.suffix == ".py"):
        raise UserError(f"--module: {given} is no Python file. Name the one that defines {name}.")
    return given.resolve()


def _stored(out: Path, names: list[str]) -> Iterator[tuple[Results, pd.DataFrame]]:
    """Each study's trials, of every model that was run into the folder."""
    for name in names:
        results = Results(out, name, list(stored_designs(out, name)))
        parts = results.parts | {EXAMPLES: results.starter_examples} if results.models else {}
        if filled := [
            rows.assign(part=part, study=name) for part, rows in parts.items() if len(rows)
        ]:
            yield results, pd.concat(filled, ignore_index=True)


def _find(out: Path, arguments: Namespace) -> tuple[Results, Any]:
    key = (arguments.key or "").strip().lower()
    if arguments.key is None and not (arguments.study and arguments.item):
        raise UserError("name a trial: give --key from the book's viewer, or --study and --item.")
    if arguments.key is not None and not re.fullmatch(f"[0-9a-f]{{{_FEWEST_DIGITS},}}", key):
        raise UserError(
            f"--key: {arguments.key[:60]!r} is no key. Copy {_FEWEST_DIGITS} or more of its digits "
            "from the book's viewer, or from an export's column `key`."
        )
    names = [arguments.study] if arguments.study else names_in(out)
    for results, trials in _stored(out, names):
        if len(rows := trials[trials["key"].str.startswith(key)]):
            return results, _only(out, rows, arguments)
    wanted = f"no trial whose key starts with {key}" if key else f"no trials of {arguments.study}"
    raise UserError(f"{out}: holds {wanted}. Check --out, or build the book again.")


def _only(out: Path, rows: pd.DataFrame, arguments: Namespace) -> Any:
    """Trials that had the same pixels count as one."""
    for name in _SELECTORS:
        if (wanted := getattr(arguments, name)) is None:
            continue
        known = rows[name].unique()
        if wanted not in known:
            advice = suggest(wanted, known)
            if len(known) > _MOST_LISTED and not advice.endswith("?"):
                advice = f"There are {len(known)}, such as {', '.join(known[:3])}."
            raise UserError(f"--{name}: {out} has no such trial with {wanted[:60]!r}. {advice}")
        rows = rows[rows[name] == wanted]
    # A failed call has no pixels, but the same condition of another model or arm may.
    rows = rows.sort_values("status", key=lambda status: status == "error", kind="stable")
    is_spare = (rows["status"] == "error") & rows.duplicated(["item", "condition"])
    rows = rows[~is_spare]
    distinct = rows[~rows["pixels"].mask(rows["status"] == "error", rows["key"]).duplicated()]
    if len(distinct) > 1:
        lines = [
            f"  --key {row.key[:KEY_DIGITS]}  {row.condition!r} ({row.part}, {row.model!r})"
            for row in distinct.head(_MOST_LISTED).itertuples()
        ]
        if len(distinct) > _MOST_LISTED:
            lines.append(f"  and {len(distinct) - _MOST_LISTED} more")
        heading = f"{len(distinct)} trials with different images fit. Add --condition, or one of:"
        raise UserError("\n".join([heading, *lines]))
    return next(distinct.itertuples())
