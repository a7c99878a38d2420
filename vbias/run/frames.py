"""Stored trials as a tidy frame. Replies are parsed here, on reading."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from vbias.design import PLAIN, arm_of
from vbias.errors import UserError
from vbias.run import reference, vetting
from vbias.run import store as stores
from vbias.run.statuses import parse_trials
from vbias.run.stored_studies import find_study
from vbias.trial import LEADING_COLUMNS


def require_run(out: Path) -> None:
    if not ((out / stores.FILE_NAME).is_file() or reference.lies_in(out)):
        raise UserError(
            f"{out}: holds no {stores.FILE_NAME}. Run `vbias run` first, or check --out."
        )
    stores.verify(out)


def load(out: str | Path, study: str) -> pd.DataFrame:
    """One row for each trial of a study, for every model that was run into the folder `out`."""
    require_run(Path(out))
    find_study(Path(out), study)
    frame = read_arms(Path(out), study)
    if frame.empty:
        raise UserError(f"{out}: holds no trials of {study}. Add it to the params and run them.")
    return frame


def stored_runs(out: Path) -> list[dict[str, Any]]:
    if reference.lies_in(out):
        return [reference.record(out)["run"]]
    with stores.reading(out) as store:
        return store.runs()


def stored_designs(out: Path, listed_as: str) -> dict[str, dict[str, Any]]:
    if reference.lies_in(out):
        return dict(reference.record(out)["designs"].get(listed_as, {}))
    with stores.reading(out) as store:
        return store.designs(listed_as)


def read_arms(out: Path, study: str, models: Sequence[str] | None = None) -> pd.DataFrame:
    """The plain trials, and after them those of each `intervention`."""
    arms = {PLAIN: read_trials(out, study, models)}
    designs = stored_designs(out, study)
    for name in dict.fromkeys(
        n for each in designs.values() for n in each.get("interventions", ())
    ):
        tried = [m for m in models or designs if name in designs[m].get("interventions", ())]
        arms[name] = read_trials(out, study, tried, arm_of(study, name))
    labelled = [frame.assign(intervention=name) for name, frame in arms.items()]
    return pd.concat([frame for frame in labelled if len(frame)] or labelled, ignore_index=True)


def read_trials(
    out: Path, study: str, models: Sequence[str] | None = None, listed_as: str | None = None
) -> pd.DataFrame:
    if reference.lies_in(out):
        frame = reference.read_trials(out, listed_as or study, models)
        return frame if len(frame) else pd.DataFrame(columns=LEADING_COLUMNS)
    frame = read_unparsed(out, listed_as or study, models)
    return frame if frame.empty else parse_trials(frame, study)


def read_unparsed(
    out: Path, study: str, models: Sequence[str] | None = None, role: stores.Role = "experiment"
) -> pd.DataFrame:
    """The trials with their facts and their replies' measures as columns."""
    rows = []
    with stores.reading(out, role) as store:
        served_as = cache(store.served_as)
        for model in store.designs(study) if models is None else models:
            for stored in store.trials(study, model):
                row, measures = dict(stored), stores.measured(stored)
                del row["measures"]
                first, served = served_as(row.pop("identity")), stores.served_model(measures)
                if served and served != first:
                    row["error"] = vetting.changed_model(str(first), served)
                facts = json.loads(row.pop("facts"))
                rows.append(row | facts | measures)
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=LEADING_COLUMNS)
