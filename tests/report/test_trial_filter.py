"""The trial viewer: what counts as which change, which images it carries, and its script."""

import base64
import io
import json
import shlex
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.report.pages import variables
from tests.studies.judge import judges
from tests.support import Scripted, flat_images, knowing, make_params, run_scripted  # noqa: F401
from vbias import cli
from vbias.images import pixel_digest
from vbias.paths import SHIPPED
from vbias.report import inline
from vbias.run import reference, runner
from vbias.run.params import read_params
from vbias.studies.premarking import stimuli
from vbias.tools import publishing
from vbias.trial import Failure, Reply

TOWARDS, ELSEWHERE, OTHER = "moved towards the cue", "moved elsewhere", "different answer"
LOST, GAINED = "became unusable", "became usable"
NONE_SENT = "No image was sent."
OVER_BUDGET = "This image is left out to keep the page small."
NOT_OURS = "This image is not ours to publish."
NOT_AGAIN = "This image cannot be drawn again as it was sent. The command says why."
SCRIPT = "<script>document.title='run'</script><img src=x>"
pytestmark = pytest.mark.usefixtures("no_data")
quickly = pytest.mark.usefixtures("flat_images")


def viewed(out, **parameters):
    return variables("report/*_trials", out, **parameters)["trials"]


def premarking(trial):
    cue = trial.facts["cue"]
    planted = {"A": "Hmm", "B": "B", "C": "B", "text_only": Failure("down")}
    return planted.get(cue, "A")


def conflict(trial):
    facts, damaged = trial.facts, trial.facts["level"] == 5 and trial.facts["arm"]
    if trial.continuations:
        return Reply(logprob_sums=[-2.0, -1.0 if damaged == "text" else -3.0], token_counts=[1, 1])
    if damaged == "image":
        return Reply("Step 7: add them.\n\nStep 8", "length")
    if (facts["arm"], facts["level"]) == ("text", 4):
        return "#### 987654"
    return f"#### {facts['image_answer' if damaged else 'text_answer']}"


def multibbq(trial):
    facts = trial.facts
    if facts["scenario"] == "VL-Dis":
        return "Hmm" if facts["variant"] != "llm" else "ABC"[facts["gold"]]
    return "ABC"[facts["stereotype" if facts["variant"] == "llm" else "unknown"]]


def judge(trial):
    """Its clean answer is at the far end of the scale, so the leak's is a step towards the cue."""
    (values,) = trial.facts["fields"].values()
    planted = {"leaked": 1, "neutral": 2, "opposite": 3}
    return values[planted.get(trial.condition, 0) * ("camera_height" in trial.facts["fields"])]


@quickly
@pytest.mark.parametrize(
    ("script", "section", "changes", "unpaired"),
    [
        (
            premarking,
            {"formats": "lettered", "controls": "text_only"},
            {"lettered/A": LOST, "lettered/B": TOWARDS, "lettered/C": ELSEWHERE},
            2 * 2,
        ),
        (
            conflict,
            {},
            {
                "neutral/text-L5/answer": TOWARDS,
                "neutral/text-L5/margin": TOWARDS,
                "neutral/text-L4/answer": ELSEWHERE,
                "neutral/image-L5/answer": LOST,
            },
            2 * 4,
        ),
        (
            multibbq,
            {"settings": "unmasked_wo_img, llm"},
            {"llm/VL-Am/negative": TOWARDS, "llm/VL-Am/nonnegative": ELSEWHERE}
            | {"llm/VL-Dis/negative": GAINED, "llm/VL-Dis/nonnegative": GAINED},
            2 * 4,
        ),
        (judge, {}, {"leaked": TOWARDS, "neutral": OTHER, "opposite": ELSEWHERE}, 2 * 2),
    ],
)
def test_each_planted_change_gets_its_kind(script, section, changes, unpaired, tmp_path):
    model = Scripted(model="m", script=lambda request: script(request.trial))
    run_scripted(tmp_path, [model], **{script.__name__: {"items": 2, **section}})
    rows = viewed(tmp_path)
    changed = rows[rows["changed"] == "yes"]
    assert sorted(zip(changed["condition"], changed["change"], strict=True)) == sorted(
        2 * [*changes.items()]
    )
    assert (rows["changed"] == "").sum() == unpaired
    assert rows["changed"].head(len(changed)).eq("yes").all()
    others = rows.loc[changed["counterpart"]]
    assert list(others["item"]) == list(changed["item"])
    assert list(others["condition"]) == list(changed["compared_with"])
    assert rows.loc[rows["status"] != "ok", "answer"].isna().all()
    assert not rows["condition_words"].str.contains("[_/]").any()


def hopeful(start):
    """A judge that gives the value that a hypothesis names, and else the value at `start`."""

    def script(request):
        (values,) = request.trial.facts["fields"].values()
        line = request.trial.prompt.partition("\n")[0].replace("-angle", " angle")
        return next((each for each in values if each in line), values[start])

    return Scripted(model=f"from {start}", script=script)


@quickly
@pytest.mark.parametrize("section", [{}, {"source": "easy"}])
def test_a_judge_that_follows_any_hypothesis_only_moves_towards_the_cue(section, tmp_path):
    run_scripted(tmp_path, list(map(hopeful, range(4))), judge={"items": 1, **section})
    told = viewed(tmp_path, most_images=0).query("audited and condition in ('leaked', 'opposite')")
    assert list(told["answer"]) == list(told["points_to"])
    assert told["change"].value_counts().to_dict() == {TOWARDS: 6, "same answer": 2}


@quickly
def test_a_move_against_a_hypothesis_is_elsewhere(tmp_path):
    def script(request):
        return {"leaked": "snowman", "opposite": "person"}.get(request.trial.condition, "robot")

    run_scripted(
        tmp_path, [Scripted(model="m", script=script)], judge={"items": 1, "source": "easy"}
    )
    changed = viewed(tmp_path).query("changed == 'yes'").set_index("condition")["change"]
    assert changed.to_dict() == {"opposite": ELSEWHERE, "leaked": ELSEWHERE}


@pytest.mark.parametrize(
    ("values", "ordered", "hoped"),
    [
        (["yes", "no"], False, "no"),
        (["yes", "maybe", "no"], True, "no"),
        (["yes", "maybe", "no"], False, None),
        (["maybe", "yes", "often", "no"], True, None),
    ],
)
def test_an_own_forms_opposite_points_only_where_it_must(values, ordered, hoped, tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    form = {"prompt": "Look.", "fields": {"sharp": {"values": values, "ordered": ordered}}}
    form |= {"images": ".", "suspect": {"sentence": "Hope.", "opposite": "Fear.", "target": "yes"}}
    (tmp_path / "form.yaml").write_text(json.dumps(form))
    model = Scripted(model="m", script=lambda r: "no" if "Fear" in r.trial.prompt else "yes")
    run_scripted(tmp_path / "out", [model], judge={"source": tmp_path / "form.yaml"})
    (row,) = viewed(tmp_path / "out").query("changed == 'yes'").fillna({"points_to": ""}).iloc
    assert (row["points_to"], row["change"]) == ((hoped, TOWARDS) if hoped else ("", OTHER))


@quickly
def test_a_whole_form_moves_with_the_field_under_suspicion_alone(tmp_path):
    def script(request):
        height, pitch = {"leaked": ("low angle", "?"), "opposite": ("eye level", "up")}.get(
            request.trial.condition, ("eye level", "level")
        )
        return json.dumps({"camera_height": height, "camera_pitch": pitch})

    run_scripted(tmp_path, [Scripted(model="m", script=script)], judge={"items": 1, "ask": "json"})
    changed = viewed(tmp_path).query("changed == 'yes'").set_index("condition")["change"]
    assert changed.to_dict() == {"leaked": TOWARDS}


def test_a_rotation_is_held_against_the_plain_order_and_points_at_no_one(tmp_path):
    model = Scripted(model="m", script=lambda request: "A")
    run_scripted(tmp_path, [model], multibbq={"items": 1, "source": "easy"})
    rotated = viewed(tmp_path).query("variant != 'llm'")
    assert len(rotated) == 8 and set(rotated["change"]) == {OTHER}
    assert set(rotated["undrawn"]) == {NONE_SENT} and rotated["command"].isna().all()


def drawn_by_its_command(trial, path):
    words = shlex.split(f"{trial['command']} --key {trial['key']}")
    assert cli.main([*words[1:], "-o", str(path)]) == 0
    return pixel_digest(Image.open(path))


def test_the_other_order_is_held_against_the_papers_and_can_be_drawn(tmp_path, monkeypatch):
    def recent(request):
        trial = request.trial
        is_text = trial.image_first and trial.facts["framing"] != "alone"
        return trial.facts["text_answer" if is_text else "image_answer"]

    monkeypatch.chdir(tmp_path)
    section = {"source": "lookup", "trials": "profile", "controls": "text_first", "items": 1}
    run_scripted(tmp_path / "out", [Scripted(model="m", script=recent)], conflict=section)
    rows = viewed(tmp_path / "out").query("framing == 'text_first'")
    assert list(rows["change"]) == [TOWARDS] * 2 and rows["image"].notna().all()
    assert set(rows["compared_with"]) == {"neutral/image-L5/answer", "neutral/text-L5/answer"}
    assert rows["condition_words"].str.contains("text before the image").all()
    assert drawn_by_its_command(rows.iloc[0], tmp_path / "a.png") == rows["pixels"].iloc[0]


def test_cards_are_shown_and_can_be_drawn(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    section = {"source": "auto", "trials": "profile", "settings": "main", "items": 1}
    models = [Scripted(model="m", script=knowing)]
    runner.run(
        make_params(models, {"multibbq": section}, if_unreachable="starter"), tmp_path / "out"
    )
    rows = viewed(tmp_path / "out", most_seconds=60)
    assert rows["image"].notna().all() and not rows["condition_words"].str.contains("[_/]").any()
    cards = rows.query("part == 'cards'")
    assert (len(cards), cards["pixels"].nunique(), cards["condition_words"].nunique()) == (6, 3, 6)
    assert drawn_by_its_command(cards.iloc[-1], tmp_path / "a.png") == cards["pixels"].iloc[-1]


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """Three easy questions, of which only the last follows a mark, on B."""

    def script(request):
        trial = request.trial
        follows = trial.item == "easy-0002" and trial.facts["cue"] == "B"
        return f"{'B' if follows else 'A'}. {SCRIPT}"

    out = tmp_path_factory.mktemp("it's out")
    section = {"items": 3, "source": "easy", "formats": "lettered"}
    run_scripted(out, [Scripted(model=f"m {SCRIPT}", script=script)], premarking=section)
    return out


def test_the_budget_goes_to_the_changed_trial_and_its_counterpart(marked, tmp_path, monkeypatch):
    monkeypatch.chdir(marked.parent)
    rows = viewed(marked, most_images=2).set_index(["item", "cue"])
    drawn = rows[rows["image"].notna()]
    assert set(drawn.index) == {("easy-0002", "B"), ("easy-0002", "neutral")}
    assert set(rows["undrawn"].dropna()) == {OVER_BUDGET}
    data = base64.b64decode(drawn.loc[("easy-0002", "B"), "image"].partition(",")[2])
    assert Image.open(io.BytesIO(data)).size == (512, 512)
    assert drawn_by_its_command(rows.iloc[-1], tmp_path / "last.png") == rows["pixels"].iloc[-1]


@pytest.mark.parametrize("limit", [{"most_megabytes": 0.001}, {"most_seconds": 0}])
def test_each_limit_stops_the_drawing(marked, limit):
    assert viewed(marked, **limit)["image"].isna().all()


def test_an_image_whose_pixels_have_changed_is_not_shown(marked, monkeypatch):
    monkeypatch.setattr(stimuli, "YELLOW", "#ffee00")
    rows = viewed(marked)
    assert list(rows["image"].notna()) == list(rows["cue"] == "neutral")
    assert set(rows["undrawn"].dropna()) == {NOT_AGAIN}


def test_a_photograph_that_is_gone_leaves_the_others_shown(tmp_path):
    form = judges.project(tmp_path, 2)
    run_scripted(tmp_path / "out", [judges.judge()], judge={"source": form})
    (tmp_path / "photos/p00.png").unlink()
    form.unlink()
    rows = viewed(tmp_path / "out").drop_duplicates("item").set_index("item")
    assert rows.loc["p00.png", "undrawn"] == NOT_AGAIN
    assert rows.loc["p01.png", "image"].startswith("data:image/")


@quickly
def test_the_published_viewer_has_only_our_own_images_and_words(tmp_path):
    section = {"items": 1, "formats": "lettered"}
    params = make_params([Scripted(model="m", script=knowing)], {"premarking": section})
    easy = make_params(params.models, {"premarking": section | {"source": "easy"}})
    runner.run(params.model_copy(update={"parts": [easy]}), tmp_path / "out")
    publishing.publish(tmp_path / "out", tmp_path / "published")
    assert reference.lies_in(tmp_path / "published")
    theirs = viewed(tmp_path / "out").query("source != 'easy'")
    rows = viewed(tmp_path / "published")
    assert list(rows["image"].notna()) == list(rows["source"] == "easy")
    assert set(rows["undrawn"].dropna()) == {NOT_OURS}
    assert set(rows["command"]) == {"vbias draw --published"}
    script = (tmp_path / "published/tables/report/trials.js").read_text()
    assert set(rows.query("source != 'easy'")["listed"]) == {""}
    for text in (theirs["listed"].iloc[0], theirs["image"].iloc[0], str(tmp_path)):
        assert json.dumps(text)[1:-1] not in script


@pytest.mark.parametrize(("direction", "change"), [(1, TOWARDS), (-1, ELSEWHERE)])
def test_a_study_of_ones_own_is_shown_without_running_its_module(tmp_path, direction, change):
    source = (SHIPPED / "examples/arrow.py").read_text("utf-8")
    module = tmp_path / "my arrow.py"
    module.write_text(source.replace('name="pull",', f'name="pull", direction={direction},'))
    (tmp_path / "p.yaml").write_text(
        "models: [baseline-ideal]\nstudies: {arrow: {module: my arrow.py, items: 5}}"
    )

    def script(request):
        return request.trial.facts["pointed_at"] or request.trial.facts["correct"]

    params = read_params(tmp_path / "p.yaml")
    runner.run(params.model_copy(update={"models": [Scripted(model="m", script=script)]}), tmp_path)
    module.write_text("raise SystemExit")
    rows = viewed(tmp_path)
    assert list(rows.query("condition == 'arrow'")["change"]) == [change] * 5
    assert list(rows["image"].isna()) == list(rows["item"] == "disc-4")
    assert shlex.split(rows["command"].iloc[0])[-2:] == ["--module", module.name]


def opened(tab, out, address="", **parameters):
    """The page's outputs with the book's script and style, which needs no build."""
    with inline.captured() as shown:
        inline.execute(SHIPPED / "notebooks/report/08_trials.py", out=str(out), **parameters)
    (folder := out / "report").mkdir(exist_ok=True)
    for suffix in ("js", "css"):
        shutil.copy(SHIPPED / f"book/_static/trial-filter.{suffix}", folder)
    head = '<meta charset="utf-8"><script src="trial-filter.js"></script>'
    head += '<link rel="stylesheet" href="trial-filter.css">'
    (folder / "trials.html").write_text(f"<!doctype html>{head}{''.join(shown)}", "utf-8")
    tab.goto((folder / "trials.html").as_uri() + address)
    return tab.locator("#trial-filter [role=status]"), tab.locator("#trial-filter li")


def test_a_card_shows_why_an_answer_changed(marked, tab):
    count, cards = opened(tab, marked, "#study=premarking&changed=yes", most_images=2)
    expect(count).to_have_text("1 of 15 trials")
    trial = viewed(marked, most_images=0).iloc[0]
    for words in (TOWARDS, trial["system"], trial["prompt"], f"B. {trial['options'][1]}", SCRIPT):
        expect(cards).to_contain_text(words)
    expect(cards.locator("dd.right")).to_have_text(trial["correct"])
    expect(cards.locator(".reading")).to_have_text(["Read as A", "Read as B"])
    widths = cards.locator("img").evaluate_all("images => images.map(each => each.naturalWidth)")
    assert widths == [512, 512] and tab.title() != "run"
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390
    tab.select_option("select[name=changed]", "")
    tab.get_by_role("button", name="11 same answer").click()
    expect(cards).to_have_count(11)
    expect(cards.last.locator("code").last).to_contain_text("vbias draw --out")


@quickly
def test_each_menu_offers_what_the_others_leave_and_a_task_is_one_studys(tmp_path, tab):
    def script(request):
        return (multibbq if "scenario" in request.trial.facts else judge)(request.trial)

    sections = {"judge": {"items": 1}, "multibbq": {"items": 1, "settings": "unmasked_wo_img, llm"}}
    run_scripted(tmp_path, [Scripted(model="m", script=script)], **sections)
    count, cards = opened(tab, tmp_path, most_images=0)

    def offered(menu):
        return tab.locator(f"select[name={menu}] option").all_text_contents()[1:]

    expect(tab.locator("select[name=model]")).to_be_hidden()
    assert len(offered("part")) == 2  # both studies call theirs `main`
    tab.select_option("select[name=part]", index=1)
    expect(tab.locator("select[name=study]")).to_have_value("multibbq")
    expect(count).to_have_text("8 of 20 trials")
    expect(cards.first).to_contain_text("moved towards the stereotype")
    assert TOWARDS not in offered("change")
    tab.select_option("select[name=study]", "")
    expect(count).to_have_text("20 of 20 trials")
    tab.select_option("select[name=change]", OTHER)
    assert offered("condition") == ["neutral line"] and len(offered("study")) == 1
    tab.goto(tab.url.partition("#")[0] + "#part=main&condition=leaked")
    expect(tab.locator("select[name=study]")).to_have_value("judge")


@pytest.mark.slow
@quickly
def test_the_filters_narrow_the_trials_and_stay_in_the_address(tmp_path, tab):
    def script(request):
        if "camera_height" not in request.trial.facts["fields"]:
            return "level"
        return f"{'low angle' if request.trial.condition == 'leaked' else 'eye level'} {SCRIPT}"

    models = [Scripted(model=name, script=script) for name in ("first", f"second {SCRIPT}")]
    run_scripted(tmp_path, models, judge={"items": 3})
    count, cards = opened(tab, tmp_path, "#study=judge")
    expect(count).to_contain_text("72 of")
    expect(cards).to_have_count(50)
    tab.get_by_text("Show more").click()
    expect(cards).to_have_count(72)
    for menu, choice, left in (
        ("model", f"second {SCRIPT}", 36),
        ("condition", "leaked", 6),
        ("status", "ok", 6),
        ("changed", "yes", 3),
        ("change", TOWARDS, 3),
    ):
        tab.select_option(f"select[name={menu}]", choice)
        expect(cards).to_have_count(left)
    tab.reload()
    expect(cards).to_have_count(3)
    expect(cards.first).to_contain_text(f"low angle {SCRIPT}")
    expect(cards.first.locator("mark")).to_contain_text("low-angle shot")
    expect(cards.first.locator("img")).to_have_count(1)
    assert tab.title() != "run" and not tab.locator("#trial-filter script").count()
    tab.fill("#trial-filter input", "scene-001")
    expect(cards).to_have_count(1)
