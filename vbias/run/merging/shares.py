"""One model's trials of one study, and the union of two folders' of them."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from vbias.design import SCREENING, Data, Listing
from vbias.run.asks import absent_paths, distinct
from vbias.run.database import Row
from vbias.run.screening import is_auto

#: A task, an item, its condition and its repeat.
Cell = tuple[str, str, str, int]


@dataclass
class Trials:
    """One listing's, with the record of their design."""

    record: Data
    rows: list[Row]

    @cached_property
    def cells(self) -> dict[Cell, list[Row]]:
        cells = defaultdict(list)
        for row in self.rows:
            cells[row.task, row.item, row.condition, row.repeat].append(row)
        return dict(cells)

    @property
    def alpha(self) -> float:
        """The error rate that its look may spend, if it was run in stages."""
        return float((self.record.get("look") or {}).get("alpha", 1))

    @property
    def step(self) -> str | None:
        """The task that `source: auto` chose."""
        return self.record.get("screening", {}).get("step")

    def holds(self, other: "Trials") -> bool:
        return self.cells.keys() >= other.cells.keys()


@dataclass(eq=False)
class Share:
    """One model's listings in one study, which stay together."""

    study: str
    model: str
    folders: list[Path]
    lists: dict[Listing, Trials]
    #: By key, for its trials that have a reply.
    pixels: dict[str, str | None] = field(default_factory=dict)
    #: By the identity of those replies, the model that their server named.
    served: dict[str, str | None] = field(default_factory=dict)

    @property
    def main(self) -> Trials:
        return self.lists[Listing(self.study)]

    @property
    def origin(self) -> str:
        return " with ".join(map(str, self.folders))

    def drop_intervention(self, name: str) -> None:
        del self.main.record["interventions"][name]
        self.lists.pop(Listing(self.study, name), None)
        for ask in self.main.record["asks"]:
            ask["interventions"] = [cure for cure in ask["interventions"] if cure["name"] != name]


def union(first: Share, second: Share) -> Share:
    # Between equals, the stricter look counts, and then the params whose files are here.
    larger, smaller = sorted(
        (first, second),
        key=lambda own: (-len(own.main.cells), own.main.alpha, len(absent_paths(own.main.record))),
    )
    lists, asks = smaller.lists | larger.lists, larger.main.record["asks"]
    for listing, theirs in smaller.lists.items():
        ours = larger.lists.get(listing)
        # A screening stays with the record of its outcome.
        if listing.purpose != SCREENING and not (ours and ours.holds(theirs)):
            lists[listing] = _joined(ours, theirs) if ours and not theirs.holds(ours) else theirs
            asks = distinct(asks, smaller.main.record["asks"])
    if len({ask["section"].get("answer_form") for ask in asks if is_auto(ask["section"])}) > 1:
        asks = [ask | {"is_pinned": True} for ask in asks]  # a params file screens a model once
    merged = Share(first.study, first.model, first.folders + second.folders, lists)
    merged.pixels, merged.served = second.pixels | first.pixels, second.served | first.served
    records = merged.main.record, smaller.main.record
    merged.main.record = records[1] | records[0] | {"asks": asks}
    if cures := records[1].get("interventions", {}) | records[0].get("interventions", {}):
        merged.main.record["interventions"] = cures
    if sights := [each["sight"] for each in records if "sight" in each]:
        worst = min(sights, key=lambda each: (each["named"] + each["unanswered"], -each["named"]))
        merged.main.record["sight"] = worst
    return merged


def _joined(first: Trials, second: Trials) -> Trials:
    new = second.cells.keys() - first.cells.keys()
    ours, theirs = (Counter[str](each.record["skipped"]) for each in (first, second))
    both = {
        "notes": distinct(first.record["notes"], second.record["notes"]),
        "not_run": _still_not_run(first, second) | _still_not_run(second, first),
        # Skipped trials are only counted, so those of lists that overlap cannot be added up.
        "skipped": dict(ours + theirs if len(new) == len(second.cells) else ours | theirs),
        "look": min(first, second, key=lambda each: each.alpha).record.get("look"),
    }
    added = [row for cell, rows in second.cells.items() if cell in new for row in rows]
    return Trials(second.record | first.record | both, first.rows + added)


def _still_not_run(own: Trials, other: Trials) -> dict[str, str]:
    ran = {
        name for row in other.rows for name in (row.source, json.loads(row.facts).get("setting"))
    }
    ran -= other.record["not_run"].keys()
    return {part: why for part, why in own.record["not_run"].items() if part not in ran}
