"""The folders to merge. Each is read from a copy, since even opening a store can change it."""

import json
import shutil
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from vbias.design import arm_of, examples_of, screening_of
from vbias.errors import UserError, suggest
from vbias.run import store as stores
from vbias.run.merging import rewriting
from vbias.run.merging.listings import Answer, Listing, Row, Share
from vbias.run.params import stored_models
from vbias.run.screening import Choice
from vbias.run.store import measured, served_model
from vbias.run.stored_params import STARTER, Data, asks_of, spec_of

#: A store, and the logs in which a killed run leaves its last replies.
STORE_FILES = [f"{stores.FILE_NAME}{suffix}" for suffix in ("", "-wal", "-journal")]
#: By the name that they are listed under, and their model.
_Listed = Mapping[tuple[str, str], Listing]


@dataclass
class Folder:
    path: Path
    #: The folder that holds the copy of its store.
    copy: Path
    runs: list[Data]
    #: By key.
    answers: dict[str, Answer]
    shares: list[Share] = field(default_factory=list)
    #: By label, the model that last ran under it, and its file.
    descriptions: dict[str, Data] = field(default_factory=dict)
    specs: dict[str, Data] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


def read_folder(path: Path, copy: Path, labels: Mapping[str, str]) -> Folder:
    """`labels` gives some of its models new ones."""
    _copy_store(path, copy)
    try:
        stores.verify(copy)
        with stores.reading(copy) as store:
            runs, declared = rewriting.current(store.runs()), store.declared()
            listed, answers = _listings(store.connection), _answers(store.connection)
        _check_labels(path, labels, list(dict.fromkeys(model for _, model in listed)))
        folder = Folder(path, copy, runs, answers)
        return _sorted_out(folder, _relabelled(runs, listed, labels), declared)
    except UserError as error:
        said = str(error).replace(str(copy), str(path))
        raise UserError(said.replace("choose another --out folder", "leave it out")) from error
    except (ValueError, LookupError, TypeError) as error:
        raise UserError(
            f"{path / stores.FILE_NAME}: a record in it is damaged ({error!r}). Copy it again "
            "from its original or a backup, or leave it out."
        ) from error


def _copy_store(path: Path, copy: Path) -> None:
    if not (path / stores.FILE_NAME).is_file():
        raise UserError(f"{path}: holds no {stores.FILE_NAME}. Name the --out folder of a run.")
    real = (path / stores.FILE_NAME).resolve()  # the logs lie beside a link's target
    files = {name: Path(f"{real}{name.removeprefix(stores.FILE_NAME)}") for name in STORE_FILES}

    def state() -> dict[str, tuple[int, int]]:
        found = {name: file.stat() for name, file in files.items() if file.exists()}
        return {name: (each.st_size, each.st_mtime_ns) for name, each in found.items()}

    copy.mkdir()
    for name in (before := state()):
        shutil.copyfile(files[name], copy / name)
    if state() != before:
        raise UserError(f"{path}: a run is writing to it. Merge when that has ended.")


def _listings(database: sqlite3.Connection) -> _Listed:
    trials = f"""SELECT {", ".join(Row._fields)} FROM trials
                 WHERE study = ? AND model = ? ORDER BY position"""
    designs = database.execute("SELECT study, model, record FROM designs ORDER BY rowid")
    return {
        (name, model): Listing(
            rewriting.current(json.loads(record)),
            [Row(*row) for row in database.execute(trials, (name, model))],
        )
        for name, model, record in designs.fetchall()
    }


def _answers(database: sqlite3.Connection) -> dict[str, Answer]:
    rows = database.execute("SELECT * FROM experiments UNION ALL SELECT * FROM observations")
    return {
        row["key"]: Answer(row["identity"], row["pixels"], served_model(measured(row)))
        for row in rows
    }


def _check_labels(path: Path, labels: Mapping[str, str], known: list[str]) -> None:
    after = [labels.get(label, label) for label in known]
    for old, new in labels.items():
        if old not in known:
            raise UserError(f"--relabel: {path} has no model '{old}'. {suggest(old, known)}")
        if not new.strip() or len(new) > 100:
            raise UserError(f"--relabel: give '{old}' a label of 1 to 100 characters.")
        if after.count(new) > 1:
            raise UserError(f"--relabel: {path} would have two models '{new}'. Choose another.")


def _relabelled(runs: list[Data], listed: _Listed, labels: Mapping[str, str]) -> _Listed:
    """The listings under their new labels. The records of both are changed in place."""
    for run in runs:
        params, run["models"] = run["params"], [labels.get(each, each) for each in run["models"]]
        for part in (params, *params.get("parts", ())):
            for title, spec in stored_models({"models": part.get("models", ())}).items():
                spec["label"] = labels.get(title, spec["label"])
        if baseline := params.get("baseline"):
            params["baseline"] = labels.get(baseline, baseline)
    for (_, model), listing in listed.items():
        if model in labels and (choice := listing.record.get("screening")):
            old, new = map(Choice(**choice).in_words, (model, labels[model]))
            listing.record["notes"] = [new if n == old else n for n in listing.record["notes"]]
    return {(name, labels.get(model, model)): each for (name, model), each in listed.items()}


def _sorted_out(folder: Folder, listed: _Listed, declared: Data) -> Folder:
    """With its shares and models. Lists of trials that a later run gave up are left behind."""
    names = {name for run in folder.runs for name in run["params"]["studies"]}
    beside = {each(name) for name in names for each in (screening_of, examples_of)}
    mains = {
        key: each for key, each in listed.items() if key[0] not in beside and "+" not in key[0]
    }
    for (_, model), main in sorted(mains.items(), key=lambda each: each[0][0] in names):
        folder.descriptions[model] = main.record["description"]
        folder.specs[model] = spec_of(folder.runs, model, main.record["description"])
    for (study, model), main in mains.items():
        record = main.record
        if record["description"] != folder.descriptions[model]:
            folder.notices.append(
                f"{folder.path}: {study} is left out for '{model}', because an earlier model of "
                "that label answered it."
            )
            continue
        if study in declared:  # as a folder reads them: all under its latest declaration
            record["declared"] = declared[study]
        kept = [study, *(arm_of(study, name) for name in record.get("interventions", ()))]
        kept += [examples_of(study), *[screening_of(study)] * ("screening" in record)]
        own = {name: listed[name, model] for name in kept if (name, model) in listed}
        on_starter = any(STARTER in each for each in main.sources.values())
        asks = asks_of(folder.runs, model, study, record, on_starter) if study in names else []
        asks = [ask._replace(section=rewriting.completed(ask.section, study)) for ask in asks]
        keys = (row.key for listing in own.values() for row in listing.rows)
        answers = {key: folder.answers[key] for key in keys if key in folder.answers}
        folder.shares.append(Share(study, model, [folder.path], own, asks, answers))
    return folder
