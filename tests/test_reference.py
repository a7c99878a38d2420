"""The stored reference run, held against the code that would make it now."""

import fnmatch
import json
import re
from functools import partial

import pandas as pd
import pytest

import vbias
from tests.support import page_texts
from vbias import studies
from vbias.design import PLAIN, Listing
from vbias.images import pixel_digest
from vbias.paths import SHIPPED
from vbias.report import paper_map, profile
from vbias.report.book import chapter
from vbias.run import findings, reference
from vbias.run.baselines import BaselineSpec
from vbias.run.designs import auto_sections, design_run, ladder_of
from vbias.run.frames import stored_designs
from vbias.run.params import read_params
from vbias.run.results import Results, latest_run
from vbias.run.screening import Choice, screen
from vbias.run.statuses import parse_trials
from vbias.tools import publishing

FOLDER, MAIN = reference.FOLDER, "smolvlm-500m"
PARAMS = read_params(SHIPPED / "params/reference.yaml")
EACH_STUDY = pytest.mark.parametrize("study", studies.NAMES)


def designed(params):
    """With `source: auto` on the steps that the reference run took."""
    choices = {
        (title, study): Choice(**stored_designs(FOLDER, study)[title]["screening"])
        for title, study in auto_sections(params)
    }
    return design_run(params, choices=choices)


@pytest.fixture(scope="module")
def designs(mirror):
    return designed(PARAMS)


def as_frame(design):
    rows = [
        {"item": t.item, "condition": t.condition, "system": t.system, "prompt": t.prompt}
        | {"reply": None, "trial": t, "on": t.facts.get("rung", "")}
        for t in design.trials
    ]
    return reference.with_hashes(pd.DataFrame(rows)).drop(columns=["reply", "reply_hash"])


def with_trials(study, designs):
    """The stored rows, each beside the trial that the code now makes for it."""
    made = pd.concat(
        as_frame(design).assign(model=model, intervention=arm)
        for model, own in designs.items()
        for arm, design in arms(study, own).items()
    ).drop(columns="system")
    stored = vbias.load(FOLDER, study).drop(columns="prompt")
    keys = ["model", "intervention", "on", "item", "condition", "prompt_hash"]
    return stored.assign(on=stored["rung"].fillna("")).merge(made, "left", keys, validate="1:1")


def arms(study, own):
    names = [PLAIN, *own[Listing(study)].interventions]
    return {name: own[Listing(study, name)] for name in names}


@EACH_STUDY
def test_its_replies_alone_take_todays_screening_to_the_same_tasks(study, mirror):
    results, sections = Results(FOLDER, study), auto_sections(PARAMS)
    stored = results.screening_trials.set_index(["model", "step", "item", "condition"], drop=False)
    able = BaselineSpec(model="guesser").resolve()

    def ask(title, design):
        asked = [(title, t.facts["step"], t.item, t.condition) for t in design.trials]
        return stored.loc[asked].reset_index(drop=True)

    for title in set(stored["model"]):
        ladder = ladder_of(study, sections[title, study], PARAMS.sources())
        choice = screen(study, ladder, able, partial(ask, title))
        assert choice.step == results.designs[title]["screening"]["step"]


def test_it_is_small_real_and_of_the_shipped_params():
    assert sum(file.stat().st_size for file in FOLDER.rglob("*")) < 20_000_000
    stored, written = latest_run(FOLDER)["params"], PARAMS.model_dump(mode="json")
    for was, now in zip([stored, *stored["parts"]], [written, *written["parts"]], strict=True):
        read = {name: studies.get(name).params(**each) for name, each in was["studies"].items()}
        assert {name: each.model_dump(mode="json") for name, each in read.items()} == now["studies"]
        assert [each["model"] for each in was["models"]] == [
            each["model"] for each in now["models"]
        ]
        assert all(re.fullmatch("[0-9a-f]{40}", each["revision"]) for each in was["models"])


@EACH_STUDY
def test_the_code_still_asks_what_was_asked(study, designs):
    rows = with_trials(study, designs)
    assert rows["trial"].notna().all() and not (rows["status"] == "error").any()
    counted = rows.query("model == @MAIN")["intervention"].value_counts().to_dict()
    assert counted == {name: len(each.trials) for name, each in arms(study, designs[MAIN]).items()}


@pytest.mark.slow  # another Pillow or FreeType may fairly fail it
@EACH_STUDY
def test_the_code_still_draws_what_was_shown(study, designs):
    rows = with_trials(study, designs).dropna(subset="pixels").drop_duplicates(["on", "condition"])
    assert [pixel_digest(trial.image.render()) for trial in rows["trial"]] == list(rows["pixels"])


@EACH_STUDY
def test_the_stored_scores_are_what_the_parsers_now_give(study, designs):
    rows = with_trials(study, designs)
    rows = rows[~rows["reply"].str.contains(publishing.CUT, regex=False)].reset_index(drop=True)
    facts = pd.DataFrame([json.loads(json.dumps(dict(trial.facts))) for trial in rows["trial"]])
    raw = ["study", "model", "item", "condition", "prompt", "reply", "finish", "error"]
    raw += ["logprob_sums", "token_counts", "option_logprobs"]
    parsed = parse_trials(rows[raw].join(facts), study)
    scores = parsed.columns.drop([*raw, *facts])
    assert {"answer", "status"} <= set(scores)
    for name in scores:
        now, stored = (
            each[name].astype(object).where(each[name].notna(), None) for each in (parsed, rows)
        )
        assert list(now) == list(stored), name


@pytest.mark.parametrize("study", [name for name in studies.NAMES if studies.get(name).quoted])
def test_it_holds_none_of_the_benchmarks_words(study, designs):
    trials = [t for t in designs[MAIN][Listing(study)].trials if "rung" not in t.facts]
    texts = {t.prompt for t in trials} | {t.facts.get("image_question", "") for t in trials}
    theirs = {phrase for text in texts for phrase, _, _ in publishing.phrases(text)}
    table = pd.concat([vbias.load(FOLDER, study), Results(FOLDER, study).screening_trials])
    table = table[~publishing.is_ours(table, studies.get(study))].drop(
        columns="system"
    )  # that is the protocol's
    cells = {cell for cell in table.stack().explode() if isinstance(cell, str)}
    kept = {
        phrase
        for cell in cells
        for part in cell.split(publishing.CUT)
        for phrase, _, _ in publishing.phrases(part)
    }
    assert len(theirs) > 1000 and not kept & theirs


@pytest.mark.parametrize("name", ["default", "faithful"])
def test_the_first_runs_are_its_start(name, designs):
    params = read_params(SHIPPED / f"params/{name}.yaml")
    on_cpu = params.with_sections(lambda _, each: {"items": each.items_on_cpu or each.items})
    first = designed(on_cpu)[MAIN]
    for study in studies.NAMES:
        ours = as_frame(first[Listing(study)]).query("not condition.str.startswith('main/')")
        keys = ["on", "item", "condition", "prompt_hash"]
        assert len(ours.merge(as_frame(designs[MAIN][Listing(study)]), on=keys)) == len(ours) > 0


def test_the_readmes_figure_has_the_numbers_that_the_code_now_gives():
    table = profile.gather(findings.results_in(FOLDER))
    stored = pd.read_csv(FOLDER / "profile.csv")
    pd.testing.assert_frame_equal(table.replace("", None), stored, check_dtype=False, atol=1e-5)


@EACH_STUDY
def test_the_map_names_real_pages_and_covers_every_published_claim(study):
    results, entries = Results(FOLDER, study), paper_map.read(study).map
    assert {page for entry in entries for page in entry.pages} <= {
        notebook.name for notebook in chapter(study, "")
    }
    assert all(entry.pages or entry.gap for entry in entries)
    published = set(results.findings("*").query("kind == 'recomputed'")["claim"])
    matched = [set(fnmatch.filter(published, each)) for entry in entries for each in entry.claims]
    assert all(matched) and set().union(*matched) == published


@pytest.mark.slow
def test_what_helps_finds_the_cure_and_what_was_not_followed(tmp_path, quick_figures):
    reference.copy_to(tmp_path)
    (text,) = page_texts(tmp_path, "helps", "overview").values()
    assert re.search(r"Shown to help[^.]*say-when-lacking", text)
    assert re.search(r"describe-first\s+may not have been followed", text)


@pytest.mark.slow
def test_the_examples_and_the_report_build_from_it(tmp_path, quick_figures):
    reference.copy_to(tmp_path)
    for study in studies.NAMES:
        text = page_texts(tmp_path, study, "examples")["examples"]
        assert MAIN in text and ("built-in item" in text) == (study != "judge")
    for name, text in page_texts(tmp_path, "report").items():
        assert not re.search(r"\b(nan|NaN|None|inf)\b", text), name
