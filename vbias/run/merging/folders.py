"""The folders to merge. Each is read from a copy, since a killed run's log is folded in."""

import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from vbias.design import Data
from vbias.errors import UserError, suggest
from vbias.run import store as stores
from vbias.run.database import Row, Store
from vbias.run.merging.shares import Share, Trials
from vbias.run.params import stored_models


@dataclass
class Folder:
    path: Path
    #: The folder that holds the copy of its store.
    copy: Path
    runs: list[Data]
    shares: list[Share]


def read_folder(path: Path, copy: Path, labels: Mapping[str, str], notices: list[str]) -> Folder:
    """`labels` gives some of its models new ones."""
    _copy_store(path, copy)
    try:
        stores.verify(copy)
        with stores.reading(copy) as store:
            runs, shares = store.runs(), list(_shares(store, path))
        _check_labels(path, labels, list(dict.fromkeys(share.model for share in shares)))
        _relabel(runs, shares, labels)
    except UserError as error:
        said = str(error).replace(str(copy), str(path))
        raise UserError(said.replace("choose another --out folder", "leave it out")) from error
    except (ValueError, LookupError, TypeError) as error:
        raise UserError(
            f"{path / stores.FILE_NAME}: a record in it is damaged ({error!r}). Copy it again "
            "from its original or a backup, or leave it out."
        ) from error
    # A label means the model that last ran a study under it, or else that last observed.
    by_age = sorted(shares, key=lambda share: bool(share.main.record["asks"]))
    latest = {share.model: share.main.record["description"] for share in by_age}
    kept = [each for each in shares if each.main.record["description"] == latest[each.model]]
    notices += [
        f"{path}: {each.study} is left out for '{each.model}', because an earlier model of that "
        "label answered it."
        for each in shares
        if each not in kept
    ]
    return Folder(path, copy, runs, kept)


def _copy_store(path: Path, copy: Path) -> None:
    if not (file := path / stores.FILE_NAME).is_file():
        raise UserError(f"{path}: holds no {stores.FILE_NAME}. Name the --out folder of a run.")
    copy.mkdir()
    for suffix, *_ in (before := stores.state(file)):
        shutil.copyfile(f"{file.resolve()}{suffix}", copy / f"{stores.FILE_NAME}{suffix}")
    if stores.state(file) != before:
        raise UserError(f"{path}: a run is writing to it. Merge when that has ended.")


def _shares(store: Store, path: Path) -> Iterator[Share]:
    declared = store.declared()
    for study, model in store.studies_and_models():
        share = Share(study, model, [path], {})
        for listing in store.listings(study, model):
            rows = (Row._make(row[n] for n in Row._fields) for row in store.trials(listing, model))
            share.lists[listing] = Trials(store.designs(*listing)[model], list(rows))
            for own in (store, Store(store.connection, "observer")):
                answered = [row for row in own.trials(listing, model) if row["identity"]]
                share.pixels |= {row["key"]: row["pixels"] for row in answered}
                share.served |= {i: own.served_as(i) for i in {row["identity"] for row in answered}}
        if study in declared:  # as a folder reads them: all under its latest declaration
            share.main.record["declared"] = declared[study]
        yield share


def _check_labels(path: Path, labels: Mapping[str, str], known: list[str]) -> None:
    after = [labels.get(label, label) for label in known]
    for old, new in labels.items():
        if old not in known:
            raise UserError(f"--relabel: {path} has no model '{old}'. {suggest(old, known)}")
        if not new.strip() or len(new) > 100:
            raise UserError(f"--relabel: give '{old}' a label of 1 to 100 characters.")
        if after.count(new) > 1:
            raise UserError(f"--relabel: {path} would have two models '{new}'. Choose another.")


def _relabel(runs: list[Data], shares: list[Share], labels: Mapping[str, str]) -> None:
    for run in runs:
        params, run["models"] = run["params"], [labels.get(each, each) for each in run["models"]]
        for part in (params, *params.get("parts", ())):
            for title, spec in stored_models({"models": part.get("models", ())}).items():
                spec["label"] = labels.get(title, spec["label"])
        if baseline := params.get("baseline"):
            params["baseline"] = labels.get(baseline, baseline)
    for share in (share for share in shares if share.model in labels):
        share.model = share.main.record["spec"]["label"] = labels[share.model]
