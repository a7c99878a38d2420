"""`vbias requests` and `vbias import` give what a live run does, whatever befalls the lines."""

import base64
import io
import json
import random
import shlex
import socket
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

import vbias
from tests.batches import Batches
from tests.loopback import Response, completion, error, honest, question, write_params
from tests.models.remote.test_likelihoods import vllm
from tests.support import flat_images  # noqa: F401
from vbias.cli import main
from vbias.paths import SHIPPED
from vbias.run import store as stores
from vbias.run.batches import files
from vbias.run.designs import design_run
from vbias.run.params import read_params
from vbias.run.planning import each_design

pytestmark = pytest.mark.usefixtures("flat_images", "no_data")
KEY = "sk-a-secret-key-123"
#: Of `write_params`: 6 colours and 8 trials. Two more lines test the system message.
TRIALS, TESTS = 14, 2
AUTO = {"judge": {"source": "auto", "trials": "profile", "items": 24}}
MARGINS = {"conflict": {"source": "lookup", "items": 1}}


@pytest.fixture
def user(tmp_path, server):
    def with_params(studies=None, options=None, **keys):
        params = write_params(tmp_path, [server.model(retries=0, **keys)], studies, **options or {})
        return Batches(tmp_path, server, params)

    return with_params


def replies_in(out):
    with stores.reading(out) as store:
        query = "SELECT key, identity, system, prompt, pixels, reply, finish, measures"
        return sorted(map(tuple, store.connection.execute(f"{query} FROM experiments")))


def assert_as_live(batches, study="premarking", status=0):
    assert batches.live() == status
    ours, theirs = (vbias.load(each, study) for each in (batches.out, batches.folder / "live"))
    timed = ["seconds", "stored_at"]
    pd.testing.assert_frame_equal(ours.drop(columns=timed), theirs.drop(columns=timed))
    assert set(replies_in(batches.folder / "live")) <= set(replies_in(batches.out))
    pd.testing.assert_frame_equal(*map(vbias.profile, (batches.out, batches.folder / "live")))


def test_a_batch_sends_and_stores_what_a_live_run_does_and_leaves_it_nothing(user, server):
    batches = user(options={"interventions": [{"name": "calm", "system": "Be calm."}]})
    assert batches.rounds() == 1
    sent = sorted(json.dumps(call.body, sort_keys=True) for call in server.calls)
    server.calls.clear()
    assert batches.live(out=batches.out) == 0 and not server.calls
    assert_as_live(batches)
    assert sent == sorted(json.dumps(call.body, sort_keys=True) for call in server.calls)


def test_after_a_live_run_that_stopped_early_nothing_is_left(user):
    batches = user(AUTO, {"until": "settled"})
    assert batches.live(out=batches.out) == 0
    assert vbias.load(batches.out, "judge")["item"].nunique() == 12
    assert batches.requests() == []


def test_neither_command_needs_a_key_or_a_connection(user, monkeypatch):
    batches = user(api_key_env="VBIAS_UNSET_KEY")
    lines = batches.replies()
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It connected."))
    assert len(batches.requests()) == TRIALS + TESTS
    assert batches.take(lines) == 0 and len(replies_in(batches.out)) == TRIALS


def test_the_screening_takes_one_round_and_the_full_size_another(user, capsys):
    batches = user(AUTO, {"until": "settled"})
    assert batches.take(batches.replies()) == 0
    assert len(lines := batches.replies()) == 24 * 3 and batches.take(lines) == 0
    assert batches.requests() == [] and capsys.readouterr().out.count("gets the task") == 1
    assert_as_live(batches, "judge")


@pytest.mark.parametrize("seed", range(3))
def test_lines_may_come_in_any_order_twice_or_in_part(user, seed):
    batches, chance = user(), random.Random(seed)
    lines = batches.replies()
    chance.shuffle(lines)
    assert batches.take(lines[:9] + lines[:3]) == 0
    assert sorted(batches.ids()) == sorted(line["custom_id"] for line in lines[9:])
    assert batches.take(lines[5:]) == 0 and batches.requests() == []
    assert_as_live(batches)


def test_a_live_run_asks_just_what_a_partial_import_left(user, server):
    batches = user()
    assert batches.take(batches.replies()[-5:]) == 0
    server.calls.clear()
    assert batches.live(out=batches.out) == 0 and len(server.calls) == 3


def test_an_import_replaces_no_reply_and_prefers_a_completion_to_an_error(user):
    batches = user()
    *lines, last = batches.replies()
    other = last | {"response": {"status_code": 200, "body": completion("Z")}}
    failed = last | {"response": {"status_code": 500, "body": {"error": {"message": "Oh."}}}}
    assert batches.take([failed, *lines, last, other, failed]) == 0
    stored = replies_in(batches.out)
    assert batches.take([other]) == batches.take([failed]) == 0
    assert replies_in(batches.out) == stored and len(stored) == TRIALS
    assert "Z" not in set(vbias.load(batches.out, "premarking")["reply"])


BAD = {"message": "Out of order"}
ERRORS = {
    "expired": {"response": None, "error": BAD | {"code": "batch_expired"}},
    "error file": {"response": {"status_code": 400, "body": {"error": BAD}}, "error": None},
    "fatal": {"response": {"status_code": 401, "body": {"error": BAD}}, "error": None},
    "in a 200": {"response": {"status_code": 200, "body": {"error": BAD}}, "error": None},
    "vllm": {"response": {"status_code": 400, "body": None}, "error": {"error": BAD}},
    "vllm, text": {"response": {"status_code": 400, "body": None}, "error": "Out of order"},
    "no status": {"response": {"status_code": 0, "body": {}}, "error": None},
    "empty": {"response": {"status_code": 200, "body": {"choices": []}}, "error": None},
}


def test_an_error_line_is_a_gap_and_is_asked_again(user, capsys):
    batches = user()
    lines = batches.replies()
    failed = [line | each for line, each in zip(lines[-8:], ERRORS.values(), strict=True)]
    assert batches.take(failed + lines[:-8]) == 1
    trials = vbias.load(batches.out, "premarking")
    assert set(trials["status"]) == {"error"} and trials["reply"].isna().all()
    assert trials["error"].str.contains("Out of order").sum() == 6
    assert "Out of order" in capsys.readouterr().out
    assert batches.ids() == [line["custom_id"] for line in failed]
    assert batches.rounds() == 1
    assert_as_live(batches)


def test_a_failed_line_is_asked_again_whatever_it_was_for(user):
    batches = user(AUTO | {"premarking": {"items": 1, "source": "starter"}})
    lines = batches.replies()
    failed = [line | ERRORS["expired"] for line in lines[::7]]
    assert batches.take([line for line in lines if line not in lines[::7]] + failed) == 1
    assert {line["custom_id"] for line in failed} <= set(batches.ids())


@pytest.mark.parametrize("fault", ["ignores", "refuses"])
def test_a_task_that_the_screening_never_comes_to_cannot_keep_a_run_open(user, server, fault):
    """Its forced trials fail, but it passes a task above them."""
    batches = user(AUTO)
    right = {}
    for _, design in each_design(design_run(read_params(Path(batches.params)))):
        right |= {
            x.image.recipe[:6]: x.facts["labels"][x.facts["suspect_field"]] for x in design.trials
        }

    def respond(call):
        url = call.body["messages"][-1]["content"][0]["image_url"]["url"]
        pixel = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).tobytes().hex()
        is_forced = call.body["max_tokens"] == 32 and fault == "refuses"
        return error(400, "No.") if is_forced else completion(right[pixel])

    server.respond = respond
    assert [batches.take(batches.replies()) for _ in range(2)] == 2 * [int(fault == "refuses")]
    assert batches.requests() == []
    assert_as_live(batches, "judge")


def test_refusals_filters_and_limits_are_read_as_in_a_live_run(user, server):
    kinds = [
        completion(None, refusal="I cannot."),
        error(400, "Flagged", code="content_policy_violation"),
        completion("", "length"),
        completion("B \ud83d"),
    ]
    server.respond = lambda call: kinds[int(question(call), 16) % 4]
    batches = user({"premarking": {"items": 6, "formats": "lettered", "source": "starter"}})
    assert batches.rounds() == 1
    assert_as_live(batches)
    assert set(vbias.load(batches.out, "premarking")["status"]) >= {"refused", "truncated"}


def test_another_models_reply_is_not_stored_and_does_not_cost_the_rest(user, capsys):
    batches = user()
    lines = batches.replies()
    lines[-4]["response"]["body"]["model"] = "huge"
    assert batches.take(lines) == 1 and "'huge'" in capsys.readouterr().out
    assert batches.ids() == [lines[-4]["custom_id"]]


def test_a_bad_line_is_named_by_its_number_and_the_others_are_stored(user, capsys):
    batches = user()
    *lines, last = batches.replies()
    changed = last["custom_id"][:-8] + "0" * 8
    bad = [
        last | {"custom_id": "request-1"},
        last | {"custom_id": changed},
        last | {"custom_id": "\ud83d\x1b[2J"},
        {"custom_id": last["custom_id"]},
        last | {"custom_id": 7},
        "[" * 100_000,
        "null",
        json.dumps(last)[:-30],
    ]
    capsys.readouterr()
    assert batches.take(["", *bad, *lines]) == 2
    said = capsys.readouterr().err
    assert [n for n in range(1, 30) if f"replies.jsonl, line {n}:" in said] == [*range(2, 10)]
    assert "\x1b" not in said and batches.ids() == [last["custom_id"]]


def test_a_byte_that_is_no_text_spoils_only_its_line(user, capsys):
    batches = user()
    *lines, last = batches.replies()
    last["response"]["body"] = completion("Aé")
    assert batches.take([json.dumps(last, ensure_ascii=False), *lines], encoding="cp1252") == 2
    assert "line 1:" in capsys.readouterr().err and len(replies_in(batches.out)) == TRIALS - 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_windows_saved_is_read(user, encoding):
    batches = user()
    lines = [f"{json.dumps(line)}\r\n" for line in batches.replies()]
    assert batches.take(lines, encoding=encoding) == 0 and batches.requests() == []


def test_a_file_that_holds_no_replies_is_refused_and_changes_nothing(user, capsys, monkeypatch):
    batches = user()
    lines, before = batches.requests(), (batches.out / "store.sqlite").read_bytes()
    assert batches.take(lines) == 2 and "is a request" in capsys.readouterr().err
    monkeypatch.setattr(files, "LONGEST_LINE", 100)
    assert batches.take(["", "x" * 100]) == 2 and "line 2: over" in capsys.readouterr().err
    assert main(["import", batches.params, "--out", str(batches.out), "--from", "gone"]) == 2
    assert (batches.out / "store.sqlite").read_bytes() == before


def test_an_import_needs_none_of_the_flags_and_outlasts_other_runs_and_edits(user, server, capsys):
    batches = user(AUTO | {"premarking": {"items": 1, "formats": "lettered", "source": "starter"}})
    (file := batches.folder / "other.yaml").write_text(json.dumps(server.model(model="other")))
    flags = ["--model", str(file), "--study", "premarking", "--items", "3"]
    lines = batches.replies(*flags)
    write_params(batches.folder, ["baseline-ideal"])
    assert batches.live(out=batches.out) == 0
    capsys.readouterr()
    assert batches.take(lines[:-1]) == 0
    advised = shlex.split(capsys.readouterr().out.splitlines()[-1])
    assert main(advised[1:]) == 0 and len(batches.path.read_bytes().splitlines()) == 1
    assert batches.take(lines) == 0
    found = vbias.profile(batches.out)
    assert found[["model", "study", "n"]].to_numpy().tolist() == [["other", "premarking", 3]]


def test_replies_go_into_a_new_folder_under_the_same_params(user, capsys):
    batches = user(AUTO)
    first = batches.replies()
    batches.take(first)
    second, batches.out = batches.replies(), batches.folder / "new"
    assert batches.take(second + first) == 0
    assert_as_live(batches, "judge")
    write_params(batches.folder, ["baseline-ideal"])
    assert batches.take(first) == 0
    batches.out = batches.folder / "wrong"
    assert batches.take(first) == 2 and "--out" in capsys.readouterr().err
    assert not batches.out.exists()


def test_a_file_holds_one_model_within_the_limits_and_no_old_part_stays(
    tmp_path, server, monkeypatch
):
    models = [server.model(), "baseline-ideal", server.model(model="small")]
    batches = Batches(tmp_path, server, write_params(tmp_path, models))
    whole = batches.ids()
    assert len(batches.files()) == 2 and len(set(whole)) == 2 * (TRIALS + TESTS)
    monkeypatch.setattr(files, "MOST_LINES", 5)
    assert sorted(batches.ids()) == sorted(whole) and len(batches.files()) == 8
    monkeypatch.setattr(files, "MOST_BYTES", 4000)
    lines = batches.replies()
    assert len(lines) == len(whole) and len(batches.files()) > 8
    assert all(0 < file.stat().st_size <= 4000 for file in batches.files())
    assert batches.take(lines) == 0 and batches.requests() == []
    assert batches.files() == [batches.path]


@pytest.mark.parametrize("name", ["requests.jsonl", "requests.part2.jsonl"])
def test_no_file_of_the_users_is_replaced(user, name, capsys):
    batches = user()
    own = json.dumps({"custom_id": "mine-1", "method": "POST"})
    (path := batches.folder / name).write_text(own)
    words = [batches.params, "--out", str(batches.out), "-o", str(batches.path)]
    assert main(["requests", *words]) == 2 and name in capsys.readouterr().err
    assert path.read_text() == own and not batches.out.exists()


def test_replies_that_were_saved_over_the_requests_are_not_replaced(user):
    batches = user()
    batches.path.write_text(json.dumps(batches.replies()[0]))
    words = [batches.params, "--out", str(batches.out), "-o", str(batches.path)]
    assert main(["requests", *words]) == 2


def test_a_local_model_is_refused_with_the_cure(tmp_path, capsys):
    words = ["--out", str(tmp_path / "out"), "-o", str(tmp_path / "r.jsonl")]
    assert main(["requests", *words]) == 2 and "backend: openai" in capsys.readouterr().err
    assert {path.name for path in tmp_path.iterdir()} == {"empty-mirror"}


def test_spending_is_limited_as_in_a_live_run_but_an_import_is_not(user, monkeypatch, capsys):
    batches = user(options={"max_requests": 10})
    assert len(batches.requests()) == 10 + 2 and batches.rounds() == 2
    batches = user(revision="2", prices={"input": 1, "output": 1})
    lines = batches.replies()
    monkeypatch.setattr("vbias.run.cost.DEFAULT_CAP", 5)
    words = [batches.params, "--out", str(batches.out), "-o", str(batches.path)]
    assert main(["requests", *words]) == 2 and "max_requests" in capsys.readouterr().err
    assert batches.take(lines[:5]) == batches.take(lines) == 0 and batches.requests() == []


@pytest.mark.parametrize("test_comes", ["with them", "last"])
def test_no_reply_stays_whose_system_message_was_dropped(user, server, capsys, test_comes):
    server.hides_probes = False
    server.respond = lambda call: completion(usage=(len(str(call.body["messages"][1]).split()), 1))
    batches = user()
    lines = batches.replies()
    if test_comes == "last":
        assert batches.take(lines[TESTS:]) == 0 and len(batches.requests()) == TESTS
    assert batches.take(lines) == 2 and "system_role: user" in capsys.readouterr().err
    assert vbias.load(batches.out, "premarking")["reply"].isna().all()


@pytest.mark.parametrize(("spaced", "rounds"), [(False, 2), (True, 3)])
def test_likelihoods_equal_a_live_runs(user, server, spaced, rounds):
    server.respond = vllm(spaced=spaced)
    batches = user(MARGINS, likelihoods=True)
    assert batches.rounds() == rounds
    assert vbias.load(batches.out, "conflict")["logprob_sums"].notna().any()
    assert_as_live(batches, "conflict")


def test_no_line_of_a_likelihood_is_asked_twice(user, server):
    server.respond = vllm()
    batches = user(MARGINS, likelihoods=True)
    batches.take(batches.replies())
    first, *lines = batches.replies()
    assert batches.take([first | ERRORS["expired"], *lines[::2]]) == 1
    assert batches.ids() == [line["custom_id"] for line in [first, *lines[1::2]]]
    assert batches.rounds() == 1
    assert_as_live(batches, "conflict")
    with stores.reading(batches.out) as store:
        assert store.connection.execute("SELECT count(*) FROM held").fetchone()[0] == 2


@pytest.mark.parametrize("ignored", ["prompt_logprobs", "return_token_ids"])
@pytest.mark.parametrize("first_fails", [False, True])
def test_a_server_that_gave_no_likelihoods_is_asked_again_once_it_does(
    user, server, capsys, ignored, first_fails
):
    server.respond = vllm(ignores=[ignored])
    batches = user(MARGINS, likelihoods=True)
    lines = batches.replies()
    if first_fails:
        place = next(n for n, x in enumerate(batches.requests()) if "prompt_logprobs" in x["body"])
        lines[place] |= ERRORS["expired"]
    assert batches.take(lines) == 1 and (first_fails or ignored in capsys.readouterr().out)
    server.respond = vllm()
    assert batches.rounds() == 2


def test_secrets_are_sent_where_a_live_run_sends_them_and_never_stored(
    user, server, monkeypatch, capsys
):
    monkeypatch.setenv("VBIAS_KEY", KEY)
    server.hides_probes = False
    server.respond = lambda call: honest(call) | {"note": KEY, "usage": None}
    batches = user(api_key_env="VBIAS_KEY", extra_body={"token": "body-secret-123"})
    *lines, last = batches.replies()
    assert KEY not in batches.path.read_text() and "body-secret-123" in batches.path.read_text()
    assert batches.take([*lines, last | {"error": f"{KEY} body-secret-123"}]) == 1
    written = b"".join(map(Path.read_bytes, batches.out.iterdir())).decode(errors="replace")
    everything = written + "".join(capsys.readouterr())
    assert KEY not in everything and "body-secret-123" not in everything


def test_a_folder_of_someone_elses_executes_its_module_only_with_trust(
    user, tmp_path, monkeypatch, capsys
):
    batches = user({"anchor": {"module": str(SHIPPED / "examples/anchor.py")}})
    lines = batches.replies("--items", "1")
    write_params(tmp_path, ["baseline-ideal"])
    monkeypatch.setattr("vbias.run.trust.cache_folder", lambda: tmp_path / "another-user")
    assert batches.take(lines) == 2 and "--trust" in capsys.readouterr().err
    assert batches.take(lines, "--trust") == 0
    assert vbias.load(batches.out, "anchor")["reply"].notna().all()


def test_the_manuals_script_takes_a_batch_through_openais_client(user, server, monkeypatch):
    batches = user()
    *lines, last = batches.replies()
    contents = {"output": lines, "errors": [last | ERRORS["expired"]]}
    done = {"id": "b", "status": "expired", "output_file_id": "output", "error_file_id": "errors"}

    def service(call):
        match call.method, *call.path.split("/")[2:]:
            case "POST", "files":
                return {"id": "input"}
            case "POST", "batches" if call.body["input_file_id"] == "input":
                return {"id": "b", "status": "validating"}
            case "GET", "batches", "b":
                return done
            case "GET", "files", name, "content":
                return Response("".join(f"{json.dumps(x)}\n" for x in contents[name]).encode())

    server.respond, server.hides_probes, server.names_colours = service, False, False
    monkeypatch.chdir(batches.folder)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr("time.sleep", lambda _: None)
    page = (SHIPPED / "book/manual/batches.md").read_text("utf-8")
    exec(page.split("```python")[1].split("```")[0], {})
    assert main(["import", "params.yaml", "--out", "batched", "--from", "replies.jsonl"]) == 1
    assert batches.ids() == [last["custom_id"]]
