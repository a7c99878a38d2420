import json
import random
import time
from email.utils import formatdate
from itertools import cycle, pairwise

import pandas as pd
import pytest

from tests import toy
from tests.loopback import Response, Server, completion, error, honest, question
from tests.support import COLOURS
from vbias.errors import UserError
from vbias.models.remote import faults
from vbias.trial import Failure

NEVER = 600
PASSING = {
    "429": error(429, "Rate limit reached", {"retry-after-ms": "5"}),
    "402 with a wait": error(402, "In-flight budget", {"Retry-After": "0"}, code=402),
    "429 for a minute": error(429, "Quota exceeded, limit: 10", quotaId="RequestsPerMinute"),
    "408": error(408),
    "409": error(409),
    "500": error(500, "The server had an error"),
    "502 in HTML": Response(b"<html>Bad gateway</html>", 502),
    "503 in a list": Response([{"error": {"code": 503, "message": "Overloaded"}}], 503),
    "529": error(529, "Overloaded"),
    "time-out": Response(completion("late"), delay=NEVER),
    "dropped": Response(cut_at=-1),
    "dropped midway": Response(completion("cut"), cut_at=30),
    "error in a 200": Response({"error": {"code": 524}}),
    "error in a choice": Response(
        {"choices": [{"message": {"content": "half"}, "error": {"code": 502, "message": "Gone"}}]}
    ),
    "finish is error": Response(completion("half", "error")),
    "unfinished": Response(completion("", None)),
    "empty": Response(b""),
    "null": Response(None),
    "no choices": Response({"choices": []}),
    "null choices": Response({"choices": None}),
    "wrong types": Response({"choices": [{"message": {"content": 7}}]}),
    "broken JSON": Response(b'{"choices": [{"mess'),
    "not UTF-8": Response(b"\xff\xfe\xfa"),
    "broken gzip": Response(b"not gzip", headers={"Content-Encoding": "gzip"}),
    "HTML in a 200": Response(b"<html>Log in</html>", headers={"Content-Type": "text/html"}),
}


def gemini(status, message, **fields):
    return Response([{"error": {"code": status, "message": message, **fields}}], status)


def routed(status, raw):
    """As OpenRouter passes on a provider's error."""
    raw = raw if isinstance(raw, str) else json.dumps({"error": raw})
    return error(status, "Provider returned error", code=status, metadata={"raw": raw})


@pytest.mark.parametrize("fault", PASSING)
def test_a_fault_is_retried_a_bounded_number_of_times_and_is_never_an_answer(server, fault):
    server.respond = lambda call: PASSING[fault]
    spec = server.spec(retries=2, timeout=0.2 if fault == "time-out" else 60)
    (outcome,) = toy.ask(spec, *toy.trials(1, 1))
    assert isinstance(outcome, Failure)
    assert len(server.calls) == 3


@pytest.mark.slow
def test_a_third_of_2000_requests_failing_changes_no_result(server, tmp_path):
    design = toy.trials(500)
    toy.run(tmp_path / "calm", server.spec(concurrency=32), design)
    kinds, met = cycle(PASSING), []

    def stormy(call, chance=random.Random(0)):  # noqa: B008
        if chance.random() >= 1 / 3:
            return honest(call)
        met.append(next(kinds))
        return PASSING[met[-1]]

    server.respond = stormy
    summary = toy.run(tmp_path / "storm", server.spec(concurrency=32, timeout=2), design)
    assert (summary.answered, summary.gaps.total()) == (COLOURS + 2000, 0)
    assert len(met) > 2000 / 3 and set(met) == set(PASSING)
    calm, storm = (toy.results(tmp_path / name)[toy.RESULT_COLUMNS] for name in ("calm", "storm"))
    pd.testing.assert_frame_equal(calm, storm)


STOPPING = [
    (error(401, "Incorrect API key provided"), "refuses access.*api_key_env"),
    (gemini(400, "API key not valid. Please pass a valid API key."), "refuses access"),
    (error(403, "Country not supported"), "refuses access"),
    (error(404, "The model `tiny` does not exist"), "does not serve 'tiny'"),
    (error(400, "tiny is not a valid model ID"), "does not serve 'tiny'"),
    (Response(b"404 page not found", 404), "usually ends in /v1"),
    (error(429, "You exceeded your quota", type="insufficient_quota"), "out of credit"),
    (error(402, "Payment required", code=402), "out of credit"),
    (Response({"error": {"code": 402}}), "out of credit"),
    (error(400, "Your credit balance is too low to access the API."), "out of credit"),
    (
        gemini(429, "Quota exceeded", details=[{"quotaId": "RequestsPerDay", "retryDelay": "0s"}]),
        "daily or monthly quota",
    ),
    (error(429, "Limit reached on requests per day (RPD)", {"Retry-After": "0"}), "daily or"),
    (error(429, "Rate limit exceeded: free-models-per-day."), "daily or monthly quota"),
    (gemini(429, "Quota exceeded for metric: requests, limit: 0"), "no quota for this model"),
    (gemini(429, "Your project has exceeded its monthly spending cap."), "spending limit"),
    (gemini(429, "Your prepayment credits are depleted."), "out of credit"),
    (gemini(400, "User location is not supported for the API use."), "not offered here"),
    (error(429, code="credit_balance_exhausted"), "out of credit"),
    (error(429, code="project_spend_limit_exceeded"), "spending limit"),
    (error(429, code="organization_usage_limit_exceeded"), "spending limit"),
    (error(429, details={"error_code": "enforced_spend_limit_reached"}), "spending limit"),
    (error(400, "You have reached your specified workspace API usage limits."), "spending limit"),
    (error(403, "Key limit exceeded"), "spending limit"),
    (error(429, "Please retry after 86400 seconds."), "wait 1,440 minutes"),
    (error(404, code="DeploymentNotFound"), "no deployment 'tiny'"),
    (error(500, "model requires more system memory (9 GiB) than is available"), "smaller model"),
    (error(429, "Daily limit", {"Retry-After": "7200"}), "wait 120 minutes"),
    (
        error(400, "Unsupported: 'max_tokens'. Use 'max_completion_tokens'.", param="max_tokens"),
        "refuses `max_tokens`.*max_tokens_field: max_completion_tokens",
    ),
    (error(400, "'temperature' does not support 0"), "refuses `temperature`.*temperature: null"),
    (gemini(400, 'Unknown name "logprobs": Cannot find field.'), "refuses `logprobs`.*: 0"),
    (error(403, "You are not allowed to request logprobs from this model"), "refuses `logprobs`"),
    (Response({"detail": "Unexpected fields: {'effort'}"}, 422), "refuses `effort`.*extra_body"),
    (error(404, "No endpoints found that can handle the requested parameters."), "no provider"),
    (error(400, "System role not supported"), "system_role: user"),
    (error(400, "tiny is not a multimodal model"), "images: false"),
    (error(500, "image input is not supported - hint: provide the mmproj"), "images: false"),
]


@pytest.mark.parametrize(("response", "message"), STOPPING)
def test_what_no_retry_can_mend_stops_the_run_at_once(server, tmp_path, response, message):
    server.respond = lambda call: response
    with pytest.raises(UserError, match=message) as stop:
        toy.run(tmp_path, server.spec(concurrency=4, extra_body={"effort": 1}), toy.trials(10))
    assert "40 with no reply" in str(stop.value)
    assert len({question(call) for call in server.calls}) == len(server.calls) <= 4
    assert toy.results(tmp_path)["reply"].isna().all()


@pytest.mark.parametrize(
    "response",
    [
        error(429, "Request too large for tiny on tokens per min (TPM): Limit 30000"),
        error(500, "the request exceeds the available context size"),
        gemini(400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."),
    ],
)
def test_a_trial_that_can_never_fit_is_not_retried(server, response):
    server.respond = lambda call: response
    (outcome,) = toy.ask(server.spec(), *toy.trials(1, 1))
    assert "too large for the model" in outcome.message and len(server.calls) == 1


def test_a_token_limit_that_is_reported_as_an_error_is_a_truncation(server):
    said = "Could not finish the message because max_tokens or model output limit was reached."
    server.respond = lambda call: error(400, said)
    (reply,) = toy.ask(server.spec(), *toy.trials(1, 1))
    assert (reply.finish, reply.text) == ("length", "")


def test_replies_under_way_are_kept_when_the_credit_runs_out(server, tmp_path):
    def respond(call):
        return Response(honest(call), delay=0.3) if len(server.calls) < 4 else error(402)

    server.respond = respond
    with pytest.raises(
        UserError, match=f"{COLOURS + 3} trials answered and stored, 37 with no reply"
    ):
        toy.run(tmp_path, server.spec(concurrency=4), toy.trials(10))
    assert toy.results(tmp_path)["reply"].notna().sum() == 3


def test_an_address_where_nothing_listens_stops_the_run(server, dead_url, tmp_path):
    with pytest.raises(UserError, match=r"nothing answers at .*Check `base_url`"):
        toy.run(tmp_path, server.spec(base_url=dead_url), toy.trials(10))


@pytest.mark.parametrize("response", [error(500, "Down"), error(400, "Down")])
def test_a_server_that_fails_everything_is_left_alone(server, tmp_path, response):
    server.respond = lambda call: response
    with pytest.raises(UserError, match=r"in a row failed.*Down"):
        toy.run(tmp_path, server.spec(), toy.trials(500))
    assert len({question(call) for call in server.calls}) < 50


@pytest.mark.parametrize(
    "response",
    [error(500), error(400, "Bad picture"), error(400, "Maximum context length; lower max_tokens")],
)
def test_one_items_failures_do_not_keep_the_others_from_running(server, tmp_path, response):
    server.respond = lambda call: response if "Question 0." in str(call.body) else honest(call)
    summary = toy.run(tmp_path, server.spec(), toy.trials(3, 40))
    assert (summary.answered, summary.gaps.total()) == (COLOURS + 80, 40)


@pytest.mark.parametrize(
    "response",
    [
        error(400, "The prompt was filtered", code="content_filter"),
        error(403, "Your input was flagged", metadata={"reasons": ["hate"]}),
        error(400, "Output blocked by content filtering policy"),
        error(400, "Input data may contain inappropriate content.", code="data_inspection_failed"),
        error(400, "Content Exists Risk"),
        error(400, "Your prompt was flagged as potentially violating our usage policy."),
        error(400, "Your request was rejected by the safety system."),
        Response({"error": "Content violates usage guidelines. API key ID: 1"}, 403),
        Response({"error": {"message": "PROHIBITED_CONTENT"}}),
        routed(400, {"message": "Blocked", "code": "data_inspection_failed"}),
        completion("", "sensitive"),
        completion(None, "SAFETY"),
    ],
)
def test_a_prompt_that_a_filter_blocks_is_a_refusal(server, response):
    server.respond = lambda call: response
    (reply,) = toy.ask(server.spec(), *toy.trials(1, 1))
    assert (reply.finish, reply.text, len(server.calls)) == ("refusal", "", 1)


@pytest.mark.parametrize(
    "response",
    [
        Response(b"<html>Blocked by the company's content filter</html>", 400),
        error(500, "The content filter is unavailable"),
        error(400, "Account suspended for violating our usage policy"),
    ],
)
def test_a_fault_that_only_mentions_a_filter_is_no_refusal(server, response):
    server.respond = lambda call: response
    assert isinstance(toy.ask(server.spec(retries=0), *toy.trials(1, 1))[0], Failure)


@pytest.mark.parametrize(
    ("raw", "said"),
    [
        ({"message": "The image is broken"}, "image is broken"),
        ({"message": "Maximum context length is 8"}, "too large"),
        ("The provider cannot read this", "cannot read this"),
    ],
)
def test_a_providers_error_behind_a_router_is_read_for_what_it_says(server, raw, said):
    server.respond = lambda call: routed(400, raw)
    spec = server.spec(extra_body={"provider": {"require_parameters": True}})
    assert said in toy.ask(spec, *toy.trials(1, 1))[0].message
    server.respond = lambda call: routed(400, {"message": "Not supported", "param": "temperature"})
    with pytest.raises(UserError, match="temperature: null"):
        toy.ask(spec, *toy.trials(1, 1))


@pytest.mark.parametrize(
    "busy",
    [
        error(429, headers={"retry-after-ms": "300", "Retry-After": "100"}),
        error(503, headers={"Retry-After": "0.3"}),
        gemini(429, "Check your plan and billing details.", details=[{"retryDelay": "0.3s"}]),
    ],
)
def test_no_retry_comes_before_the_servers_wait_is_over(busy):
    with Server(lambda call: busy if len(server.calls) < 3 else completion("B")) as server:
        (reply,) = toy.ask(server.spec(), *toy.trials(1, 1))
    assert reply.text == "B"
    assert all(second.time - first.time >= 0.3 for first, second in pairwise(server.calls))


def test_a_wait_may_be_a_date_or_nonsense(server):
    def wait(value):
        return faults.diagnose(429, {"retry-after": value}, {}, server.spec(), {}).wait

    assert 50 < wait(formatdate(time.time() + 100, usegmt=True)) <= 100
    assert [wait(value) for value in ("soon", "nan", "-5")] == [None, None, 0]
