"""Joining output folders into a new one. The inputs are only read."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice
from operator import itemgetter
from pathlib import Path
from shlex import quote

from vbias.design import Data
from vbias.errors import UserError
from vbias.io.config import dump_yaml
from vbias.io.files import replacing
from vbias.paths import LOCK_FILE, program
from vbias.run import outputs, reference
from vbias.run import store as stores
from vbias.run.asks import distinct
from vbias.run.database import Store
from vbias.run.merging import replies
from vbias.run.merging.clashes import clashes
from vbias.run.merging.folders import Folder, read_folder
from vbias.run.merging.record import merged_run
from vbias.run.merging.shares import Share, union

MOST_SHOWN = 3
#: A folder, the label of one of its models, and the label to give it.
Relabelling = tuple[Path, str, str]


@dataclass
class _Report:
    """Each conflict either stops the merge or, if the user chose so, is told as it is settled."""

    prefer_first: bool
    notices: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)

    def conflict(self, problem: str, cure: str, settled: str | None) -> None:
        if self.prefer_first and settled:
            self.notices.append(f"{problem}\n  {settled}")
        else:
            self.refusals.append(f"{problem}\n  {cure}")


def merge(
    paths: Sequence[Path],
    out: Path,
    tolerance: float,
    prefer_first: bool = False,
    relabel: Sequence[Relabelling] = (),
    places: Sequence[str] = (),
) -> list[str]:
    """Write the store and the lock file, or nothing, and return what the user should know.

    Log-probabilities within `tolerance` are the same. `places` in `out` must be free too.
    """
    _check_folders(paths, out, relabel)
    outputs.check(out, [*places, LOCK_FILE], paths)
    report = _Report(prefer_first)
    with tempfile.TemporaryDirectory() as scratch:
        folders, draft = [], Path(scratch, "merged")
        for number, path in enumerate(paths):
            labels = {old: new for folder, old, new in relabel if folder.samefile(path)}
            folders.append(read_folder(path, Path(scratch, f"{number}-"), labels, report.notices))
        shares = [share for folder in folders for share in folder.shares]
        _settle_interventions(shares, report)
        united = _in_order_of_params(_united(shares, report), folders)
        # Only an observer's connection may copy observations.
        with stores.writing(draft, "observer") as store:
            _report_replies(replies.gather(folders, store.connection, tolerance), shares, report)
            if report.refusals:
                raise UserError("\n".join(["Nothing was merged.", *dict.fromkeys(report.refusals)]))
            summary = list(_write_trials(store, united))
            lock = _write_runs(store, folders, united, report)
        with outputs.holding(out, [LOCK_FILE]):
            _check_unused(out)
            with replacing(out / stores.FILE_NAME) as copy:  # last: with it, the folder is a run's
                shutil.copyfile(draft / stores.FILE_NAME, copy)
                if lock:
                    outputs.Outputs(out).write_text(out / LOCK_FILE, lock)
    return [*summary, *dict.fromkeys(report.notices)]


def _check_folders(paths: Sequence[Path], out: Path, relabel: Sequence[Relabelling]) -> None:
    real = out.resolve()
    for path in paths:
        if not path.is_dir():
            raise UserError(f"{path}: no such folder. Name the --out folder of a run.")
        if any(each.exists() and each.samefile(path) for each in (real, *real.parents)):
            raise UserError(
                f"--out: {out} is or lies in {path}, and a merge leaves its inputs untouched. "
                "Choose a new folder elsewhere."
            )
    for first, second in combinations(paths, 2):
        if first.samefile(second):
            raise UserError(f"{second}: is the same folder as {first}. Name each once.")
    for folder, _, _ in relabel:
        if not (folder.exists() and any(map(folder.samefile, paths))):
            raise UserError(f"--relabel: {folder} is not one of the folders to merge. Name one.")
    _check_unused(out)


def _check_unused(out: Path) -> None:
    file = out / stores.FILE_NAME
    if os.path.lexists(file) or stores.state(file) or reference.lies_in(out):
        raise UserError(
            f"--out: {out} holds a run already. Choose a new folder, and name this one as an "
            f"input to add to it. For its book alone, run: "
            f"{program()} book {quote(str(out / LOCK_FILE))}"
        )


def _settle_interventions(shares: Sequence[Share], report: _Report) -> None:
    """A name heads one arm of every model and study, so it can have only one text."""
    first: dict[str, tuple[Share, Data]] = {}
    for share in shares:
        for name, cure in list(share.main.record.get("interventions", {}).items()):
            other, meant = first.setdefault(name, (share, cure))
            if keys := [key for key in meant | cure if meant.get(key) != cure.get(key)]:
                share.drop_intervention(name)
                report.conflict(
                    f"The intervention '{name}' has one {' and '.join(keys)} for '{other.model}' "
                    f"in {other.origin}, and another for '{share.model}' in {share.origin}.",
                    "Rename one in its params and run them again, which asks nothing that is "
                    "stored, or leave out the second with --prefer-first.",
                    "The second is left out.",
                )


def _report_replies(found: replies.Disagreements, shares: Sequence[Share], report: _Report) -> None:
    def in_words(key: str) -> str:
        named = (
            f"'{share.model}', {listing}, {row.item} in {row.condition}"
            for share in shares
            for listing, trials in share.lists.items()
            for row in trials.rows
            if row.key == key
        )
        return next(named, f"the trial {key}, which counts in no result")

    for (first, second), own in found.items():
        report.conflict(
            f"{first} and {second} hold different replies to {len(own):,} of the same trials:"
            + "".join(f"\n  {in_words(key)}: {how}" for key, how in own[:MOST_SHOWN]),
            "Put the folder that you trust first and add --prefer-first, or leave one out.",
            f"Those of {first} are kept.",
        )


def _united(shares: Sequence[Share], report: _Report) -> list[Share]:
    """One for each study and model. A share that clashes with an earlier one is left out."""
    kept: dict[tuple[str, str], Share] = {}
    for share in shares:
        found = [
            (other, clash) for other in kept.values() for clash in islice(clashes(other, share), 1)
        ]
        for other, (why, cure, is_final) in found:
            report.conflict(
                f"{share.study}: '{share.model}' in {share.origin} cannot join '{other.model}' in "
                f"{other.origin}: {why}.",
                f"{cure}." if is_final else f"{cure}, or leave these out with --prefer-first.",
                None if is_final else f"Those of {share.origin} are left out.",
            )
        if not found:
            same = kept.get((share.study, share.model))
            kept[share.study, share.model] = union(same, share) if same else share
    for first, second in combinations(kept.values(), 2):
        ours, theirs = first.main.cells.keys(), second.main.cells.keys()
        if first.study == second.study and ours and theirs and ours.isdisjoint(theirs):
            report.notices.append(
                f"{first.study}: '{first.model}' and '{second.model}' have no trial in common, so "
                "they cannot be compared in pairs."
            )
    return list(kept.values())


def _in_order_of_params(shares: Sequence[Share], folders: Sequence[Folder]) -> list[Share]:
    """A store lists trials as their stages ended."""
    runs = [run for folder in folders for run in reversed(folder.runs)]
    models = [model for run in runs for model in run["models"]] + [each.model for each in shares]
    names = [name for run in runs for name in run["params"]["studies"]]
    names += [each.study for each in shares]  # an observer's are in no run
    return sorted(shares, key=lambda each: (models.index(each.model), names.index(each.study)))


def _write_trials(store: Store, shares: Sequence[Share]) -> Iterator[str]:
    """Yields a line on each list."""
    query = "SELECT key FROM experiments UNION SELECT key FROM observations"
    answered = {key for (key,) in store.connection.execute(query)}
    for share in shares:
        for listing, trials in share.lists.items():
            with store.connection:
                store.list_trials(listing, share.model, trials.record, trials.rows)
            gaps = sum(row.key not in answered for row in trials.rows)
            lacking = f" ({gaps:,} without a reply)" if gaps else ""
            count = f"{len(trials.rows):,} trials{lacking}"
            yield f"{listing}: '{share.model}' has {count}, from {share.origin}."


def _write_runs(
    store: Store, folders: Sequence[Folder], shares: Sequence[Share], report: _Report
) -> str | None:
    """Every folder's history by date, and then the merge. Returns the text of its lock file."""
    for run in sorted(distinct(*(each.runs for each in folders)), key=itemgetter("started_at")):
        store.begin_run(run)
    if not (of_studies := [share for share in shares if share.main.record["asks"]]):
        return None
    record, notices = merged_run(folders, of_studies)
    report.notices += notices
    origins = {"folders": [str(each.path) for each in folders], "notices": report.notices}
    store.begin_run(record | {"merged": origins})
    return dump_yaml(json.loads(json.dumps(record["params"])))  # as stored, with no YAML aliases
