"""An output folder as pages, cards and audits read it: through the list in `public`."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from vbias.design import Data
from vbias.io.sources import Sources
from vbias.report import public
from vbias.run.asks import is_path
from vbias.run.frames import stored_runs
from vbias.run.params import stored_models
from vbias.run.results import Results, latest_run


def model_names(out: Path) -> dict[str, str]:
    """By its stored title, what to call each model. One without a label may go by its path."""
    runs = stored_runs(out)
    specs = {title: spec for run in runs for title, spec in stored_models(run["params"]).items()}
    labels = {spec["label"] for spec in specs.values() if not is_path(spec["label"])}
    titles = dict.fromkeys([*(title for run in runs for title in run["models"]), *specs])
    names: dict[str, str] = {}
    for number, title in enumerate(titles, 1):
        name = title if title in labels else public.last_step(title)
        is_taken = name != title and (not name or name in titles or name in names.values())
        names[title] = f"{name or 'model'} #{number}" if is_taken else name
    return names


def public_run(out: Path) -> Data:
    """The latest run's `models`, `params`, `versions` and `hardware`."""
    return public.run(latest_run(out), model_names(out))


class PublicResults(Results):
    """`models` may be given by their stored titles or by their public names."""

    def __init__(self, out: str | Path, study: str, models: Sequence[str] | None = None) -> None:
        self._public_names = model_names(Path(out))
        titles = {name: title for title, name in self._public_names.items()}
        chosen = [models] if isinstance(models, str) else models
        #: With the paths that drawing an image needs. Nothing of it is to be shown.
        self.stored = Results(out, study, chosen and [titles.get(each, each) for each in chosen])
        self.out, self.study = self.stored.out, self.stored.study
        self.is_reference = self.stored.is_reference
        self._chosen = chosen and [self._public_names.get(each, each) for each in chosen]
        self.designs = {
            self._public_names.get(title, title): public.design(design, self._public_names)
            for title, design in self.stored.designs.items()
        }
        self.models = list(self.designs)

    @cached_property
    def plain_trials(self) -> pd.DataFrame:
        return public.trials(self.stored.plain_trials, self._public_names)

    @cached_property
    def arms(self) -> pd.DataFrame:
        return public.trials(self.stored.arms, self._public_names)

    @cached_property
    def screening_trials(self) -> pd.DataFrame:
        return public.trials(self.stored.screening_trials, self._public_names)

    @cached_property
    def starter_examples(self) -> pd.DataFrame:
        return public.trials(self.stored.starter_examples, self._public_names)

    @cached_property
    def params(self) -> Any:
        """With their paths, since pages draw from them."""
        return self.stored.params

    @property
    def sources(self) -> Sources:
        """The published data that is already on this machine. The published book shows none."""
        if self.is_reference:
            return Sources(allow_starter=True, offline=True, mirror=self.out)
        return Sources(allow_starter=True, offline=True)
