"""What forbids analysing two folders' trials together."""

import json
from collections.abc import Iterator, Sequence
from pathlib import PureWindowsPath
from shlex import quote
from typing import Any, NamedTuple

from vbias import studies
from vbias.design import RESULT, SCREENING, STARTER, Listing
from vbias.run.asks import asks_in, differing, is_path, paths_in
from vbias.run.database import Row
from vbias.run.merging.shares import Cell, Share


class Clash(NamedTuple):
    #: A clause.
    why: str
    cure: str
    #: Whether `--prefer-first` may not settle it.
    is_final: bool = False


def clashes(first: Share, second: Share) -> Iterator[Clash]:
    relabel = (
        f"Keep them apart with --relabel {quote(str(second.folders[0]))} {quote(second.model)} NEW"
    )
    is_one_label = first.model == second.model
    if is_one_label and first.folders != second.folders and (how := _other_model(first, second)):
        yield Clash(f"they are two models ({'; '.join(how)})", relabel, is_final=True)
    # Such replies have the same keys, so not even two labels would keep them apart.
    for identity, ours in first.served.items():
        if ours and (theirs := second.served.get(identity)) and ours != theirs:
            why = f"under the same settings, the server answered as '{ours}' and as '{theirs}'"
            cure = "Give one a `revision` of its own and run it again, or leave its folder out"
            yield Clash(why, cure, is_final=True)
    if first.study == second.study:
        for why in _of_any_models(first, second):
            yield Clash(why, "Run it again there with the same questions and settings")
        for why in _of_one_model(first, second) if is_one_label else ():
            yield Clash(why, relabel)


def _other_model(first: Share, second: Share) -> list[str]:
    ours, theirs = (dict(each.main.record["description"]) for each in (first, second))
    specs = first.main.record["spec"], second.main.record["spec"]
    for key in differing(*specs):
        is_stated = key == "proprietary" and None not in (specs[0][key], specs[1][key])
        if is_stated or key in ("temperature", "max_tokens"):
            ours[key], theirs[key] = specs[0][key], specs[1][key]
    values = ((key, ours.get(key), theirs.get(key)) for key in ours | theirs)
    return [f"{key}: {one} against {other}" for key, one, other in values if one != other]


def _of_any_models(first: Share, second: Share) -> Iterator[str]:
    """Why the two cannot stand on one page."""
    pixels = first.pixels | second.pixels
    declared = (each.main.record.get("declared", {}) for each in (first, second))
    if keys := [key for key in differing(*declared) if key not in ("module", "examples")]:
        yield f"their modules declare it differently ({', '.join(keys)})"
    if any((STARTER in ours) != (STARTER in theirs) for ours, theirs in _sources(first, second)):
        yield "one ran on built-in items, which are never pooled with others"
    # Items are paired and pooled by their ids, so an id must mean one question.
    shown_alike = set()
    for listing, cell, *both in _shared(first, second):
        if listing.purpose != RESULT:
            continue
        words = [{(row.system, row.prompt) for row in rows} for rows in both]
        shown = [{pixels[row.key] for row in rows if row.key in pixels} for rows in both]
        if words[0] != words[1]:
            yield _asked_differently(listing, cell, "words")
        elif all(shown) and shown[0] != shown[1]:
            yield _asked_differently(listing, cell, "pixels")
        elif all(shown):
            shown_alike.add(cell[:2])
    # The ids of a benchmark settle its questions. Those of a user's file do not.
    asks = asks_in(first.main.record) + asks_in(second.main.record)
    if any(paths_in([ask.section.get("source") for ask in asks])):
        ours, theirs = (
            {(row.task, row.item) for row in each.main.rows if row.key in pixels}
            for each in (first, second)
        )
        for _, item in sorted(ours & theirs - shown_alike):
            yield (
                f"both have an item {item} from a file, but in no common condition that would "
                "show it to be one question"
            )


def _of_one_model(first: Share, second: Share) -> Iterator[str]:
    """Why the two have no union."""
    if first.main.step and second.main.step and first.main.step != second.main.step:
        yield f"`source: auto` chose different tasks, '{second.main.step}' and '{first.main.step}'"
    sources = _sources(first, second)
    is_single = first.study in studies.NAMES and studies.get(first.study).params.has_one_source
    if is_single and any(ours != theirs for ours, theirs in sources):
        yield "they have different sources, and this study takes one at a time"
    for listing, cell, ours, theirs in _shared(first, second):
        if sorted(row.key for row in ours) != sorted(row.key for row in theirs):
            yield _asked_differently(listing, cell, "pixels or decoding")
        elif facts := _differing_facts(ours, theirs):
            yield _asked_differently(listing, cell, ", ".join(f"`{name}`" for name in facts))
    is_nested = first.main.holds(second.main) or second.main.holds(first.main)
    if sources and not is_nested and min(first.main.alpha, second.main.alpha) < 1:
        yield (
            "a run under `until: settled` stopped by its own trials, and its error rate would "
            "not hold with others added"
        )


def _sources(first: Share, second: Share) -> list[tuple[set[str | None], ...]]:
    """On each task that both have, where their items are from."""
    ours, theirs = ({(row.task, row.source) for row in each.main.rows} for each in (first, second))
    return [
        tuple({source for on, source in each if on == task} for each in (ours, theirs))
        for task in dict(ours).keys() & dict(theirs).keys()
    ]


def _shared(first: Share, second: Share) -> Iterator[tuple[Listing, Cell, list[Row], list[Row]]]:
    for listing, ours in first.lists.items():
        if listing.purpose != SCREENING and (theirs := second.lists.get(listing)):
            for cell in filter(theirs.cells.__contains__, ours.cells):
                yield listing, cell, ours.cells[cell], theirs.cells[cell]


def _asked_differently(listing: Listing, cell: Cell, how: str) -> str:
    return f"they ask {cell[1]} in {cell[2]} differently ({listing}: other {how})"


def _differing_facts(ours: Sequence[Row], theirs: Sequence[Row]) -> list[str]:
    texts = {row.key: row.facts for row in theirs}
    pairs = ((row.facts, texts[row.key]) for row in ours if row.facts != texts[row.key])
    names = (name for pair in pairs for name in differing(*map(_portable, map(json.loads, pair))))
    return [name for name in dict.fromkeys(names) if name != "module"]


def _portable(value: Any) -> Any:
    """With file names for paths, which differ between machines."""
    if isinstance(value, dict):
        return {key: _portable(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_portable, value))
    return PureWindowsPath(value).name if is_path(value) else value
