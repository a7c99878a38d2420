"""A study's trials with every possible reply read once, so that a simulated run is quick."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from vbias import studies
from vbias.answerers import CUT_OFF, UNFINISHED, Answerer, Facts, Luck
from vbias.claims import Finding, profile, rule
from vbias.claims.checks import UNSEEN
from vbias.claims.looks import Look
from vbias.run.baselines import CASTS
from vbias.run.sight import Sight
from vbias.run.statuses import parse_trials
from vbias.trial import Trial

_MODEL = "answerer"
_DESIGN = {"proprietary": False}
#: What a backend may report beside the reply, and a known answerer does not.
_UNREPORTED = {"seen": None, "details": None, "cue_share": np.nan, "input_tokens": np.nan}


class Bench:
    """The trials are all of one task."""

    def __init__(self, study: str, trials: Sequence[Trial]) -> None:
        self.study, self.cast, self.facts = studies.get(study), CASTS[study], Facts(trials)
        self._menus = [self.cast.menu(trial) for trial in trials]
        replies = [[*menu, UNFINISHED] for menu in self._menus]
        self._lengths = np.array([len(each) for each in replies])
        self._starts = self._lengths.cumsum() - self._lengths
        measured = [[1] * len(trial.continuations) or None for trial in trials]
        asked = self.facts.frame.assign(
            study=study, model=_MODEL, prompt="", error=None, option_logprobs=None
        ).assign(
            key=range(len(trials)), logprob_sums=measured, token_counts=measured, **_UNREPORTED
        )
        every = asked.iloc[np.arange(len(trials)).repeat(self._lengths)].reset_index(drop=True)
        said = np.array([text for each in replies for text in each], object)
        every = every.assign(reply=said, finish=np.where(said == UNFINISHED, "length", "stop"))
        read = self.study.read(parse_trials(every, study))
        # With all its texts in one block of objects, a frame gives up its rows ten times as fast.
        self._read = read.astype(dict.fromkeys(read.select_dtypes("str"), object)).copy()
        self._is_measured = np.array([bool(each.options or each.continuations) for each in trials])
        self._has_image = np.array([bool(each.image) for each in trials])
        self.is_cued = read["is_cued"].to_numpy()[self._starts]

    def run(self, answerer: Answerer, seed: int | Sequence[int]) -> pd.DataFrame:
        """What `Study.read` would give of one run."""
        reply, logprobs = answerer.say(self.facts, Luck(self.facts, seed))
        place = np.where(reply == CUT_OFF, self._lengths - 1, np.minimum(reply, self._lengths - 2))
        rows = self._read.iloc[self._starts + place]
        if not answerer.sees:
            fault = np.array(Sight(named=0, cut_off=0, unanswered=0).fault, object)
            rows = rows.assign(**{UNSEEN: np.where(self._has_image, fault, np.nan)})
        if logprobs is None or not self._is_measured.any():
            return rows
        if self.facts.is_forced:
            both = zip(self._menus, logprobs.tolist(), strict=True)
            named = [dict(zip(menu[1:], row, strict=False)) for menu, row in both]
            return rows.assign(option_logprobs=named)
        return rows.assign(
            **self.cast.scored(np.where(self._is_measured[:, None], logprobs, np.nan))
        )

    def verdicts(self, trials: pd.DataFrame) -> list[Finding]:
        return rule.decide(_MODEL, self.study.evidence(trials, _DESIGN))

    def findings(
        self, trials: pd.DataFrame, stages: Sequence[Look], with_groups: bool = True
    ) -> list[profile.Row]:
        """At the first look that settles them, as under `until: settled`, or else at the last."""

        def at(look: Look, with_groups: bool) -> list[profile.Row]:
            pool = trials[self.facts.groups("item") < look.items]
            return [profile.decide(x, look.alpha) for x in self.study.measured(pool, with_groups)]

        open_after = (x for x in stages[:-1] if not any(row.is_open for row in at(x, False)))
        return at(next(open_after, stages[-1]), with_groups)
