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
from vbias.claims.scores import Lacking, Rival, Scores, gap_of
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
    SLOPES,
    WEIGHTING,
)
from vbias.studies.conflict.items import BENCHMARKS
from vbias.studies.conflict.ladder import (
    Array,
    Ladder,
    clustered_change,
    preferences,
    steeper,
    text_less_image,
    towards_clean,
)
from vbias.studies.conflict.stimuli import ARMS, HEAVIEST
from vbias.studies.conflict.wording import TITLES, condition_words, source_title

#: Either side can refute a reversal, so each has half of the error rate for that.
_EITHER_SIDE = NormalDist().inv_cdf(stats.ALPHA / 2) / NormalDist().inv_cdf(stats.ALPHA)

_ONLY_OWN = "Your own images have claims of their own, which never count for the paper."
_NO_CONFLICTS = "It needs replies to a conflict."


def on_the_papers_task(trials: pd.DataFrame, design: Mapping[str, Any]) -> Iterator[Evidence]:
    """Each source of problems has claims of its own. The primary one is the paper's asymmetry."""
    groups = trials.groupby("source", sort=False) if len(trials) else ()
    sources = [Source(str(name), rows) for name, rows in groups if rows["is_cued"].any()]
    arithmetic = [source for source in sources if not source.is_picture]
    charts = [source for source in sources if source.name == CHARTQA]
    every = [(source, claim) for source in sources for claim in source.claims]
    if first := sorted(arithmetic + charts, key=lambda source: source.name not in TITLES)[:1]:
        # The paper takes it from the written answers of a model that gives no likelihoods.
        has_margins = first[0].main.trials["task"].eq("margin").any()
        primary = first[0], ASYMMETRY if has_margins else IN_ANSWERS
        every.sort(key=lambda each: each != primary)
    else:
        statement = ASYMMETRY.statement.capitalize()
        yield replace(ASYMMETRY, statement=statement).needs(_ONLY_OWN if sources else _NO_CONFLICTS)
    yield from (_named(source.on(claim), source) for source, claim in every)
    yield from _reversals(arithmetic, charts)
    yield INTERACTION.needs("The claim is about that group of models.")


def _enough_usable(trials: pd.DataFrame) -> list[Check]:
    return checks.enough_usable(trials, condition_words)


def _named(found: Evidence, source: "Source") -> Evidence:
    claim = found.claim
    is_ours = claim.extension or (source.is_picture and source.name != CHARTQA)
    title = f"{source.title}, our extension" if is_ours else source.title
    name, statement = f"{claim.name}.{source.name}", f"{title}: {claim.statement}"
    return Evidence(replace(claim, name=name, statement=statement, extension=is_ours), found.scores)


def _reversals(arithmetic: Sequence["Source"], charts: Sequence["Source"]) -> Iterator[Evidence]:
    for side, claim in REVERSALS.items():
        if not (arithmetic and charts):
            yield claim.needs("It needs arithmetic and charts, as in `source: [svamp, chartqa]`.")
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
    both = [each.scores.found.scaled(each.claim.direction) for each in sides.values()]
    values, lows, highs, counts = np.transpose([each[:4] for each in both])
    value = values.min()
    low, high = value - (values - lows).max(), value + _EITHER_SIDE * (highs - values).max()

    def tail(level: float, side: int) -> float:
        if side > 0:
            return max(each.p_above(level) for each in both)
        return 2 * min(each.p_below(level) for each in both)

    found = stats.Estimate(float(value), float(low), float(high), int(counts.min()), tail=tail)
    estimates = " and ".join(f"{x.found.value:+.3g} on {title}" for title, x in by_title.items())
    return Scores(
        statistic=found,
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
    (other,) = set(ARMS) - {arm}
    clean = ladder.ends[:, :, ARMS.index(arm), 0]
    share = f"{(clean > 0).sum():,} of {(abs(clean) > 0).sum():,}"
    sentence = f"Before any damage, the choices that count already follow the {other} ({share})."
    return checks.room_to_move(100 - before, WEIGHTING[arm].smallest, sentence)


def weighting(ladder: Ladder, arm: str) -> Scores:
    place = ARMS.index(arm)
    gain = Scores(ladder.by_item(ladder.gain[:, :, place]))
    return Scores(
        statistic=clustered_change(ladder.ends[:, :, place]),
        checks=_room(ladder, arm),
        gap=ladder.gap(place),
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
            ability = checks.beats_chance(right / max(asked, 1), asked, least / 100, sentence)
            found += checks.or_else_sees(ability, self.main.trials) if arm == "image" else [ability]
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
            raise Lacking("It needs both prompts, as in `prompts: [neutral, original]`.")
        return self.ladders["original"]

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
            raise Lacking("It needs each damaged source alone: `controls: [single_channel]`.")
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
        gap = gap_of(self.written()["usable"])
        scores = self._checked(Scores(statistic=found, checks=room, gap=gap), self.written())
        return Evidence(replace(claim, chance=float(chance)), scores)

    def _pilot(self) -> Scores:
        sides = self._original().side[:, 0, 0, 0]
        found = stats.wilson((sides > 0).sum(), int((abs(sides) > 0).sum()))
        read = self.written((), self._original())
        return self._checked(Scores(statistic=found, gap=gap_of(read["usable"])), read)

    def _in_answers(self) -> Scores:
        side = self.main.side
        shifts = towards_clean(np.where(abs(side) > 0, side > 0, np.nan))
        scores = Scores(
            statistic=stats.paired_rate(text_less_image(shifts[..., -1]), -2, 2),
            checks=[check for arm in ARMS for check in _room(self.main, arm)],
            gap=sum(map(self.main.gap, range(len(ARMS)))),
        )
        return self._checked(scores, self.written())


def _margins(ladder: Ladder) -> pd.DataFrame:
    if (rows := ladder.trials[ladder.trials["task"] == "margin"]).empty:
        raise Lacking("It needs margins.")
    return rows
