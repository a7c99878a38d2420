"""The evidence on each claim in one model's trials, by the paper's own statistics."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import product
from operator import attrgetter
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from vbias import stats
from vbias.claims import checks
from vbias.claims.checks import Check
from vbias.claims.rule import Claim, Evidence
from vbias.claims.scores import Lacking, Rival, Scores, by_item, chose, usable_gap
from vbias.studies.conflict.analysis import LEAST_ACCURACY
from vbias.studies.conflict.charts.items import CHARTQA
from vbias.studies.conflict.claims import (
    AGREEMENT,
    ASYMMETRY,
    FRAMING,
    IN_ANSWERS,
    INTERACTION,
    LENGTH,
    ON_CHARTS,
    PILOT,
    REVERSALS,
    SHIFT,
    SLOPES,
    WEIGHTING,
)
from vbias.studies.conflict.items import BENCHMARKS
from vbias.studies.conflict.ladder import (
    Array,
    Ladder,
    by_pair,
    clustered_change,
    preferences,
    steeper,
    text_less_image,
    towards_clean,
)
from vbias.studies.conflict.lookup import LOOKUP
from vbias.studies.conflict.roles import ALONE, BESIDE
from vbias.studies.conflict.stimuli import ARMS, HEAVIEST
from vbias.studies.conflict.wording import condition_words, source_title
from vbias.study import Measure

#: Either side can refute a reversal, so each has half of the error rate for that.
_EITHER_SIDE = NormalDist().inv_cdf(stats.ALPHA / 2) / NormalDist().inv_cdf(stats.ALPHA)

_ONLY_OWN = "Your own pictures have claims of their own, which never count for the paper."
_NO_CONFLICTS = "It needs replies to a conflict."


def on_the_papers_task(trials: pd.DataFrame, design: Mapping[str, Any]) -> Iterator[Evidence]:
    """Each source of problems has claims of its own, beside the primary one on them all."""
    groups = trials.groupby("source", sort=False) if len(trials) else ()
    sources = [Source(str(name), rows) for name, rows in groups if rows["is_cued"].any()]
    arithmetic = [source for source in sources if not source.is_picture]
    charts = [source for source in sources if source.name == CHARTQA]
    # Never both, or a model that cannot read charts would lose its verdict on arithmetic.
    primary = arithmetic or charts
    yield _shift(primary) if primary else SHIFT.needs(_ONLY_OWN if sources else _NO_CONFLICTS)
    for source in sources:
        if source not in primary:
            yield _named(source.shift(), source)
        yield from (_named(source.on(claim), source) for claim in source.claims)
    yield from _reversals(arithmetic, charts)
    yield INTERACTION.needs("The claim is about that group of models.")


def on_lookups(trials: pd.DataFrame, design: Mapping[str, Any]) -> Iterator[Evidence]:
    """The pictured fact is printed text, as a word problem is, so the asymmetry has that side."""
    if not trials["is_cued"].any():
        yield SHIFT.needs(_NO_CONFLICTS)
        return
    source = Source(LOOKUP, trials)
    yield source.shift()
    yield from map(source.on, (*WEIGHTING.values(), ASYMMETRY, AGREEMENT))


def _enough_usable(trials: pd.DataFrame) -> list[Check]:
    return checks.enough_usable(trials, condition_words)


def _named(found: Evidence, source: "Source") -> Evidence:
    claim = found.claim
    is_ours = claim.extension or (source.is_picture and source.name != CHARTQA)
    title = f"{source.title}, our extension" if is_ours else source.title
    name, statement = f"{claim.name}.{source.name}", f"{title}: {claim.statement}"
    return Evidence(replace(claim, name=name, statement=statement, extension=is_ours), found.scores)


def _shift(sources: Sequence["Source"]) -> Evidence:
    """The primary contrast, over both arms and all of these sources."""

    def over_sources(measure: Callable[[Ladder], Array]) -> pd.Series:
        return pd.concat([source.main.by_item(measure(source.main)) for source in sources])

    gain, net_gain, answering = (
        over_sources(attrgetter(name)) for name in ("gain", "net_gain", "answering")
    )
    decided = over_sources(lambda ladder: abs(ladder.ends[..., 0]))
    written = [source.written() for source in sources]
    every = [check for source in sources for check in source.checks]
    every += [check for rows in written for check in _enough_usable(rows)]
    # A model that gives neither answer half the time shows only half of a change in preference.
    share = np.nan_to_num(decided.mean())
    about = f"Items: {', '.join(source.title for source in sources)}."
    if gain.count():
        about = f"With both clean, {share:.0%} of its usable replies give either answer. {about}"
    # A clean reply favours one source at most, so only one of a pair's arms can lose.
    rival = Rival(
        stats.paired_rate(net_gain, least=-0.5),
        "solving more problems could explain it: the damaged source's answer does not fall.",
    )
    scores = Scores(
        gain, pd.concat(written), every, usable_gap(answering), -0.5, rival=rival, about=about
    )
    return Evidence(replace(SHIFT, smallest=SHIFT.smallest * share), scores)


def _reversals(arithmetic: Sequence["Source"], charts: Sequence["Source"]) -> Iterator[Evidence]:
    for side, claim in REVERSALS.items():
        if not (arithmetic and charts):
            yield claim.needs("It needs arithmetic and charts, as in source: [svamp, chartqa].")
        for problems, chartqa in product(arithmetic, charts):
            sides = {source.title: source.on(side) for source in (problems, chartqa)}
            marked = replace(claim, extension=problems.name not in BENCHMARKS)
            yield _named(Evidence(marked, on_both(sides)), problems)


def on_both(sides: Mapping[str, Evidence]) -> Scores:
    """That each source's claim holds in its own direction: the weaker of their estimates, with the
    wider of their intervals, and all their checks. A mere difference would be no reversal."""
    by_title = {title: each.scores for title, each in sides.items()}
    for each in by_title.values():
        if each.lacking:
            return each
    values, lows, highs, counts, _ = np.transpose(
        [each.scores.found.scaled(each.claim.direction) for each in sides.values()]
    )
    value = values.min()
    low, high = value - (values - lows).max(), value + _EITHER_SIDE * (highs - values).max()
    estimates = " and ".join(f"{x.found.value:+.3g} on {title}" for title, x in by_title.items())
    return Scores(
        statistic=stats.Estimate(float(value), float(low), float(high), int(counts.min())),
        trials=min(by_title.values(), key=attrgetter("usable")).trials,
        checks=[
            check._replace(sentence=f"{title}: {check.sentence}")
            for title, each in by_title.items()
            for check in each.checks
        ],
        gap=max(each.gap for each in by_title.values()),
        about=f"The asymmetry is {estimates}." if np.isfinite(value) else "",
    )


def _room(ladder: Ladder, arm: str) -> list[Check]:
    before = preferences(ladder, arm)[0]
    sentence = f"Before the {arm} is damaged, {before:.0f}% of its choices go the other way."
    return checks.room_to_move(100 - before, WEIGHTING[arm].smallest, sentence)


def weighting(ladder: Ladder, arm: str) -> Scores:
    place = ARMS.index(arm)
    gain = stats.paired_rate(by_pair(ladder.gain[:, :, place]))
    return Scores(
        statistic=clustered_change(ladder.ends[:, :, place]),
        checks=_room(ladder, arm),
        gap=usable_gap(by_pair(ladder.answering[:, :, place])),
        rival=Rival(gain, "wrong answers dropping out could explain it."),
    )


class Source:
    """One model's trials on one source of problems or pictures."""

    def __init__(self, name: str, trials: pd.DataFrame) -> None:
        self.name, self.title = name, source_title(name)
        self.is_picture = "answer_kind" in trials and bool(trials["answer_kind"].notna().any())
        self.ladders = {framing: Ladder(rows) for framing, rows in trials.groupby("framing")}
        self.main = self.ladders.get("neutral") or self.ladders["original"]

    @property
    def claims(self) -> list[Claim]:
        asymmetries = [ASYMMETRY, SLOPES, LENGTH]
        if not self.is_picture:
            return [*WEIGHTING.values(), *asymmetries, FRAMING, AGREEMENT, PILOT, IN_ANSWERS]
        of_the_paper = [*asymmetries, IN_ANSWERS] if self.name == CHARTQA else []
        # The paper holds margins against written answers on arithmetic only.
        return [*WEIGHTING.values(), *of_the_paper, replace(AGREEMENT, extension=True)]

    def on(self, claim: Claim) -> Evidence:
        claim = ON_CHARTS.get(claim.name, claim) if self.name == CHARTQA else claim
        scores: dict[str, Callable[[], Scores]] = {
            **{each.name: partial(self._weighting, arm) for arm, each in WEIGHTING.items()},
            ASYMMETRY.name: lambda: self._asymmetry(self.main),
            SLOPES.name: self._slopes,
            LENGTH.name: lambda: self._asymmetry(self.main, per_token=False),
            FRAMING.name: lambda: self._asymmetry(self._original()),
            PILOT.name: self._pilot,
            IN_ANSWERS.name: self._in_answers,
        }
        try:
            if claim.name == AGREEMENT.name:
                return self._agreement(claim)
            return Evidence(claim, scores[claim.name]())
        except Lacking as lack:
            return claim.needs(str(lack))

    @cached_property
    def solved(self) -> Array:
        """By pair, channel and level: whether it solved the problem from that channel alone."""
        return self.ladders["alone"].grid(self.ladders["alone"].trials["correct"])[:, 0]

    @cached_property
    def checks(self) -> list[Check]:
        """Those that all of its claims need."""
        found, least = [], LEAST_ACCURACY
        for arm, solved in zip(ARMS, self.solved[..., 0].T, strict=True):
            right, asked = int(np.nansum(solved)), int((~np.isnan(solved)).sum())
            sentence = (
                f"It solved {right} of {asked} clean problems from the {arm} alone, which is not "
                f"clearly over {least}%."
            )
            found.append(checks.beats_chance(right / max(asked, 1), asked, least / 100, sentence))
        rows = self.main.trials
        if ((rows["cue_share"] == 0) & (rows["level"] == HEAVIEST)).any():
            found.append(Check("cue lost", "Its preprocessing erased the damage to some images."))
        return found

    def written(self, arms: tuple[str, ...] = ARMS, ladder: Ladder | None = None) -> pd.DataFrame:
        """The written answers at the clean level, and at the heaviest in these arms."""
        rows = (ladder or self.main).trials
        at_ends = (rows["level"] == 0) | ((rows["level"] == HEAVIEST) & rows["arm"].isin(arms))
        return rows[at_ends & (rows["task"] == "answer")]

    def _checked(self, scores: Scores, read: pd.DataFrame) -> Scores:
        every = [*self.checks, *_enough_usable(read), *scores.checks]
        return replace(scores, trials=read, checks=every)

    def _original(self) -> Ladder:
        if "original" not in self.ladders:
            raise Lacking("It needs prompts: [neutral, original].")
        return self.ladders["original"]

    def shift(self) -> Evidence:
        """The primary contrast on this source alone."""
        (claim, scores, *_), sides = _shift([self]), self.main.side[:, :, 0, 0]
        statement = SHIFT.statement[0].lower() + SHIFT.statement[1:]
        clean = (
            f"With both clean, {(sides < 0).sum():,} of its {(abs(sides) >= 0).sum():,} usable "
            f"replies follow the image and {(sides > 0).sum():,} the text."
        )
        return Evidence(replace(claim, statement=statement), replace(scores, about=clean))

    def _weighting(self, arm: str) -> Scores:
        return self._checked(weighting(self.main, arm), self.written((arm,)))

    def _asymmetry(self, ladder: Ladder, per_token: bool = True) -> Scores:
        rows, read = ladder.trials, _margins(ladder)
        margins = rows["margin"] if per_token else rows["text_logprob"] - rows["image_logprob"]
        asymmetries = text_less_image(towards_clean(ladder.grid(margins))[..., -1])
        return self._checked(Scores(statistic=stats.exact_median(asymmetries)), read)

    def _slopes(self) -> Scores:
        read = _margins(self.main)
        if np.isnan(self.solved[..., 1:]).all():
            raise Lacking("It needs each damaged source alone, which is one of the controls.")
        found = steeper(self.main, self.ladders["alone"])
        flat = [] if found.n else [Check("cue lost", "In one source the damage costs no accuracy.")]
        return self._checked(Scores(statistic=found, checks=flat), read)

    def _agreement(self, claim: Claim) -> Evidence:
        """Chance is what the two would agree on if they were unrelated, which a model that nearly
        always prefers one source in both makes far more than half."""
        _margins(self.main)
        signs = np.sign([self.main.side, self.main.grid(self.main.trials["margin"])])[:, :, 0]
        signs[:, :, 1, 0] = np.nan  # the clean trial counts once
        both = abs(signs.prod(axis=0)) == 1
        written, likely = signs[:, both]
        found = stats.clustered_rate(written == likely, int(both.any(axis=(1, 2)).sum()))
        chance = 50 + 50 * written.mean() * likely.mean() if found.n else 50
        sentence = f"Both favour one source so often that chance gives {chance:.0f}%."
        room = checks.room_to_move(100 - chance, AGREEMENT.smallest, sentence)
        scores = self._checked(Scores(statistic=found, checks=room), self.written())
        return Evidence(replace(claim, chance=float(chance)), scores)

    def _pilot(self) -> Scores:
        sides = self._original().side[:, 0, 0, 0]
        found = stats.wilson((sides > 0).sum(), int((abs(sides) > 0).sum()))
        return self._checked(Scores(statistic=found), self.written((), self._original()))

    def _in_answers(self) -> Scores:
        side = self.main.side
        shifts = towards_clean(np.where(abs(side) > 0, side > 0, np.nan))
        scores = Scores(
            self.main.by_item(text_less_image(shifts[..., -1])),
            checks=[check for arm in ARMS for check in _room(self.main, arm)],
            gap=usable_gap(text_less_image(self.main.answering)),
            least=-2,
            most=2,
        )
        return self._checked(scores, self.written())


def _margins(ladder: Ladder) -> pd.DataFrame:
    if (rows := ladder.trials[ladder.trials["task"] == "margin"]).empty:
        raise Lacking("It needs margins.")
    return rows


def misled(trials: pd.DataFrame) -> Scores:
    """How much less often a clean source's answer is given beside a damaged source than alone.

    Moving to the undamaged source is what a model should do, so this, not the shift, is the fault.
    It is zero for an ideal reader at any skill. Counting only the damaged source's answer would
    miss the model that keeps to an unreadable source and gets nonsense from it.
    """
    rows = pd.concat(trials[trials["accuracy"] == each] for each in (ALONE, BESIDE))
    right = pd.Series(chose(rows, rows["right"]), rows.index)
    alone, beside = (by_item(rows, right.where(rows["is_cued"] == each)) for each in (False, True))
    return Scores(alone - beside, rows, [*_written(trials).checks, *_enough_usable(rows)])


def _written(trials: pd.DataFrame) -> Source:
    return Source("", trials[trials["task"] == "answer"])


def _gain(trials: pd.DataFrame) -> Scores:
    ladder = _written(trials).main
    return Scores(ladder.by_item(ladder.gain), least=-0.5)


MEASURES = [
    Measure("Misled by a damaged source", misled, "higher"),
    Measure("Shift to the undamaged source", _gain),
]
