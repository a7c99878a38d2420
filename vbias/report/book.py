"""From a store to the ledger, the executed notebooks and the book."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from vbias import claims, studies
from vbias.digest import digest, tree_digest
from vbias.errors import UserError
from vbias.io.export import as_csv
from vbias.io.sources import Sources
from vbias.paths import PACKAGE, SHIPPED
from vbias.report import code_address, notebook_files, numbers
from vbias.report.notebooks import Notebook, execute_all
from vbias.report.profile import by_model
from vbias.report.public_results import PublicResults, model_names, public_run
from vbias.report.site import build_site
from vbias.run import outputs, profiles, recomputed, reference
from vbias.run import store as stores
from vbias.run.outputs import Outputs
from vbias.run.results import Results, latest_run
from vbias.run.stored_studies import find_study

FIGURE_WIDTH = 7.0
_HELPS, _REPORT = "What helps?", "Reproducibility report"
#: Where a build writes, within the output folder.
PLACES = (
    *("html", numbers.FOLDER, "notebooks", "tables", "figures", "recomputed"),
    *("claims.csv", "profile.csv"),
    *(".build/claims", ".build/notebooks.json", ".build/book.digest"),
)


class Book(NamedTuple):
    front_page: Path
    #: It calls the models by their stored titles.
    ledger: pd.DataFrame
    executed: int
    #: The pages of results, in the book's order.
    pages: list[str]


def build_book(
    out: Path, names: Sequence[str], sources: Sources, numbers_only: bool = False
) -> Book:
    """The book of these studies, for the models of the folder's latest run.

    `numbers_only` builds the book for sharing instead, and leaves any full one as it is.
    """
    with outputs.holding(out, PLACES):
        if numbers_only:  # it executes no study's page, and so reads the tables that there are
            return _build_numbers(out.resolve(), names)
        for name in names:
            recomputed.refresh(out, name, sources)
        return _build(out.resolve(), names)


def build_published_book(out: Path, recompute: bool = False) -> Book:
    """The book of the reference run, from nothing but what is stored with the project.

    `recompute` takes the authors' side from their released files instead, where those can be had.
    """
    if (out / stores.FILE_NAME).exists() or out.resolve() == reference.FOLDER.resolve():
        raise UserError(f"{out}: holds a run already. Give the published book another --out.")
    code_url = code_address.read()
    with outputs.holding(out, [*PLACES, reference.RECORD, reference.TRIALS]):
        with tempfile.TemporaryDirectory() as copy:
            reference.copy_to(Path(copy))
            files = Outputs(out)
            files.mirror(Path(copy, reference.TRIALS), out / reference.TRIALS)
            files.copy(Path(copy, reference.RECORD), out / reference.RECORD)
        names = list(latest_run(out)["params"]["studies"])
        sources = Sources(allow_starter=True) if recompute else None
        for name in names:
            if sources:
                recomputed.refresh(out, name, sources)
            else:
                recomputed.use_stored(out, name, recomputed.BY_CHOICE)
        return _build(out.resolve(), names, code_url)


def shortfalls(out: Path, names: Iterable[str]) -> Iterator[str]:
    """A line for each study that could not be recomputed in full."""
    for name in names:
        if why := recomputed.origin(out, name).get("stored_because"):
            yield f"Warning: {name}: the recomputed tables are the stored ones, because {why}."
        if found := recomputed.problems(out, name):
            more = f" Its overview names {len(found) - 1} more." * (len(found) > 1)
            yield f"Warning: {name}: {' '.join(found[0].problem.split())}{more}"


def _build(out: Path, names: Sequence[str], code_url: str = "") -> Book:
    parts, computing = {}, []
    titles = [find_study(out, name).title for name in names]
    for name, title in zip(names, titles, strict=True):
        inputs = _inputs(out, name)
        keep_verdicts(out, name, inputs)
        pages = _pages(out, name, inputs)
        first = [each for each in pages if each.name in find_study(out, name).paper.pages]
        computing += first
        is_shared = [*titles, _HELPS, _REPORT].count(title) > 1
        parts[f"{title} ({name})" if is_shared else title] = [
            each if each in first else replace(each, after=first) for each in pages
        ]
    run = {key: value for key, value in latest_run(out).items() if key != "started_at"}
    settings = run, tree_digest([reference.FOLDER, notebook_files.STORIES])
    everything = digest([part[0].inputs for part in parts.values()], settings)
    helps, (front, *report) = (
        [
            replace(
                each,
                own_parameters={
                    "studies": list(names),
                    "code_url": code_url,
                    **each.own_parameters,
                },
                after=computing,
            )
            for each in chapter(name, everything)
        ]
        for name in ("helps", "report")
    )
    front = replace(front, chapter="", after=[each for part in parts.values() for each in part])
    if helps and any(Results(out, name).interventions for name in names):
        parts[_HELPS] = helps
    parts[_REPORT] = report
    notebooks = [front, *(each for part in parts.values() for each in part)]
    _refuse_shared_names(notebooks)
    _remove_others(out, notebooks)
    parameters = {"out": str(out), "models": None, "width": FIGURE_WIDTH}
    # The report's pages take longest, and at the end would leave cores idle.
    in_order = sorted(
        notebooks, key=lambda each: (each is front, bool(each.after), each.chapter != "report")
    )
    executed = execute_all(in_order, out, parameters)
    ledger = _saved_ledger(out, names)
    return Book(build_site(out, front, parts), ledger, executed, [each.page for each in notebooks])


def _build_numbers(out: Path, names: Sequence[str]) -> Book:
    """Its pages are executed and built in a folder that holds the numbers and nothing else."""
    for name in names:
        keep_verdicts(out, name)
    ledger = _saved_ledger(out, names)
    found = numbers.gather(out, names)
    index, each_study = sorted((SHIPPED / "notebooks/_numbers_only").glob("*.py"))
    front, parts = Notebook(index, "", "index"), {}
    with tempfile.TemporaryDirectory() as folder:
        found.write(apart := Path(folder))
        for each in found.headings:
            (source := apart / "sources" / each.name / each_study.name).parent.mkdir(parents=True)
            titled = each_study.read_text("utf-8").replace("The study's title", each.title)
            source.write_text(titled, "utf-8")
            parts[each.title] = [Notebook(source, each.name, "numbers", "", {"study": each.name})]
        notebooks = [front, *(page for (page,) in parts.values())]
        executed = execute_all(notebooks, apart, {"out": folder, "width": FIGURE_WIDTH})
        site = build_site(apart, front, parts, with_prose=False).parent
        Outputs(out).mirror(site, out / numbers.FOLDER)
    pages = [each.page for each in notebooks]
    return Book(out / numbers.FOLDER / "index.html", ledger, executed, pages)


def _saved_ledger(out: Path, names: Sequence[str]) -> pd.DataFrame:
    """The profile is saved beside it."""
    every = [PublicResults(out, name) for name in names]
    ledgers = [each.findings("*") for each in every]
    ledger = pd.concat(ledgers, ignore_index=True).astype({"primary": bool})
    for name, table in ("claims", ledger), ("profile", profiles.table_of(by_model(every))):
        with Outputs(out).writing(out / f"{name}.csv") as draft:
            draft.write_bytes(as_csv(table))
    titles = {name: title for title, name in model_names(out).items()}
    return ledger.replace({"model": titles})


def chapter(name: str, inputs: str = "") -> list[Notebook]:
    return [
        Notebook(path, name, page, inputs, notebook_files.pages_of(path)[page])
        for page, path in notebook_files.of_chapter(name).items()
    ]


def _pages(out: Path, study: str, inputs: str) -> list[Notebook]:
    """A study of one's own starts with the default pages, which its own may replace."""
    shared = notebook_files.of_chapter("shared")
    defaults = [] if study in studies.NAMES else ["overview", "examples"]
    pages = [Notebook(shared[name], study, name, inputs, {"study": study}) for name in defaults]
    pages += chapter(study, inputs)
    if baseline := public_run(out)["params"].get("baseline"):
        named = {"study": study, "baseline": baseline}
        pages.append(Notebook(shared["baseline"], study, "baseline", inputs, named))
    return list({page.name: page for page in pages}.values())


def _inputs(out: Path, study: str) -> str:
    """The digest of all that a study's pages read."""
    results = Results(out, study)
    with stores.reading(out) as store:
        listed = (
            store.trials(each, model)
            for model in results.models
            for each in store.listings(study, model)
        )
        trials = [digest(*row) for rows in listed for row in rows]
        declared = store.declared().get(study)
    files = [PACKAGE / "report", recomputed.STORED / study, out / reference.TRIALS]
    return digest(
        recomputed.code_digest(study),
        (tree_digest(files), recomputed.origin(out, study)),
        (results.models, results.designs, trials, declared, model_names(out)),
        latest_run(out)["params"].get("examples"),
    )


def keep_verdicts(out: Path, study: str, inputs: str | None = None) -> None:
    """Save the verdicts on the run for the pages, unless their inputs are unchanged."""
    inputs = inputs or _inputs(out, study)
    path = claims.ledger_path(out, study)
    stamp = path.with_suffix(".digest")
    if not (path.is_file() and stamp.is_file() and stamp.read_text("utf-8") == inputs):
        results, files = PublicResults(out, study), Outputs(out)
        with files.writing(path) as draft:
            claims.write_ledger(results.verdicts, draft)
        files.write_text(stamp, inputs)


def _refuse_shared_names(notebooks: Sequence[Notebook]) -> None:
    """A page `a` saves its outputs as `a-….csv`, which a page `a-b` would take for its own."""
    for one, other in permutations(notebooks, 2):
        if other.page.casefold().startswith((f"{one.page}-".casefold(), f"{one.page}.".casefold())):
            raise UserError(
                f"{other.source}: its tables and figures could get the same names as those of "
                f"{one.source}. Rename it, with _ in place of - and ."
            )


def _remove_others(out: Path, notebooks: Sequence[Notebook]) -> None:
    """Drop the pages of an earlier build that this one lacks: they may show another model."""
    folder, pages = out / "notebooks", {notebook.executed(out) for notebook in notebooks}
    for stale in set(folder.glob("*/*.ipynb")) - pages:
        Outputs(out).remove(
            [*Notebook(stale, stale.parent.name, stale.stem).saved_files(out), stale]
        )
