"""The known answerers as models, named `baseline-guesser` and so on."""

import importlib
from collections.abc import Generator, Sequence
from itertools import groupby
from math import isnan
from zlib import crc32

from pydantic import field_validator

from vbias import studies
from vbias.answerers import CUT_OFF, NEVER, UNFINISHED, Answerer, Cast, Facts, Luck
from vbias.design import SIGHT
from vbias.errors import suggest
from vbias.models.base import Model, ModelSpec
from vbias.modules.answerers import CAST as OWN_CAST
from vbias.trial import Outcome, Reply, Request, Trial

CASTS: dict[str, Cast] = {
    name: importlib.import_module(f"vbias.studies.{name}.answerers").CAST for name in studies.NAMES
}
NAMES = list(dict.fromkeys(each.name for cast in CASTS.values() for each in cast.answerers))
_BLIND = {each.name for cast in CASTS.values() for each in cast.answerers if not each.sees}


class BaselineSpec(ModelSpec):
    """A script that reads each trial's answer key. Its results are never a model's."""

    backend: str = "baseline"
    proprietary: bool | None = False

    @field_validator("model")
    @classmethod
    def _known(cls, name: str) -> str:
        if name.lower() not in NAMES:
            raise ValueError(f"there is no baseline '{name}'. {suggest(name, NAMES)}")
        return name.lower()

    def resolve(self) -> Model:
        description = {
            "backend": "scripted baseline",
            "model": self.model,
            "revision": self.revision,
        }
        return Model(self, description, sees_images=True, gives_likelihoods=True)

    def quantised(self) -> "BaselineSpec":
        return self.model_copy(update={"revision": "quantised"})

    def cannot(self, trial: Trial) -> str | None:
        return (
            None if SIGHT in trial.facts or self._role(trial) else "it has no script for this study"
        )

    def open(self) -> "BaselineSpec":
        return self

    def _role(self, trial: Trial) -> tuple[Cast, Answerer] | None:
        built_in = (cast for cast in CASTS.values() if cast.mark in trial.facts)
        casts = [OWN_CAST] if OWN_CAST.mark in trial.facts else built_in
        roles = ((cast, each) for cast in casts for each in cast.answerers)
        return next((role for role in roles if role[1].name == self.model), None)

    def answer(self, requests: Sequence[Request]) -> Generator[Outcome, None, None]:
        for (item, _), group in groupby(requests, lambda r: (r.trial.item, r.trial.is_forced)):
            asked = list(group)
            if colour := asked[0].trial.facts.get(SIGHT):
                yield asked[0], Reply("There is no image." if self.model in _BLIND else colour)
                continue
            facts = Facts([request.trial for request in asked])
            cast, answerer = self._role(asked[0].trial)  # type: ignore[misc]
            places, logprobs = answerer.say(facts, Luck(facts, crc32(item.encode())))
            for index, request in enumerate(asked):
                trial, menu = request.trial, cast.menu(request.trial)
                row = [0.0] * 26 if logprobs is None else logprobs[index].tolist()
                named = zip(menu[1:] if trial.is_forced else trial.options, row, strict=False)
                every = dict.fromkeys(trial.options, NEVER) | dict(named)
                is_cut = places[index] == CUT_OFF
                yield (
                    request,
                    Reply(
                        UNFINISHED if is_cut else menu[min(places[index], len(menu) - 1)],
                        "length" if is_cut else "stop",
                        option_logprobs={k: x for k, x in every.items() if not isnan(x)} or None,
                        logprob_sums=row[: len(trial.continuations)] or None,
                        token_counts=[1] * len(trial.continuations) or None,
                    ),
                )
