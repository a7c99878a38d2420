"""What to do after a run. It names only sizes that exist, and that keep the error rate."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vbias.claims.looks import Look, looks, next_size
from vbias.paths import program
from vbias.report.markup import text
from vbias.run.results import Results
from vbias.run.screening import Choice

#: The failed checks whose reasons do not say what to do.
_MENDABLE = ("cannot do the task", "no room to move", "cue lost")


class Command(NamedTuple):
    """How the user ran it, so that it can be given back with more items."""

    verb: str = "reproduce"
    params: str | None = None
    models: Sequence[str] = ()
    out: str | None = None
    flags: Sequence[str] = ()
    items: int | None = None
    output: str | None = None

    def line(self, items: int | None = None) -> str:
        options = [*(("--model", each) for each in self.models), ("--out", self.out)]
        size = "--items", items or self.items
        words = [word for each in [*options, size, ("-o", self.output)] if each[1] for word in each]
        given = filter(None, [self.verb, self.params, *words, *self.flags])
        return f"{program()} {shlex.join(map(str, given))}"


class Step(NamedTuple):
    """`advice.txt` has the words for each code."""

    code: str
    #: Of trials or items.
    size: int = 0


class _Part:
    """One model's run in one study."""

    def __init__(self, results: Results, model: str) -> None:
        self.results, self.model, self.design = results, model, results.designs[model]
        self.profile = results.profiles[model]
        self.look = Look(**look) if (look := self.design.get("look")) else None
        self.available = self.design.get("most_items")
        self.primary = results.primary[results.models.index(model)]

    @property
    def size(self) -> int:
        """The `items` that it was given, or all that exist if those are fewer."""
        asked = (self.design["params"] or {}).get("items")
        if isinstance(asked, int) and len(self.design.get("asks", ())) <= 1:
            return min(asked, self.available or asked)
        if self.look or self.profile.lacking:
            return self.look.most if self.look else 0
        return int(self.profile.trials.groupby("condition")["item"].nunique().max())

    @property
    def is_unsettled(self) -> bool:
        findings = {row.finding for row in self.profile.overall}
        return "unsettled" in findings or self.primary.obstacle == "too few items"

    @property
    def is_paused(self) -> bool:
        look, limit = self.look, (self.design["params"] or {}).get("items_on_cpu")
        if not (look and limit) or look.is_kept or not (self.profile.is_open or self.is_unsettled):
            return False
        later = [each.items for each in looks(look.most) if each.items > look.items]
        return bool(later) and later[0] > limit

    def bears(self, items: int) -> bool:
        """Whether `--items` keeps all of its looks, so that none is lost or taken twice."""
        if self.profile.lacking:
            return True
        size = min(items, self.available or items)
        if not self.look or size <= self.size:
            return size == self.size
        return self.look.items < self.look.most or len(looks(size)) > len(looks(self.look.most))

    def steps(self) -> Iterator[Step]:
        choice = Choice(**each) if (each := self.design.get("screening")) else None
        if choice and choice.was_cut_off:
            yield Step("cut off")
        obstacles = {row.obstacle for row in self.profile.overall}
        yield from (Step(each) for each in _MENDABLE if each in obstacles)
        trials = self.results.plain_trials
        if gaps := int((trials["model"].eq(self.model) & trials["status"].eq("error")).sum()):
            yield Step("gaps", gaps)
        elif choice and not choice.step:
            yield Step("screening")
        elif self.look and self.is_paused:
            yield Step("paused", self.look.items)
        elif self.is_unsettled:
            yield self._more_items()

    def _more_items(self) -> Step:
        look = self.look
        if look and look.items < look.most and not look.is_kept:
            return Step("stages")
        if "most_items" not in self.design:
            return Step("older")
        size = next_size(look.most if look else max(self.size, 1), self.available)
        if not size or size <= self.size:
            return Step("source", self.available or self.size)
        return Step("items" if look else "fixed", size)


def next_steps(every: Sequence[Results], command: Command | None = None) -> list[str]:
    """Each is a paragraph, and then any commands, one a line. A page has no `command` to show."""
    parts = [_Part(results, model) for results in every for model in results.models]
    models = list(dict.fromkeys(part.model for part in parts))
    due = defaultdict[Step, list[_Part]](list)
    for part in parts:
        for step in part.steps():
            due[step].append(part)
    for model in models:
        own = [part for part in parts if part.model == model]
        findings = {row.finding for part in own for row in part.profile.overall}
        untested = [x for x in own if x.results.study.measures and x.primary.verdict == "not run"]
        untested = [x for x in untested if not x.results.on_starter_set]  # it would get them again
        if untested and not findings & {"unsettled", "invalid"}:
            due[Step("papers")] += untested
    said = []
    for step, own in due.items():
        items = max(part.size for part in parts) if step.code == "paused" else step.size
        words = text(
            "advice.txt",
            step=step,
            where=_where(own, is_alone=len(models) == 1),
            command=command,
            items=items if all(part.bears(items) for part in parts) else None,
        )
        paragraph, *commands = words.split("\n$ ")
        said.append("\n".join([" ".join(paragraph.split()), *map(str.strip, commands)]))
    return said


def early_ends(every: Sequence[Results], model: str) -> Iterator[str]:
    """Sentences on the studies that gave this model fewer items than the params allow."""
    ended = defaultdict(list)
    for part in (_Part(each, model) for each in every if model in each.models):
        if (look := part.look) and look.items < look.most:
            how = "Paused" if part.is_paused else "Stopped early"
            ended[f"{how} at {look.items:,} of {look.most:,} items"].append(part)
    return (f"{how}: {_where(parts, is_alone=True)}." for how, parts in ended.items())


def _where(parts: Sequence[_Part], is_alone: bool) -> str:
    studies = defaultdict(list)
    for part in parts:
        studies[part.model].append(part.results.study.name)
    return "; ".join(
        ", ".join(names) + ("" if is_alone else f" ({model})") for model, names in studies.items()
    )
