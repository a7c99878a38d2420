"""Writing a finished run into `book/reference/`."""

import json
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import pandas as pd

from vbias.design import EXAMPLES, Data, Listing
from vbias.errors import UserError
from vbias.io.export import as_csv
from vbias.report import profile, profile_figure, public
from vbias.report.public_results import model_names
from vbias.run import findings, origins, reference
from vbias.run import store as stores
from vbias.run.database import FORMAT_VERSION
from vbias.run.results import latest_run
from vbias.run.stored_studies import find_study
from vbias.study import Study

#: A reply that repeats this many words of a benchmark's text in a row has them cut out.
QUOTED_WORDS = 6
CUT = "[…]"
_SAME_TRIAL = ("model", "item", "condition", "key")
_WORD = re.compile(r"\w+")


def publish(out: Path, target: Path = reference.FOLDER) -> None:
    run, names = latest_run(out), model_names(out)
    tables, designs = {}, defaultdict[Listing, Data](dict)
    with stores.reading(out) as store:
        for study in run["params"].get("studies", ()):
            models = defaultdict(list)
            for model in run["models"]:
                for listing in store.listings(study, model):
                    models[listing].append(model)
                    designs[listing][names[model]] = public.design(
                        store.designs(*listing)[model], names
                    )
            frames = ((listing, store.frame(listing, own)) for listing, own in models.items())
            listed = {listing: public.trials(each, names) for listing, each in frames if len(each)}
            for listing, table in _publishable(listed, find_study(out, study)).items():
                tables[listing] = _with_kept(table, target, listing)
                if gaps := (tables[listing]["status"] == "error").sum():
                    raise UserError(
                        f"{out}: {gaps} trials of {listing} have no reply. Finish the run."
                    )
        if not tables:
            raise UserError(
                f"{out}: holds no run. Make one with `vbias run params/reference.yaml`."
            )
        tables, asked = origins.traced(tables, store.runs())
    shutil.rmtree(target / reference.TRIALS, ignore_errors=True)
    (target / reference.TRIALS).mkdir(parents=True)
    for listing, table in tables.items():
        reference.trials_path(target, listing).write_text("".join(_lines(table)), "utf-8")
    listings = [
        {"listing": each._asdict(), "designs": own, "columns": list(tables.get(each, ()))}
        for each, own in designs.items()
    ]
    # A run that asked nothing new must not put its date and hardware on the replies.
    shown = public.run(run, names) | {name: asked[-1][name] for name in origins.CIRCUMSTANCES}
    record = {"format": FORMAT_VERSION, "run": shown, "asked": asked, "listings": listings}
    (target / reference.RECORD).write_text(json.dumps(record, indent=1) + "\n", "utf-8")
    write_headline(target)


def is_ours(trials: pd.DataFrame, study: Study) -> pd.Series:
    """Whether a trial's words are all of our own making."""
    return trials["source"].isin(study.made)


def _publishable(
    listed: Mapping[Listing, pd.DataFrame], study: Study
) -> dict[Listing, pd.DataFrame]:
    """A reply may repeat any of the study's questions, not only those of its own listing."""
    tables = {
        name: reference.with_hashes(each).assign(seconds=each["seconds"].astype(float).round(3))
        for name, each in listed.items()
    }
    borrowed = {
        name: table[~is_ours(table, study)]
        for name, table in tables.items()
        if study.quoted and name.purpose != EXAMPLES and not is_ours(table, study).all()
    }
    theirs = set().union(*(_phrases_of(each, study.quoted) for each in borrowed.values()))
    for name, trials in borrowed.items():
        cut = without_quotations(trials, study.quoted, theirs)
        tables[name] = pd.concat([tables[name].drop(trials.index), cut]).sort_index()
    return tables


def _with_kept(table: pd.DataFrame, target: Path, name: Listing) -> pd.DataFrame:
    """A trial that was not asked again keeps its published row, with the scores that it has."""
    if not ((table["status"] == "error").any() and reference.lies_in(target)):
        return table
    asked = reference.record(target)["asked"]
    earlier = {
        tuple(row[each] for each in _SAME_TRIAL): row
        | {"stored_at": asked[row["asked_in"]]["started_at"]}
        for row in reference.rows(target, name)
    }
    rows = [
        earlier.get(tuple(row[each] for each in _SAME_TRIAL), row)
        if row["status"] == "error"
        else row
        for row in table.to_dict("records")
    ]
    return pd.DataFrame(rows, columns=table.columns)


def write_headline(folder: Path) -> None:
    """The models' profiles, and for the README the first one's figure."""
    table = profile.gather(findings.results_in(folder))
    (folder / "profile.csv").write_bytes(as_csv(table.round(6)))
    first = table[table["model"] == table["model"].iloc[0]]
    profile_figure.draw(first, width=7).savefig(folder / "profile.png")


def _phrases_of(trials: pd.DataFrame, columns: Iterable[str]) -> set[str]:
    texts = trials.filter(items=list(columns)).stack().explode().dropna().unique()
    return {phrase for text in texts for phrase, _, _ in phrases(text)}


def without_quotations(
    trials: pd.DataFrame, quoted: Iterable[str], other_phrases: Iterable[str] = ()
) -> pd.DataFrame:
    """The trials with these columns emptied, and with what replies repeat of them cut out."""
    quoted = [name for name in quoted if name in trials]
    theirs = _phrases_of(trials, quoted).union(other_phrases)
    emptied = {
        name: trials[name].map(lambda cell: [""] * len(cell) if isinstance(cell, list) else None)
        for name in quoted
    }
    replies = trials["reply"].map(lambda reply: _cut(reply, theirs), na_action="ignore")
    return trials.assign(**emptied, reply=replies)


def phrases(text: str) -> Iterator[tuple[str, int, int]]:
    """Every run of `QUOTED_WORDS` words, in lower case, with its start and end in the text."""
    words = list(_WORD.finditer(text))
    for first in range(len(words) - QUOTED_WORDS + 1):
        run = words[first : first + QUOTED_WORDS]
        yield " ".join(word[0].lower() for word in run), run[0].start(), run[-1].end()


def _cut(reply: str, theirs: set[str]) -> str:
    parts, kept_from = [], 0
    for phrase, start, end in phrases(reply):
        if phrase in theirs:
            if start >= kept_from:
                parts += [reply[kept_from:start], CUT]
            kept_from = end
    return "".join([*parts, reply[kept_from:]])


def _lines(table: pd.DataFrame) -> Iterator[str]:
    for row in table.to_dict("records"):
        filled = {name: cell for name, cell in row.items() if pd.isna(cell) is not True}
        yield json.dumps(filled, ensure_ascii=False, separators=(",", ":"), allow_nan=False) + "\n"
