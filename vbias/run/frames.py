"""An output folder's trials as a tidy frame, and its records."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from vbias.design import PLAIN, RESULT, Data, Listing
from vbias.errors import UserError
from vbias.run import store as stores
from vbias.run.columns import in_order
from vbias.run.database import Role
from vbias.run.stored_studies import find_study


def require_run(out: Path) -> None:
    stores.verify(out)
    if not ((out / stores.FILE_NAME).is_file() or stored_runs(out)):
        raise UserError(
            f"{out}: holds no {stores.FILE_NAME}. Run `vbias run` first, or check --out."
        )


def load(out: str | Path, study: str) -> pd.DataFrame:
    """One row for each trial of a study, for every model that was run into the folder `out`."""
    require_run(Path(out))
    find_study(Path(out), study)
    frame = read_arms(Path(out), study)
    if frame.empty:
        raise UserError(f"{out}: holds no trials of {study}. Add it to the params and run them.")
    return in_order(frame, study)


def stored_runs(out: Path) -> list[Data]:
    with stores.reading(out) as store:
        return store.runs()


def stored_designs(out: Path, study: str) -> dict[str, Data]:
    with stores.reading(out) as store:
        return store.designs(study)


def read_arms(out: Path, study: str, models: Sequence[str] | None = None) -> pd.DataFrame:
    """The plain trials, and after them those of each `intervention`."""
    with stores.reading(out) as store:
        designs, arms = store.designs(study), {PLAIN: store.frame(Listing(study), models)}
        tried = {model: each.get("interventions", ()) for model, each in designs.items()}
        for name in dict.fromkeys(name for names in tried.values() for name in names):
            own = [
                model for model in (designs if models is None else models) if name in tried[model]
            ]
            arms[name] = store.frame(Listing(study, name), own)
    labelled = [frame.assign(intervention=name) for name, frame in arms.items()]
    return pd.concat([frame for frame in labelled if len(frame)] or labelled, ignore_index=True)


def read_trials(
    out: Path, study: str, models: Sequence[str] | None = None, purpose: str = RESULT
) -> pd.DataFrame:
    """Those with no intervention."""
    with stores.reading(out) as store:
        return store.frame(Listing(study, PLAIN, purpose), models)


def read_unparsed(
    out: Path, study: str, models: Sequence[str] | None = None, role: Role = "experiment"
) -> pd.DataFrame:
    with stores.reading(out, role) as store:
        return store.unparsed(Listing(study), models)
