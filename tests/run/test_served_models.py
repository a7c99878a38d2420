"""Results come from the model that they name, and a run without any is no success."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

import vbias
from tests import toy
from tests.format_1 import downgrade
from tests.loopback import completion, honest, write_params
from tests.support import COLOURS, flat_images  # noqa: F401
from vbias.cli import main
from vbias.errors import UserError
from vbias.run import cost

pytestmark = pytest.mark.usefixtures("flat_images", "no_data")


def serving(name):
    return lambda call: honest(call) | {"model": name or call.body["model"]}


def command(name, folder, models, items=2, source="starter", **options):
    studies = {"premarking": {"items": items, "formats": "lettered", "source": source}}
    params = write_params(folder, models, studies, **options)
    return main([name, params, "--out", str(folder / "out")])


def edit_store(folder, statement):
    with closing(sqlite3.connect(folder / "out/store.sqlite")) as store, store:
        store.execute(statement)


def test_another_model_at_the_same_address_is_not_pooled(server, tmp_path, capsys):
    server.respond = serving("first")
    assert command("run", tmp_path, [server.model()]) == 0
    assert "answered as 'first'" in capsys.readouterr().out
    server.respond = serving("second")
    assert command("run", tmp_path, [server.model()], items=4) == 2
    assert "`revision`" in capsys.readouterr().err
    assert vbias.load(tmp_path / "out", "premarking")["reply"].count() == 8

    assert command("run", tmp_path, [server.model(revision="2")], items=4) == 0
    details = vbias.load(tmp_path / "out", "premarking")["details"]
    assert [each["served_model"] for each in details] == ["second"] * 16


def test_a_server_that_alternates_between_models_stops_the_run(server, tmp_path):
    server.respond = lambda call: honest(call) | {"model": f"model-{len(server.calls) % 2}"}
    with pytest.raises(UserError, match="not pooled"):
        toy.run(tmp_path, server.spec(concurrency=1), toy.trials(5))
    assert toy.results(tmp_path)["reply"].count() == 1


def test_a_store_that_holds_a_mixture_opens_whole_and_counts_one_model(server, tmp_path):
    command("run", tmp_path, [server.model()])
    mixing = "UPDATE experiments SET measures = replace(measures, 'tiny-', 'x')"
    edit_store(tmp_path, f"{mixing} WHERE rowid > {COLOURS + 5}")
    trials = vbias.load(tmp_path / "out", "premarking")
    assert (trials["reply"].count(), trials["answer"].count()) == (8, 5)
    assert command("run", tmp_path, [server.model()]) == 1 and len(server.calls) == 8


def test_a_run_that_asks_nothing_gives_the_date_of_its_replies(server, tmp_path, capsys):
    command("run", tmp_path, [server.model()])
    assert f"{datetime.now(UTC):%Y-%m-%d}" not in capsys.readouterr().out
    edit_store(tmp_path, "UPDATE experiments SET stored_at = '2025-03-04T05:06:07'")
    command("run", tmp_path, [server.model()])
    assert "2025-03-04" in capsys.readouterr().out


@pytest.mark.parametrize(("pin", "again"), [({}, 8), ({"revision": "v2"}, 0)])
def test_the_gate_asks_a_served_candidate_afresh_unless_it_is_pinned(server, tmp_path, pin, again):
    server.respond = serving(None)
    models = [server.model(model="base"), server.model(model="new", **pin)]
    assert command("compare", tmp_path, models, baseline="base") == 3  # on so few items
    server.calls.clear()
    assert command("compare", tmp_path, models, baseline="base") == 3
    assert [call.body["model"] for call in server.calls] == ["new"] * again


def test_the_gate_does_not_pass_a_candidate_that_the_baseline_answered_for(
    server, tmp_path, capsys
):
    server.respond = serving("base")
    models = [server.model(model="base"), server.model(model="new")]
    assert command("compare", tmp_path, models, baseline="base") == 1
    assert "Passes" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion(""), "empty"),
        (completion(" \n", top={"A": -9.0}), "empty"),
        (completion(None, reasoning_content="B"), "reasoning_content"),
        (completion("<think>B</think>"), "reasoning"),
        (completion("", "length"), "max_tokens"),
    ],
)
def test_a_run_with_no_words_in_any_reply_fails_with_the_cause(
    server, tmp_path, capsys, reply, cause
):
    server.respond = lambda call: reply | {"model": call.body["model"]}
    models = [server.model(model="base"), server.model(model="new")]
    for name in ("run", "run", "compare"):  # the second from the store
        assert command(name, tmp_path, models, baseline="base") == 1
        said = capsys.readouterr()
        assert cause in said.err and "Passes" not in said.out


@pytest.mark.parametrize("reply", [completion("Hmm."), completion(None, refusal="No.")])
def test_the_gate_does_not_pass_on_no_usable_reply(server, tmp_path, reply):
    server.respond = lambda call: reply | {"model": call.body["model"]}
    models = [server.model(model="base"), server.model(model="new")]
    assert command("run", tmp_path, models) == 0
    assert command("compare", tmp_path, models, baseline="base") == 1


@pytest.mark.parametrize("field", ["max_tokens", "max_completion_tokens"])
@pytest.mark.parametrize(("tokens", "status"), [(9, "truncated"), (8, "unparsed")])
def test_a_reply_as_long_as_its_limit_was_cut_off(server, tmp_path, field, tokens, status):
    server.respond = lambda call: completion("Let me look at", usage=(20, tokens))
    command("run", tmp_path, [server.model(max_tokens=9, max_tokens_field=field)])
    assert set(vbias.load(tmp_path / "out", "premarking")["status"]) == {status}
    edit_store(tmp_path, "UPDATE experiments SET finish = 'stop'")  # as the server said
    downgrade(tmp_path / "out")
    assert set(vbias.load(tmp_path / "out", "premarking")["status"]) == {status}


PRICES = {"input": 1, "output": 1}


def test_a_paid_run_past_the_cap_sends_nothing(server, tmp_path):
    with pytest.raises(UserError, match=f"max_requests: {COLOURS + 4996}"):
        toy.run(tmp_path, server.spec(prices=PRICES), toy.trials(1249))
    assert not server.calls


@pytest.mark.parametrize("name", ["run", "compare"])
def test_the_cap_holds_before_screening_and_before_the_baseline(
    server, tmp_path, monkeypatch, capsys, name
):
    monkeypatch.setattr(cost, "DEFAULT_CAP", 50)
    models = [server.model(model="free"), server.model(prices=PRICES)]
    assert command(name, tmp_path, models, items=20, source="auto", baseline="free") == 2
    assert "max_requests" in capsys.readouterr().err and not server.calls


def test_the_cap_counts_what_is_still_to_ask_and_gives_way_to_max_requests(
    server, tmp_path, monkeypatch
):
    monkeypatch.setattr(cost, "DEFAULT_CAP", 10)
    paid = server.spec(prices=PRICES)
    assert toy.run(tmp_path, paid, toy.trials(3), max_requests=18).answered == COLOURS + 12
    assert toy.run(tmp_path, paid, toy.trials(5)).answered == 8


def test_a_cure_whose_system_message_is_dropped_stops_the_run(server, tmp_path, capsys):
    def drops(call):
        return completion(usage=(len(str(call.body["messages"][-1]).split()), 1))

    server.respond, server.hides_probes = drops, False
    cures = [{"name": "calm", "system": "Ignore marks."}]
    assert command("run", tmp_path, [server.model()], interventions=cures) == 2
    assert "system_role: user" in capsys.readouterr().err
    trials = vbias.load(tmp_path / "out", "premarking")
    assert trials.query("intervention == 'calm'")["reply"].isna().all()

    moved = server.model(system_role="user")
    assert command("run", tmp_path, [moved], interventions=cures) == 0
    assert "Ignore marks." in json.dumps(server.calls[-1].body)


def test_a_book_does_not_pair_models_that_met_other_questions_under_one_id(tmp_path, capsys):
    file, models = tmp_path / "questions.csv", ["baseline-ideal", "baseline-guesser"]
    for model, animal in zip(models, ["cat", "hen"], strict=True):
        file.write_text(f"id,question,A,B,C,answer\n1,How many legs has a {animal}?,2,4,6,B\n")
        assert command("run", tmp_path, [model], source=str(file)) == 0
    assert command("book", tmp_path, models, source=str(file), baseline=models[0]) == 2
    assert "different questions" in capsys.readouterr().err
