"""Labelling a folder for real, into the store's observations."""

from pathlib import Path

import pandas as pd

from vbias.design import Design
from vbias.models.base import ModelSpec
from vbias.run import runner
from vbias.run.designs import for_every_model
from vbias.run.frames import read_unparsed
from vbias.run.params import Params
from vbias.run.statuses import parse_trials
from vbias.studies.judge.form import Questionnaire
from vbias.studies.judge.own_items import Folder
from vbias.studies.judge.protocol import production_trials

#: The name of the observer's list of trials in a store, beside the audit's.
LISTED_AS = "judge observations"


def observe(
    questionnaire: Questionnaire, folder: Folder, models: list[ModelSpec], out: Path
) -> runner.Summary:
    """Fill in the form for each image. No argument can carry a research question."""
    if type(questionnaire) is not Questionnaire:
        raise TypeError("observe takes Form.questionnaire(), which leaves the suspect behind")
    trials = [
        trial
        for name, image in folder.images.items()
        for trial in production_trials(questionnaire, name, image)
    ]
    design = Design(trials, [f"Left out {reason}" for reason in folder.left_out.values()])
    params = Params.model_validate({"models": models, "studies": {}})
    return runner.run(params, out, for_every_model(params, {LISTED_AS: design}), "observer")


def read_observations(out: Path, models: list[str]) -> pd.DataFrame:
    """A row for each model and image: its fields, and `ok` or why some of them are empty."""
    trials = read_unparsed(out, LISTED_AS, models, "observer")
    rows: dict[tuple[str, str], dict[str, str | None]] = {}
    statuses: dict[tuple[str, str], str] = {}
    for trial in [] if trials.empty else parse_trials(trials, "judge").to_dict("records"):
        key = (trial["model"], trial["item"])
        rows.setdefault(key, {"image": trial["item"]}).update(trial["given"])
        if trial["status"] != "ok":
            statuses[key] = trial["status"]
    return pd.DataFrame(
        row | {"judge_model": key[0], "judge_status": statuses.get(key, "ok")}
        for key, row in rows.items()
    )
