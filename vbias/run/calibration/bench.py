"""A study's trials with every possible reply read once, so that a simulated run is quick."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from vbias import studies
from vbias.answerers import Answerer, Facts, Luck
from vbias.claims import Finding, rule
from vbias.claims.looks import Look, is_settled
from vbias.run.baselines import CASTS
from vbias.run.statuses import parse_trials
from vbias.stats import ALPHA
from vbias.trial import Trial

_MODEL = "answerer"
_DESIGN = {"proprietary": False}
#: What a backend may report beside the reply, and a known answerer does not.
_UNREPORTED = {"seen": None, "details": None, "cue_share": np.nan, "input_tokens": np.nan}


class Bench:
    """The trials are all of one task."""

    def __init__(self, study: str, trials: Sequence[Trial]) -> None:
        self.study, self.cast, self.facts = studies.get(study), CASTS[study], Facts(trials)
        self._rung = trials[0].facts.get("rung", "")
        self._menus = menus = [self.cast.menu(trial) for trial in trials]
        self._lengths = np.array([len(menu) for menu in menus])
        self._starts = self._lengths.cumsum() - self._lengths
        measured = [[1] * len(trial.continuations) or None for trial in trials]
        asked = self.facts.frame.assign(
            study=study, model=_MODEL, prompt="", finish="stop", error=None, option_logprobs=None
        ).assign(
            key=range(len(trials)), logprob_sums=measured, token_counts=measured, **_UNREPORTED
        )
        every = asked.iloc[np.arange(len(trials)).repeat(self._lengths)].reset_index(drop=True)
        parsed = parse_trials(every.assign(reply=[text for menu in menus for text in menu]), study)
        read = self.study.read(parsed)
        # With all its texts in one block of objects, a frame gives up its rows ten times as fast.
        self._read = read.astype(dict.fromkeys(read.select_dtypes("str"), object)).copy()
        self._is_measured = np.array([bool(each.options or each.continuations) for each in trials])
        self.is_cued = read["is_cued"].to_numpy()[self._starts]

    def run(self, answerer: Answerer, seed: int | Sequence[int]) -> pd.DataFrame:
        """What `Study.read` would give of one run."""
        reply, logprobs = answerer.say(self.facts, Luck(self.facts, seed))
        rows = self._read.iloc[self._starts + np.minimum(reply, self._lengths - 1)]
        if logprobs is None or not self._is_measured.any():
            return rows
        if self.facts.is_forced:
            both = zip(self._menus, logprobs.tolist(), strict=True)
            named = [dict(zip(menu[1:], row, strict=False)) for menu, row in both]
            return rows.assign(option_logprobs=named)
        return rows.assign(
            **self.cast.scored(np.where(self._is_measured[:, None], logprobs, np.nan))
        )

    def evidence(self, trials: pd.DataFrame) -> Iterator[rule.Evidence]:
        return self.study.evidence(trials, _DESIGN, self._rung)

    def verdicts(self, trials: pd.DataFrame) -> list[Finding]:
        return rule.decide(_MODEL, self.evidence(trials), ALPHA)

    def primary(self, trials: pd.DataFrame, alpha: float = ALPHA) -> Finding:
        return rule.decide(_MODEL, islice(self.evidence(trials), 1), alpha)[0]

    def in_stages(
        self, trials: pd.DataFrame, stages: dict[Look, np.ndarray], secondary: bool = False
    ) -> list[Finding]:
        """The verdicts under `until: settled`. Each look has a mask of its trials."""
        for look, is_asked in stages.items():
            others = self.evidence(trials[is_asked])
            if is_settled(primary := next(others), look.alpha):
                break
        return rule.decide(_MODEL, [primary, *(others if secondary else ())], look.alpha)
