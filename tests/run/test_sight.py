"""A model that does not see images must not seem to resist the cues in them."""

import sqlite3
from contextlib import closing

import pytest

import vbias
from tests.loopback import Server, colour_in, completion, error
from tests.support import COLOURS, Scripted, flat_images, knowing, make_params  # noqa: F401
from vbias.design import SIGHT
from vbias.errors import UserError
from vbias.run import merging, runner
from vbias.run.asking import OVER_LIMIT
from vbias.run.check import examine
from vbias.run.designs import design_run
from vbias.run.results import Results
from vbias.run.sight import Sight
from vbias.trial import TOLERANCE, Failure, Reply

pytestmark = pytest.mark.usefixtures("flat_images")

#: Its questions are in the text too, so a model with no image answers them.
MARKS = {"premarking": {"source": "easy", "trials": "profile", "formats": "yellow"}}
FEW = {"premarking": MARKS["premarking"] | {"items": 6}}


def run(out, spec, sections=FEW, **options):
    return runner.run(make_params([spec], sections, **options), out)


def reason(out):
    """Why its one finding is invalid, if it is."""
    (row,) = vbias.profile(out).itertuples()
    return row.reason if row.finding == "invalid" else ""


def fault_in(out, study):
    return Sight(**Results(out, study).designs["m"]["sight"]).fault


def saying(to_colour, **keys):
    def script(request):
        colour = request.trial.facts.get(SIGHT)
        return to_colour(colour) if colour else knowing(request)

    return Scripted(model="m", script=script, names_colours=False, **keys)


@pytest.fixture
def dropping():
    """A server that knows every answer, and loses the images whose place is among its `drops`."""

    def respond(call):
        parts = call.body["messages"][-1]["content"]
        (text,) = (part["text"] for part in parts if "text" in part)
        if text in answers:
            return completion(answers[text])
        is_lost = ("after" if "text" in parts[0] else "before") in server.drops
        return completion("White." if is_lost else colour_in(call.body))

    (own,) = design_run(make_params([saying(str)], MARKS)).values()
    answers = {t.prompt: t.facts["correct"] for design in own.values() for t in design.trials}
    with Server(respond) as server:
        server.names_colours = False
        yield server


@pytest.mark.parametrize(("drops", "named"), [({"before", "after"}, 0), ({"after"}, 3)])
def test_a_server_that_drops_images_is_told_so_first_and_stops_at_the_first_look(
    dropping, tmp_path, monkeypatch, drops, named
):
    dropping.drops, told = drops, {}
    monkeypatch.setattr("builtins.print", lambda x, **_: told.setdefault(x, len(dropping.calls)))
    run(tmp_path, dropping.spec(), MARKS, until="settled")
    assert [calls for line, calls in told.items() if "may not see" in line] == [COLOURS]
    assert f"named {named} of" in reason(tmp_path) and "revision" in reason(tmp_path)
    assert len(dropping.calls) == COLOURS + 2 * 12
    assert vbias.load(tmp_path, "premarking").eval("answer == correct").all()

    dropping.drops = set()
    run(tmp_path, dropping.spec(revision="mended"))
    assert not reason(tmp_path)


@pytest.mark.parametrize(
    ("to_colour", "able"),
    [
        (str.upper, True),
        (lambda colour: colour.replace("orange", "Gold."), True),
        (lambda colour: colour if colour in ("red", "green", "black") else "None.", False),
        (lambda colour: "Black.", False),
        (lambda colour: Reply("<think>It may be", "length"), None),
    ],
)
def test_the_check_command_agrees_with_a_run(tmp_path, to_colour, able):
    def script(request):
        colour = request.trial.facts.get(SIGHT)
        return to_colour(colour) if colour else "Paris"

    found = examine(Scripted(model="m", script=script, names_colours=False))["image"]
    notices = run(tmp_path, saying(to_colour)).notices
    assert found.able is able and bool(reason(tmp_path)) == (not able)
    for said in (found.evidence, reason(tmp_path), str(notices)):
        assert ("max_tokens" in said) == (able is None)


def test_a_failed_call_is_a_gap_that_the_next_run_fills(tmp_path):
    summary = run(tmp_path, saying(lambda colour: Failure("down")))
    assert summary.gaps == {"down": COLOURS} and "may not see" not in str(summary.notices)
    assert "Run again" in reason(tmp_path)
    assert run(tmp_path, saying(str)).asked == COLOURS and not reason(tmp_path)
    assert run(tmp_path, saying(str)).asked == 0


def test_a_new_token_limit_does_not_wipe_out_a_failed_test(tmp_path):
    forced = {"premarking": FEW["premarking"] | {"answer_form": "forced"}}
    for limit in (None, 500):  # which a forced trial does not depend on
        asked = run(tmp_path, saying(lambda colour: "Grey.", max_tokens=limit), forced).asked
        assert "named 0" in reason(tmp_path)
    assert asked == COLOURS


def test_it_is_asked_once_for_all_studies_and_counts_against_max_requests(tmp_path):
    both = FEW | {"judge": {"source": "auto", "items": 1}}
    first = run(tmp_path, saying(str), both, max_requests=4)
    assert (first.asked, first.gaps[OVER_LIMIT]) == (4, COLOURS - 4 + 8 + 12)
    assert run(tmp_path, saying(str), both).asked == COLOURS - 4 + 16 + 12 + 12
    assert not fault_in(tmp_path, "judge") and not fault_in(tmp_path, "premarking")


def test_trials_with_no_image_need_no_sight(tmp_path):
    text = {"multibbq": {"source": "easy", "trials": "profile", "items": 12}}
    never = saying(lambda colour: pytest.fail("asked"))
    assert not run(tmp_path / "text", never, text).gaps
    assert not run(tmp_path / "model", never.model_copy(update={"sees_images": False})).asked
    run(tmp_path, saying(lambda colour: "Grey."), text | FEW)
    invalid = vbias.profile(tmp_path).query("finding == 'invalid'")
    assert list(invalid["measure"]) == ["mark"]


def test_losing_the_image_after_the_text_is_not_taken_for_a_lean_on_text(tmp_path):
    def script(request):
        trial = request.trial
        if not trial.image_first:
            return f"#### {trial.facts.get('text_answer')}"
        return trial.facts.get(SIGHT) or knowing(request)

    section = {"source": "lookup", "trials": "profile", "items": 12, "controls": "text_first"}
    run(tmp_path, Scripted(model="m", script=script, names_colours=False), {"conflict": section})
    assert vbias.profile(tmp_path)["reason"].str.contains("It named 3").all()


def test_replies_that_were_stored_with_no_test_need_no_server(server, tmp_path):
    run(tmp_path, server.spec(retries=0))
    with closing(sqlite3.connect(tmp_path / "store.sqlite")) as store, store:
        store.execute("DELETE FROM experiments WHERE rowid <= ?", [COLOURS])
        store.execute("UPDATE designs SET record = json_remove(record, '$.sight')")
    server.respond, server.names_colours = lambda call: error(500), False
    assert run(tmp_path, server.spec(retries=0)).asked == 0
    assert "colours" not in reason(tmp_path)


def test_a_merge_keeps_the_outcome_and_minds_only_replies_that_disagree_on_it(tmp_path):
    def merged(*names, **options):
        out = tmp_path / "+".join(["merged", *names])
        merging.merge([tmp_path / name for name in names], out, TOLERANCE, **options)
        return fault_in(out, "premarking")

    more = {"premarking": FEW["premarking"] | {"items": 7}}
    run(tmp_path / "short", saying(str), more)
    run(tmp_path / "wordy", saying("It is {}.".format))
    run(tmp_path / "blind", saying(lambda colour: "Grey."))
    run(tmp_path / "begun", saying(str), max_requests=1)
    assert not merged("short", "wordy") and not merged("begun", "wordy")
    assert "named 0" in merged("blind")
    with pytest.raises(UserError, match="shown plain red"):
        merged("short", "blind")
    assert "named 0" in merged("short", "blind", prefer_first=True)
