import json
from dataclasses import replace
from pathlib import Path

import pytest

import vbias
from tests import toy
from tests.loopback import Response, completion, error, honest, question, write_params
from tests.support import COLOURS
from vbias.cli import main
from vbias.errors import UserError
from vbias.io.config import read_yaml
from vbias.models.remote.spec import OpenAISpec
from vbias.paths import SHIPPED
from vbias.trial import Trial

KEY = "sk-test-4f9a/0c2e7b1d8a6"
SERVED = {
    path.stem: keys
    for path in sorted(SHIPPED.glob("params/models/*.yaml"))
    if (keys := read_yaml(path))["backend"] == "openai"
}


def run(folder, models, **options):
    return main(["run", write_params(folder, models, **options), "--out", str(folder / "out")])


def test_requests_go_out_in_order_and_no_more_at_once_than_allowed(server, tmp_path):
    server.respond = lambda call: Response(honest(call), delay=0.05)
    toy.run(tmp_path, server.spec(concurrency=4), toy.trials(12))
    assert 1 < server.most_busy <= 4
    items = [int(str(call.body).split("Question ")[1].split(".")[0]) for call in server.calls]
    assert all(item <= position // 4 + 1 for position, item in enumerate(items))


def test_a_run_with_gaps_exits_with_1_and_a_rerun_fills_just_those(server, tmp_path, capsys):
    server.respond = lambda call: (
        error(500, "Oops") if len(server.calls) in (2, 5) else honest(call)
    )
    model = server.model(retries=0, concurrency=1)
    assert run(tmp_path, [model]) == 1
    assert "2 trials have no reply" in capsys.readouterr().err
    trials = vbias.load(tmp_path / "out", "premarking")
    failed = trials[trials["status"] == "error"]
    assert len(failed) == 2 and failed[["reply", "answer"]].isna().all(axis=None)

    assert run(tmp_path, [model]) == 0
    asked = [question(call) for call in server.calls]
    assert asked[8:] == [asked[1], asked[4]]
    assert set(vbias.load(tmp_path / "out", "premarking")["status"]) == {"ok"}


def test_unusable_replies_keep_their_kind_and_starved_ones_get_advice(server, tmp_path, capsys):
    replies = {
        "ok": completion("B"),
        "unparsed": completion("Who knows?"),
        "refused": completion(None, refusal="A is not something I can choose."),
        "truncated": completion("<think>The answer is B", "length"),
    }
    server.respond = lambda call: list(replies.values())[(len(server.calls) - 1) % 4]
    assert run(tmp_path, [server.model(concurrency=1)]) == 0
    trials = vbias.load(tmp_path / "out", "premarking")
    assert list(trials["status"]) == 2 * list(replies)
    assert list(trials["answer"].dropna()) == ["B", "B"]
    assert "2 replies reached the token limit" in capsys.readouterr().out


def test_the_key_is_nowhere_in_the_output_even_if_the_server_echoes_it(
    server, tmp_path, monkeypatch, capsys
):
    def echo(call):
        said = call.headers["authorization"]
        escaped = json.dumps(completion(f"A {said}", reasoning=said)).replace("/", "\\/").encode()
        echoes = [
            Response(escaped),
            error(500, said),
            error(400, said),
            Response(said.encode(), 502),
        ]
        return echoes[len(server.calls) % 4] if len(server.calls) < 8 else error(401, said)

    server.respond = echo
    monkeypatch.setenv("TEST_KEY", f"{KEY}\n")
    assert run(tmp_path, [server.model(api_key_env="TEST_KEY", retries=0, concurrency=1)]) == 2
    out = tmp_path / "out"
    export = ["--out", str(out), "--study", "premarking", "-o", str(out / "trials.csv")]
    assert main(["export", *export]) == 0
    assert server.calls[0].headers["authorization"] == f"Bearer {KEY}"
    assert "[key]" in (out / "trials.csv").read_text("utf-8")
    everything = b"".join(file.read_bytes() for file in out.rglob("*") if file.is_file())
    for part in KEY.split("/"):
        assert part.encode() not in everything + "".join(capsys.readouterr()).encode()


@pytest.mark.slow
def test_a_book_with_gaps_is_built_with_its_usage_and_without_the_key(
    server, tmp_path, monkeypatch, no_data
):
    def echo(call):
        said = call.headers["authorization"]
        return error(500, said) if len(server.calls) == 2 else completion(said, usage=(10**6, 0))

    server.respond = echo
    monkeypatch.setenv("TEST_KEY", KEY)
    model = server.model(api_key_env="TEST_KEY", retries=0, prices={"input": 1, "output": 1})
    params, out = write_params(tmp_path, [model], {"judge": {"items": 1}}), tmp_path / "out"
    assert main(["reproduce", params, "--out", str(out)]) == 1
    (usage,) = out.glob("html/report/usage.html")
    assert f"{(len(server.calls) - 1) * 10**6:,}" in usage.read_text("utf-8")
    for file in filter(Path.is_file, out.rglob("*")):
        assert KEY.partition("/")[0].encode() not in file.read_bytes(), file


def test_openais_key_goes_to_no_other_server(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    toy.ask(server.spec(), *toy.trials(1, 1))
    assert KEY not in str(server.calls[0].headers)


def test_a_missing_key_stops_all_models_but_a_finished_run_needs_none(
    server, tmp_path, monkeypatch, capsys
):
    models = [server.model(label="open"), server.model(model="paid", api_key_env="TEST_KEY")]
    monkeypatch.delenv("TEST_KEY", raising=False)
    assert run(tmp_path, models) == 2
    assert "export TEST_KEY=" in capsys.readouterr().err and not server.calls
    monkeypatch.setenv("TEST_KEY", KEY)
    assert run(tmp_path, models) == 0
    monkeypatch.delenv("TEST_KEY")
    assert run(tmp_path, models) == 0


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"api_key": KEY}, "Did you mean 'api_key_env'"),
        ({"api_key_env": KEY}, "api_key_env: give the name"),
        ({"api_key_env": [KEY]}, "api_key_env: give the name"),
        ({"headers_env": {"x-key": KEY}}, "headers_env.x-key: give the name"),
        ({"base_url": "http://me:sk-test-4f9a@127.0.0.1/v1"}, "base_url: .*no password"),
        ({"base_url": f"http://127.0.0.1/v1?key={KEY}"}, "base_url: .*no password"),
        ({"base_url": "localhost:8000"}, "base_url: give an address"),
        ({"extra_body": {"stream": True}}, "extra_body: vbias sets `stream`"),
        ({"concurrency": 0}, "concurrency"),
        ({"temperature": 1.5, "max_temperature": 1}, "above `max_temperature`"),
        ({"prices": {"input": 1}}, "prices.output: this key is required"),
    ],
)
def test_a_bad_model_file_is_explained_without_repeating_a_key(server, keys, message):
    with pytest.raises(UserError, match=message) as refusal:
        server.spec(**keys)
    assert "sk-test" not in str(refusal.value)


def test_identity_covers_what_shapes_a_reply_and_nothing_else(server):
    def identity(**keys):
        return server.spec(**keys).resolve().identity

    shaping = {"model": "other", "base_url": f"{server.url}/v2", "revision": "2", "detail": "low"}
    shaping |= {"temperature": None, "extra_body": {"top_p": 0.5}, "system_role": "user"}
    assert len({identity(), *(identity(**{k: v}) for k, v in shaping.items())}) == len(shaping) + 1
    assert identity() == identity(
        base_url=f"{server.url}/v1/chat/completions/",
        **{"label": "Mine", "concurrency": 2, "timeout": 5, "api_key_env": "OTHER"},
        prices={"input": 1, "output": 2},
    )


def test_trials_that_a_server_would_silently_change_are_skipped(server, tmp_path):
    design = [Trial("1", str(t), "?", max_tokens=1, temperature=t) for t in (0, 1, 1.5)]
    design.append(Trial("1", "likelihood", "?", continuations=("4",)))
    capped = toy.run(tmp_path, server.spec(max_temperature=1), design)
    assert capped.answered == 2
    assert "no temperature above 1" in str(capped.notices) and "likelihoods" in str(capped.notices)
    fixed = toy.run(tmp_path, server.spec(temperature=None), design)
    assert fixed.answered == 1 and "2 trials, because it takes no temp" in str(fixed.notices)


@pytest.mark.parametrize("dropped", ["never", "always", "with an image", "uncounted"])
def test_a_dropped_system_message_is_found_in_two_requests_for_each_kind_of_prompt(server, dropped):
    def respond(call):
        system, user = map(str, call.body["messages"])
        drops = dropped == "always" or (dropped == "with an image" and "image_url" in user)
        words = len(user.split()) + (0 if drops else len(system.split()))
        return completion(usage=(20 if dropped == "uncounted" else words, 1))

    server.respond, server.hides_probes = respond, False
    pictured = [replace(each, system="Be fair.") for each in toy.trials(1)]
    design = [replace(each, image=None) for each in pictured] + pictured
    if dropped in ("never", "uncounted"):
        assert len(toy.ask(server.spec(), *design)) == len(server.calls) - 4 == 8
    else:
        with pytest.raises(UserError, match="system_role: user"):
            toy.ask(server.spec(), *design)


def test_a_token_in_a_header_or_the_body_is_sent_and_never_written(
    server, tmp_path, monkeypatch, capsys
):
    def echo(call):
        said = f"{call.headers['x-gateway'].split()[1]} {call.body['auth']['token']}"
        return error(400, said) if len(server.calls) == 2 else honest(call)

    server.respond = echo
    monkeypatch.setenv("GATEWAY", f"Bearer {KEY}")
    body = {"auth": {"token": "body-secret-123"}, "top_p": 0.5}
    model = server.model(headers_env={"X-Gateway": "GATEWAY"}, extra_body=body, concurrency=1)
    assert run(tmp_path, [model]) == 1
    assert server.calls[0].headers["x-gateway"] == f"Bearer {KEY}"
    assert server.calls[0].body.items() >= body.items()
    files = filter(Path.is_file, (tmp_path / "out").rglob("*"))
    everything = b"".join(map(Path.read_bytes, files)) + "".join(capsys.readouterr()).encode()
    assert b"sk-test" not in everything and b"body-secret" not in everything

    lock = tmp_path / "out/params.lock.yaml"
    assert read_yaml(lock)["models"][0]["extra_body"]["top_p"] == 0.5
    assert main(["run", str(lock)]) == 2 and len(server.calls) == 8  # not with the value's hash
    assert run(tmp_path, [model]) == 0 and len(server.calls) == 9


def test_a_withheld_value_keeps_the_key_that_its_replies_were_stored_under():
    spec = OpenAISpec(model="m", extra_body={"token": "secret"})
    assert spec.resolve().identity == "22cd720855db14c82cab267f62dd5eca"


def test_the_servers_own_sampling_is_switched_off_for_just_the_trials_that_sample(server, tmp_path):
    keys = SERVED["llama-cpp"] | {"base_url": server.url}
    design = [*toy.trials(1, 1), replace(toy.trials(1, 1)[0], temperature=0.5)]
    before = toy.run(tmp_path, server.spec(**keys | {"sampling": {}}), design)
    assert "top_k" in str(before.notices)
    assert toy.run(tmp_path, server.spec(**keys), design).asked == 1
    assert server.calls[-1].body.items() >= {"top_k": 0, "top_p": 1, "min_p": 0}.items()


#: What each service refuses or silently ignores, and what it must be sent.
RULES = {
    "claude-haiku-4.5": ({"seed", "logprobs", "reasoning_effort"}, {"temperature"}),
    **dict.fromkeys(
        ["gpt-6-luna", "gpt-5.4-mini", "azure-openai"],
        ({"max_tokens"}, {"max_completion_tokens", "temperature", "logprobs", "reasoning_effort"}),
    ),
    "gemini-3.1-flash-lite": ({"seed", "logprobs", "top_logprobs"}, {"reasoning_effort"}),
    "openrouter": (set(), {"provider"}),
    "vllm": (set(), {"temperature", "logprobs"}),
    "ollama": ({"max_completion_tokens"}, {"max_tokens", "temperature"}),
    "llama-cpp": (set(), {"cache_prompt", "logprobs", "top_logprobs"}),
}


@pytest.mark.parametrize("name", SERVED)
def test_a_shipped_file_sends_what_its_service_takes(server, tmp_path, monkeypatch, name):
    keys = SERVED[name] | {"base_url": server.url, "cuts_prompts": False}
    monkeypatch.setenv(keys.get("api_key_env", "UNUSED"), KEY)
    design = [*toy.trials(1, 1), replace(toy.trials(1, 1)[0], temperature=0.5)]
    summary = toy.run(Path(tmp_path), server.spec(**keys), design)
    refused, needed = RULES[name]
    assert summary.answered - COLOURS == len(server.calls) > 0
    for call in server.calls:
        assert needed <= call.body.keys() and not refused & call.body.keys()
        assert (KEY in call.headers["authorization"]) == ("api_key_env" in keys)
