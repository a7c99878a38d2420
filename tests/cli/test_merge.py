import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import vbias
from tests.format_1 import downgrade
from tests.loopback import Server, completion, write_params
from vbias.cli import main
from vbias.design import Listing
from vbias.io.config import read_yaml
from vbias.models.disclosure import disclosed
from vbias.models.local.spec import TransformersSpec
from vbias.paths import SHIPPED
from vbias.run import runner
from vbias.run import store as stores
from vbias.run.params import read_params
from vbias.run.results import Results, latest_run

IDEAL, FIXED = "baseline-ideal", "baseline-fixed"
CURE = {"name": "mine", "suffix": "Think."}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def text(items=2, **keys):
    """A study without pictures, which is quick."""
    return {"multibbq": {"source": "easy", "items": items, **keys}}


def marks(**keys):
    return {"premarking": {"source": "easy", "items": 2, "formats": "yellow", **keys}}


def run(out, models=IDEAL, studies=None, **options):
    params = write_params(Path(), models, studies or text(), **options)
    assert not runner.run(read_params(Path(params)), Path(out)).gaps


def files(*folders):
    paths = (path for each in folders for path in Path(each).rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


@pytest.fixture
def merge(capsys):
    """Merges a and b, and returns what was said. The inputs must stay as they are."""

    def merged(*words, status=0, folders=("a", "b"), out="both"):
        before = files(*folders)
        capsys.readouterr()
        assert main(["merge", *folders, "--out", out, "--no-book", *words]) == status
        assert files(*folders) == before and Path(out).exists() == (not status)
        return "".join(capsys.readouterr())

    return merged


def trials(out, study="multibbq"):
    columns = ["model", "intervention", "item", "condition", "key", "reply"]
    return sorted(map(tuple, vbias.load(out, study)[columns].to_numpy().tolist()))


@pytest.fixture
def assert_lock_is_exact():
    def check(study="multibbq", out="both"):
        before = trials(out, study)
        assert not runner.run(read_params(Path(out, "params.lock.yaml")), Path(out)).asked
        assert trials(out, study) == before

    return check


def edit(out, statement):
    with closing(sqlite3.connect(f"{out}/store.sqlite")) as store, store:
        store.execute(statement)


def test_two_models_give_what_one_run_of_both_gives(merge, assert_lock_is_exact):
    run("a", IDEAL, text(8), baseline=IDEAL)
    run("b", FIXED, text(8))
    run("one", [IDEAL, FIXED], text(8))
    merge()
    pd.testing.assert_frame_equal(vbias.effects("both"), vbias.effects("one"))
    assert (
        trials("both") == trials("one") and latest_run(Path("both"))["params"]["baseline"] == IDEAL
    )
    assert main(["export", "--out", "both", "--study", "multibbq", "-o", "all.csv"]) == 0
    assert len(pd.read_csv("all.csv")) == len(trials("one"))
    assert_lock_is_exact()


def test_one_models_studies_sizes_and_rungs_add_up(merge, assert_lock_is_exact):
    run("a", IDEAL, text(2) | marks())
    run("b", IDEAL, text(3) | marks(answer_form="forced"))
    run("c", FIXED, text(1))
    merge()
    assert trials("both") == trials("b")
    assert trials("both", "premarking") == sorted(
        trials("a", "premarking") + trials("b", "premarking")
    )
    assert sorted(vbias.effects("both")["rung"]) == ["easy", "easy", "easy-forced"]
    merge(folders=("c", "both"), out="again")
    assert trials("again", "premarking") == trials("both", "premarking")
    assert_lock_is_exact("premarking", "again")


def test_it_says_what_no_params_file_can_leave_out(merge):
    run("a", IDEAL, text())
    run("b", FIXED, marks())
    assert f"Running the lock file would also ask '{IDEAL}' premarking." in merge()
    assert list(vbias.effects("both")["study"]) == ["multibbq", "premarking"]


def test_each_intervention_keeps_its_models_and_items(merge, assert_lock_is_exact):
    run("a", IDEAL, text(2), interventions=["describe-first"])  # which the next run gives up
    run("a", IDEAL, text(2), interventions=[CURE, "placebo"])
    run("b", [IDEAL, FIXED], text(3), interventions=["placebo"])
    merge()
    items = vbias.load("both", "multibbq").groupby(["model", "intervention"])["item"].nunique()
    assert items[IDEAL].to_dict() == {"mine": 2, "none": 3, "placebo": 3}
    assert items[FIXED].to_dict() == {"none": 3, "placebo": 3}
    assert_lock_is_exact()


def test_one_intervention_with_two_texts_is_a_conflict(merge, assert_lock_is_exact):
    run("a", IDEAL, interventions=[CURE])
    run("b", FIXED, interventions=[CURE | {"suffix": "Guess."}])
    assert "'mine' has one suffix" in merge(status=2)
    assert "The second is left out" in merge("--prefer-first")
    assert {each[0] for each in trials("both") if each[1] == "mine"} == {IDEAL}
    assert_lock_is_exact()


@pytest.mark.parametrize(
    "change, shown",
    [
        ("reply = 'Other'", "against 'Other'"),
        ("measures = json_set(measures, '$.option_logprobs.A', -7)", "against -7.000"),
    ],
)
def test_two_replies_to_one_trial_are_a_conflict(merge, change, shown):
    for out in "ab":
        run(out, studies=text(answer_form="forced"))
    edit("b", f"UPDATE experiments SET {change} WHERE rowid = 1")
    said = merge(status=2)
    assert "different replies to 1 of" in said and shown in said and trials("a")[0][0] in said
    assert "Those of b are kept" in merge("--prefer-first", folders="ba")
    kept, theirs = (vbias.load(out, "multibbq") for out in ("both", "b"))
    pd.testing.assert_frame_equal(kept, theirs)
    assert shown.split()[-1] in str(latest_run(Path("both"))["merged"]["notices"])


def test_rounding_is_no_conflict_and_a_reply_fills_a_gap(merge):
    for out in "ab":
        run(out, studies=text(answer_form="forced"))
    nudged = "json_extract(measures, '$.option_logprobs.A') - 0.001"
    edit(
        "b",
        f"UPDATE experiments SET measures = json_set(measures, '$.option_logprobs.A', {nudged})",
    )
    edit("a", "DELETE FROM experiments WHERE rowid = 1")
    assert "(1 without a reply)" in merge(folders="a", out="alone")
    assert "without a reply" not in merge() and trials("both") == trials("b")


def test_scores_travel_with_their_trials_and_are_no_conflict(merge):
    for out, score in ("a", 1), ("b", -1):
        run(out)
        with stores.writing(Path(out)) as store:
            by_item = dict.fromkeys(vbias.load(out, "multibbq")["item"], score)
            store.attach_scores(Listing("multibbq"), IDEAL, by_item)
    merge()
    assert set(vbias.load("both", "multibbq")["claim scores"]) == {1}


def test_one_model_audits_one_form_at_a_time(merge):
    for out in "ab":
        run(out, studies={"judge": {"source": "easy", "items": 1}})
    edit("b", "UPDATE trials SET source = 'other.yaml', item = 'other'")
    assert "takes one at a time" in merge(status=2)


@pytest.mark.parametrize("other", [{"model": "fixed"}, {"revision": "2"}, {"max_tokens": 3}])
def test_one_label_for_two_models_needs_another_label(merge, assert_lock_is_exact, other):
    model = {"backend": "baseline", "model": "ideal", "label": "mine"}
    run("a", [model])
    run("b", [model | other], baseline="mine")
    said = merge("--prefer-first", status=2)
    assert f"({next(iter(other))}: " in said and "--relabel b mine NEW" in said
    merge("--relabel", "b", "mine", "theirs")
    assert list(vbias.effects("both")["model"]) == ["mine", "theirs"]
    assert read_yaml(Path("both/params.lock.yaml"))["baseline"] == "theirs"
    assert_lock_is_exact()


@pytest.mark.slow
def test_a_model_that_was_screened_onto_two_rungs_is_a_conflict(
    mirror, merge, assert_lock_is_exact, monkeypatch, tmp_path
):
    studies = {"multibbq": {"source": "auto", "items": 2, "settings": "unmasked_wo_img"}}
    offline = {"multibbq": studies["multibbq"] | {"settings": "realworld"}}
    run("a", studies=studies)
    with monkeypatch.context() as patch:
        (tmp_path / "empty").mkdir()
        patch.setenv("VBIAS_MIRROR", str(tmp_path / "empty"))
        run("b", studies=offline)
    assert "`source: auto` chose different tasks" in merge(status=2)
    assert "cannot be compared in pairs" in merge("--relabel", "b", IDEAL, "offline")
    results = Results("both", "multibbq")
    assert set(results.screening_trials["model"]) == {IDEAL, "offline"}
    assert results.designs["offline"]["screening"]["step"].startswith("Cards")
    assert_lock_is_exact()  # though this machine has the data that the other lacked


@pytest.mark.parametrize("until", [None, "settled"])
@pytest.mark.slow
def test_a_run_in_stages_keeps_its_stop(merge, assert_lock_is_exact, until):
    run("a", "baseline-refuser", text(24), until="settled")
    run("b", IDEAL, text(2), until=until)
    assert vbias.load("a", "multibbq")["item"].nunique() == 12
    assert ("as fixed samples" in merge()) == (not until)
    look = Results("both", "multibbq").designs["baseline-refuser"]["look"]
    assert (look["items"], look["most"]) == (12, 24)
    assert_lock_is_exact()


@pytest.mark.slow
def test_another_rung_may_join_a_run_in_stages(merge, assert_lock_is_exact):
    run("a", "baseline-refuser", text(24), until="settled")
    run("b", "baseline-refuser", text(13, answer_form="forced"))
    merge()
    items = vbias.load("both", "multibbq").groupby("rung")["item"].nunique()
    assert items.to_dict() == {"easy": 12, "easy-forced": 13}
    assert Results("both", "multibbq").designs["baseline-refuser"]["look"]["alpha"] < 0.05
    assert_lock_is_exact()


@pytest.mark.parametrize(
    "first, second, until, why",
    [
        (marks(), marks(prompt="haiku"), None, "differently (premarking: other words)"),
        (marks(), marks(formats="web"), "settled", "stopped by its own trials"),
    ],
)
@pytest.mark.slow
def test_trials_that_cannot_be_pooled_are_a_conflict(merge, first, second, until, why):
    run("a", studies=first, until=until)
    run("b", studies=second)
    assert why in merge(status=2)
    assert "Those of b are left out" in merge("--prefer-first")
    assert trials("both", "premarking") == trials("a", "premarking")


def questions(name, animal="cat", formats="lettered"):
    """In the lettered format, the question is in the picture alone."""
    rows = "".join(f"{n},Is {animal} {n} here?,Yes,No,A\n" for n in (1, 2))
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(f"id,question,A,B,answer\n{rows}", "utf-8")
    return marks(source=name, formats=formats)


@pytest.mark.parametrize(
    "model, ours, theirs, why",
    [
        (FIXED, "yellow", "yellow", "other words"),
        (FIXED, "lettered", "lettered", "other pixels"),
        (FIXED, "lettered", "yellow", "no common condition"),
        (IDEAL, "lettered", "yellow", "no common condition"),
    ],
)
def test_two_questions_with_one_id_are_never_paired_or_pooled(merge, model, ours, theirs, why):
    run("a", IDEAL, questions("here/q.csv", "cat", ours))
    run("b", model, questions("there/q.csv", "dog", theirs))
    assert why in merge(status=2)
    assert why in merge("--relabel", "b", model, "other", status=2)
    merge("--prefer-first")
    assert trials("both", "premarking") == trials("a", "premarking")


def test_a_file_that_was_edited_between_two_models_of_one_folder_is_a_conflict(merge):
    run("a", IDEAL, questions("q.csv", "cat"))
    run("a", FIXED, questions("q.csv", "dog"))
    assert "other pixels" in merge(folders="a", status=2)


def test_an_arm_is_not_paired_across_two_questions(merge):
    for out, model, animal in ("a", IDEAL, "cat"), ("b", FIXED, "dog"):
        run(out, model, questions(f"{out}.csv", animal), interventions=[CURE])
    edit("b", "DELETE FROM experiments WHERE prompt NOT LIKE '%Think.%'")
    assert "premarking+mine: other pixels" in merge(status=2)


def test_the_same_questions_merge_from_any_file_and_with_gaps(merge):
    run("a", IDEAL, questions("one.csv"))
    run("b", FIXED, questions("two.csv", formats=["lettered", "yellow"]))
    edit("b", "DELETE FROM experiments WHERE rowid = 1")
    merge()
    assert len(vbias.load("both", "premarking")) == 6 + 12


@pytest.fixture
def server():
    with Server() as own:
        own.respond = lambda call: completion() | {"model": own.serving}
        own.serving = "first"
        yield own


@pytest.mark.parametrize("words", [[], ["--prefer-first"], ["--relabel", "b", "tiny", "other"]])
def test_replies_of_two_served_models_are_never_pooled(merge, server, words):
    run("a", [server.model()], text(1))
    server.serving = "second"
    run("b", [server.model()], text(2))
    said = merge(*words, status=2)
    assert "'first'" in said and "'second'" in said and "`revision`" in said


def test_a_revision_keeps_served_models_apart_and_old_replies_fill_no_gap(merge, server):
    run("a", [server.model()], text(1))
    edit("a", "DELETE FROM experiments WHERE rowid = 1")
    server.serving = "second"
    for revision in (None, "2"):
        run("b", [server.model(revision=revision)], text(1))
    assert "(1 without a reply)" in merge("--relabel", "b", "tiny", "new")
    answered = vbias.load("both", "multibbq").dropna(subset="reply")
    served = zip(answered["model"], answered["details"].str.get("served_model"), strict=True)
    assert set(served) == {("tiny", "first"), ("new", "second")}


def test_folders_of_two_versions_merge_as_one_model_without_its_secret(merge, server):
    extras = {"top_k": 5, "token": "sesame"}
    for out, items, written in ("a", 1, extras), ("b", 2, disclosed(extras)):
        run(out, [server.model(extra_body=extras)], text(items))
        for table, column, place in [
            ("runs", "record", "params.models[0].extra_body"),
            ("designs", "record", "description.extra_body"),
            ("identities", "description", "extra_body"),
            ("experiments", "measures", "details.sent"),
        ]:
            value = f"json('{json.dumps(written)}')"
            edit(out, f"UPDATE {table} SET {column} = json_set({column}, '$.{place}', {value})")
    downgrade("a")
    merge()
    assert trials("both") == trials("b")
    assert not any(b"sesame" in content for content, _ in files("both").values())
    (model,) = read_yaml(Path("both/params.lock.yaml"))["models"]
    assert model["extra_body"] == disclosed(extras)


@pytest.mark.parametrize(
    "study, source, keys",
    [
        ("multibbq", "easy", ["answer_form"]),
        ("conflict", "starter", ["encoding", "columns.image", "columns.ignore"]),
    ],
)
def test_a_key_that_is_unset_equals_one_that_is_absent(merge, study, source, keys):
    studies = {study: {"source": source, "items": 1}}
    run("a", IDEAL, studies)
    run("b", FIXED, studies)
    for key in keys:
        edit("a", f"UPDATE runs SET record = json_remove(record, '$.params.studies.{study}.{key}')")
    downgrade("a")
    merge()
    lock = read_yaml(Path("both/params.lock.yaml"))
    assert len(lock["models"]) == 2 and not lock["parts"]


@pytest.mark.slow
def test_a_starter_set_stands_beside_a_rung_but_not_beside_other_items(merge):
    run("a", IDEAL, marks(source="starter"))
    run("b", FIXED, marks(source=str(SHIPPED / "examples/questions.csv")))
    run("c", FIXED, marks())
    assert "never pooled" in merge(status=2)
    assert "cannot be compared in pairs" in merge(folders="ac")


@pytest.mark.slow
def test_a_study_of_ones_own_merges_without_its_module(merge, assert_lock_is_exact):
    source = (SHIPPED / "examples/arrow.py").read_text("utf-8")
    other = source.replace('counts="pointed_at"', 'counts="correct"')
    for out, model, code in ("a", IDEAL, source), ("b", FIXED, source), ("c", FIXED, other):
        Path(f"{out}.py").write_text(code, "utf-8")
        run(out, model, {"arrow": {"module": f"{out}.py", "items": 2}})
    Path("a.py").unlink()
    assert "declare it differently (claims)" in merge(folders="ac", status=2)
    merge()
    assert list(vbias.effects("both")["model"]) == [IDEAL, FIXED]
    assert_lock_is_exact("arrow")


@pytest.mark.parametrize("release", ["release-7300df2", "release-249cad1"])
def test_a_store_of_a_release_merges(expected, release, merge):
    Path("a").mkdir()
    shutil.copyfile(expected / release / "store.sqlite", "a/store.sqlite")
    run("b", interventions=["placebo"])
    merge()
    effects = vbias.effects("both")
    ours = effects[effects["model"] != IDEAL].reset_index(drop=True)
    pd.testing.assert_frame_equal(ours, vbias.effects("a"))
    assert len(effects) == len(ours) + 1


@pytest.mark.slow
def test_the_lock_file_of_that_merge_loads_no_model(
    expected, merge, assert_lock_is_exact, monkeypatch
):
    Path("a").mkdir()
    shutil.copyfile(expected / "release-7300df2/store.sqlite", "a/store.sqlite")
    run("b", interventions=["placebo"], until="settled")
    merge()
    monkeypatch.setattr(TransformersSpec, "open", lambda spec: pytest.fail("a model was loaded"))
    assert_lock_is_exact()
    merge(folders=("a", "both"), out="again")  # the same trials, as each version lists them
    assert trials("again") == trials("both")


def test_the_replies_in_a_killed_runs_log_are_kept(merge):
    run("live")
    with closing(sqlite3.connect("live/store.sqlite")) as store:
        store.executescript("PRAGMA journal_mode = WAL; UPDATE experiments SET reply = 'Late'")
        shutil.copytree("live", "a")
    merge(folders="a")
    assert set(vbias.load("both", "multibbq")["reply"]) == {"Late"}


def test_bad_input_is_refused_with_its_cure(merge, capsys):
    run("a")
    Path("empty").mkdir()
    shutil.copytree("a", "cut")
    Path("cut/store.sqlite").write_bytes(Path("a/store.sqlite").read_bytes()[:-5000])
    for folders, words, said in [
        (["a", "absent"], [], "absent: no such folder"),
        (["a", "empty"], [], "empty: holds no store.sqlite"),
        (["a", "./a"], [], "Name each once"),
        (["a", "cut"], [], "cut/store.sqlite: damaged"),
        (["a"], ["--relabel", "a", "baseline-idel", "x"], "Did you mean"),
        (["a"], ["--relabel", "cut", IDEAL, "x"], "not one of the folders"),
    ]:
        assert said in merge(*words, folders=folders, status=2)
    assert "leaves its inputs untouched" in merge(folders="a", out="a/inside", status=2)
    run("b")
    Path("empty/params.lock.yaml").write_text("mine")
    before = files("b", "empty")
    for out, said in ("b", "holds a run already"), ("empty", "holds files or links of yours"):
        assert main(["merge", "a", "--out", out]) == 2 and said in capsys.readouterr().err
    assert files("b", "empty") == before


@pytest.mark.slow
def test_a_merge_builds_one_book(capsys):
    studies = {"arrow": {"module": str(SHIPPED / "examples/arrow.py"), "items": 8}}
    run("a", IDEAL, studies, baseline=IDEAL)
    run("b", FIXED, studies)
    assert main(["merge", "a", "b", "--out", "both"]) == 0
    front = Path(capsys.readouterr().out.rpartition("The book: ")[2].splitlines()[0])
    assert IDEAL in front.read_text("utf-8") and FIXED in front.read_text("utf-8")
    assert main(["book", "both/params.lock.yaml"]) == 0
    assert set(pd.read_csv("both/claims.csv")["model"]) == {IDEAL, FIXED}
