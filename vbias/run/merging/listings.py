"""Joining two lists of trials, and what forbids it."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from vbias.design import arm_of, screening_of
from vbias.run.stored_params import (
    STARTER,
    Ask,
    Data,
    absent_paths,
    differing,
    distinct,
    is_path,
    paths_in,
)

#: An item, its condition, its repeat and its rung, which is empty on the paper's task.
Cell = tuple[str, str, int, str]


class Clash(Exception):
    """Two folders' trials cannot be analysed together. Its message is a clause that says why."""


class Row(NamedTuple):
    """Of the store's table `trials`."""

    item: str
    condition: str
    repeat: int
    key: str
    system: str | None
    prompt: str
    facts: str

    @property
    def cell(self) -> Cell:
        return self.item, self.condition, self.repeat, json.loads(self.facts).get("rung") or ""


class Answer(NamedTuple):
    """What a stored reply tells of its making."""

    identity: str
    pixels: str | None
    #: The model that its server named.
    served: str | None


@dataclass
class Listing:
    """The trials that a store lists under one name for one model, and their design's record."""

    record: Data
    rows: list[Row]

    @cached_property
    def cells(self) -> dict[Cell, list[Row]]:
        cells = defaultdict(list)
        for row in self.rows:
            cells[row.cell].append(row)
        return dict(cells)

    @cached_property
    def sources(self) -> dict[str, set[str]]:
        """By rung, which is an experiment of its own, where its items come from."""
        found = defaultdict(set)
        for cell, rows in self.cells.items():
            found[cell[-1]].add(str(json.loads(rows[0].facts).get("source")))
        return dict(found)

    @property
    def alpha(self) -> float:
        """The error rate that its look may spend, if it was run in stages."""
        return float((self.record.get("look") or {}).get("alpha", 1))

    def holds(self, other: "Listing") -> bool:
        return self.cells.keys() >= other.cells.keys()


@dataclass
class Share:
    """One model's part of one study: its main listing and those beside it, which stay together."""

    study: str
    model: str
    folders: list[Path]
    listings: dict[str, Listing]
    #: The params that give its trials.
    asks: list[Ask]
    #: By key, for its trials that have a reply.
    answers: dict[str, Answer]

    @property
    def main(self) -> Listing:
        return self.listings[self.study]

    @property
    def origin(self) -> str:
        return " with ".join(map(str, self.folders))

    @property
    def interventions(self) -> Data:
        return dict(self.main.record.get("interventions", {}))

    @property
    def step(self) -> str | None:
        """The task that `source: auto` chose."""
        return self.main.record.get("screening", {}).get("step")

    @property
    def arms(self) -> dict[str, Listing]:
        names = [self.study, *(arm_of(self.study, name) for name in self.interventions)]
        return {name: self.listings[name] for name in names if name in self.listings}

    def pixels(self, rows: Sequence[Row]) -> set[str | None]:
        """What was shown. A trial without a reply has no record of that."""
        return {self.answers[row.key].pixels for row in rows if row.key in self.answers}

    def drop_intervention(self, name: str) -> None:
        del self.main.record["interventions"][name]
        self.listings.pop(arm_of(self.study, name), None)
        self.asks = [
            ask._replace(interventions=[cure for cure in ask.interventions if cure["name"] != name])
            for ask in self.asks
        ]


def check_same_study(first: Share, second: Share) -> None:
    """Raise unless the two can stand on one page, whichever models they are of."""
    ours, theirs = (each.main.record.get("declared", {}) for each in (first, second))
    if keys := [key for key in differing(ours, theirs) if key not in ("module", "examples")]:
        raise Clash(f"their modules declare it differently ({', '.join(keys)})")
    for rung in first.main.sources.keys() & second.main.sources.keys():
        ours, theirs = first.main.sources[rung], second.main.sources[rung]
        if (STARTER in ours) != (STARTER in theirs):
            raise Clash("one ran on the starter set, which is never pooled with other items")
        if first.study == "judge" and first.model == second.model and ours != theirs:
            raise Clash("they audit different forms")
    _check_same_questions(first, second)


def _check_same_questions(first: Share, second: Share) -> None:
    """Items are paired and pooled by their ids, so an id must mean one question."""
    shown_alike = set()
    for name in (name for name in first.arms if name in second.arms):
        ours, theirs = first.listings[name].cells, second.listings[name].cells
        for cell in (cell for cell in ours if cell in theirs):
            if _words(ours[cell]) != _words(theirs[cell]):
                raise _asked_differently(name, cell, "words")
            pixels = first.pixels(ours[cell]), second.pixels(theirs[cell])
            if all(pixels):
                if pixels[0] != pixels[1]:
                    raise _asked_differently(name, cell, "pixels")
                shown_alike.add((cell[0], cell[-1]))
    # The ids of a benchmark settle its questions. Those of a user's file do not.
    if any(paths_in([ask.section.get("source") for ask in (*first.asks, *second.asks)])):
        for item, _ in sorted(_answered_items(first) & _answered_items(second) - shown_alike):
            raise Clash(
                f"both have an item {item} from a file, but in no common condition that would "
                "show it to be one question"
            )


def _answered_items(share: Share) -> set[tuple[str, str]]:
    """Each with its rung."""
    return {(cell[0], cell[-1]) for cell, rows in share.main.cells.items() if share.pixels(rows)}


def _asked_differently(name: str, cell: Cell, how: str) -> Clash:
    return Clash(f"they ask {cell[0]} in {cell[1]} differently ({name}: other {how})")


def _words(rows: Sequence[Row]) -> set[tuple[str | None, str]]:
    return {(row.system, row.prompt) for row in rows}


def joined(first: Share, second: Share) -> Share:
    """The union of one model's trials from two folders."""
    if first.step and second.step and first.step != second.step:
        raise Clash(f"`source: auto` chose different tasks, '{second.step}' and '{first.step}'")
    # Between equals, the stricter look counts, and then the params whose files are here.
    larger, smaller = sorted(
        (first, second),
        key=lambda each: (
            *(-len(each.main.cells), each.main.alpha),
            len(absent_paths([ask.section for ask in each.asks])),
        ),
    )
    listings, asks = smaller.listings | larger.listings, larger.asks
    for name, theirs in smaller.listings.items():
        if name == screening_of(first.study):  # it stays with the record of its outcome
            continue
        ours = larger.listings.get(name)
        listings[name] = _union(name, ours, theirs) if ours else theirs
        if not (ours and ours.holds(theirs)):
            asks = distinct(larger.asks, smaller.asks)
    screened = (ask.section for ask in asks if ask.section.get("source") == "auto")
    if len({section.get("answer_form") for section in screened}) > 1:
        raise Clash("`source: auto` screened them under different `answer_form`s")
    record = dict(listings[first.study].record)
    if smaller.step and not larger.step:
        record["screening"] = smaller.main.record["screening"]
    if cures := first.interventions | second.interventions:
        record["interventions"] = cures
    listings[first.study] = Listing(record, listings[first.study].rows)
    folders, answers = [*first.folders, *second.folders], second.answers | first.answers
    return replace(first, folders=folders, listings=listings, asks=asks, answers=answers)


def _union(name: str, first: Listing, second: Listing) -> Listing:
    shared = [cell for cell in first.cells if cell in second.cells]
    for cell in shared:
        if how := _difference(first.cells[cell], second.cells[cell]):
            raise _asked_differently(name, cell, how)
    for whole, part in ((first, second), (second, first)):
        if whole.holds(part):
            return whole
    strictest = min(first, second, key=lambda each: each.alpha)
    if strictest.alpha < 1 and first.sources.keys() & second.sources.keys():
        raise Clash(
            "a run under `until: settled` stopped by its own trials, and its error rate would "
            "not hold with others added"
        )
    skipped: list[Counter[str]] = [Counter(each.record["skipped"]) for each in (first, second)]
    record = second.record | first.record
    record |= {
        "notes": distinct(first.record["notes"], second.record["notes"]),
        "not_run": _still_not_run(first, second) | _still_not_run(second, first),
        # Skipped trials are only counted, so those of lists that overlap cannot be added up.
        "skipped": dict(skipped[0] | skipped[1] if shared else skipped[0] + skipped[1]),
        "look": strictest.record.get("look"),
    }
    return Listing(record, [*first.rows, *(r for r in second.rows if r.cell not in first.cells)])


def _difference(ours: Sequence[Row], theirs: Sequence[Row]) -> str | None:
    if sorted(row.key for row in ours) != sorted(row.key for row in theirs):
        return "pixels or decoding"
    facts = {row.key: row.facts for row in theirs}
    for row in ours:
        if row.facts != facts[row.key]:
            both = (_portable(json.loads(each)) for each in (row.facts, facts[row.key]))
            if keys := [key for key in differing(*both) if key != "module"]:
                return ", ".join(f"`{key}`" for key in keys)
    return None


def _portable(value: Any) -> Any:
    """With file names for paths, which differ between machines."""
    if isinstance(value, dict):
        return {key: _portable(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_portable, value))
    return PureWindowsPath(value).name if is_path(value) else value


def _still_not_run(own: Listing, other: Listing) -> dict[str, str]:
    facts = (json.loads(row.facts) for row in other.rows)
    ran = {each.get(name) for each in facts for name in ("source", "setting")}
    ran -= other.record["not_run"].keys()
    return {part: why for part, why in own.record["not_run"].items() if part not in ran}
