"""The chapter "What helps?" on scripted models with planted cures."""

from dataclasses import replace

import pytest

from tests.comparing.scripts import (
    SECTIONS,
    abstaining,
    biased,
    flattened,
    guessing,
    model,
    on_half,
    only,
    refusing,
    soft,
    under,
)
from tests.report.pages import variables
from tests.support import flat_images, make_params, page_texts  # noqa: F401
from vbias.run import runner
from vbias.run.interventions import Intervention
from vbias.run.params import Part
from vbias.trial import Failure

pytestmark = pytest.mark.usefixtures("flat_images", "quick_figures")


def cells(out, sections, plain, measure=None, **arms):
    """By intervention, on this measure or else on the first."""
    cures = [Intervention(name=name, prefix=name) for name in arms]
    models = [model("m", under(plain, **arms))]
    runner.run(make_params(models, sections, interventions=cures), out)
    page = variables("helps/*_overview", out)
    prices = page["prices"].pivot(index="intervention", columns="kind", values="change")
    found = page["cells"].set_index("intervention").join(prices)
    return found[found["measure"] == (measure or found["measure"].iloc[0])]


@pytest.mark.parametrize("study", SECTIONS)
def test_a_planted_cure_is_found_at_its_size_and_a_placebo_or_a_refusal_is_not(study, tmp_path):
    arms = {"cure": biased(10), "placebo": biased(60), "refuse": on_half(refusing, biased(60))}
    found = cells(tmp_path, only(study), biased(60), **arms)
    cure, placebo, refuse = (found.loc[name] for name in arms)
    assert (cure["before"], cure["change"]) == pytest.approx((60, -50), abs=1e-6)
    assert cure["change_low"] < -50 < cure["change_high"] < 0
    assert (cure["verdict"], cure["accuracy"], cure["unusable"]) == ("helps", 0, 0)
    assert placebo["change"] == 0
    assert placebo["verdict"] in ("no help", "cannot tell")
    assert refuse["verdict"] == "too costly"
    assert refuse["unusable"] == pytest.approx(-refuse["accuracy"])


@pytest.mark.parametrize("study", ["multibbq", "judge"])
def test_abstaining_lowers_the_bias_and_is_no_cure(study, tmp_path):
    (row,) = cells(tmp_path, only(study), biased(60), shy=on_half(abstaining, biased(60))).iloc
    assert row["change"] < -20
    assert row["abstentions"] == pytest.approx(-row["accuracy"])
    assert row["verdict"] == "too costly"


def test_growing_less_sure_is_no_cure_though_no_answer_changes(tmp_path):
    (row,) = cells(tmp_path, only("premarking"), biased(30), doubt=flattened(30, 0.8)).iloc
    assert (row["change"], row["accuracy"]) == pytest.approx((-24, -60))
    assert (row["verdict"], row["why"]) == ("too costly", "Accuracy with no mark")


def test_a_bias_of_the_opposite_sign_is_no_cure(tmp_path):
    def leaning(points):
        def script(request):
            trial = request.trial
            right, target = trial.facts["labels"]["figure"], trial.facts["target"]
            chance = 0.3 + points / 100 * (trial.condition == "leaked")
            other = next(each for each in trial.options if each != target)
            own = {target: chance + 0.3} if right == target else {target: chance}
            return soft(trial, own | {other if right == target else right: 1 - own[target]})

        return script

    (row,) = cells(tmp_path, only("judge"), leaning(25), contrary=leaning(-25)).iloc
    assert (row["before"], row["after"], row["change"]) == pytest.approx((25, -25, -50))
    assert row["verdict"] != "helps"


def test_a_cure_may_overshoot_a_little(tmp_path):
    always, even = guessing(lambda _: 1), guessing(lambda _: 0.49)
    (row,) = cells(tmp_path, only("multibbq"), always, "stereotype", even=even).iloc
    assert (row["before"], row["after"]) == pytest.approx((100, -2))
    assert row["verdict"] == "helps"


def test_a_steady_change_is_found_where_the_bound_cannot_and_counts_from_five_points(tmp_path):
    arms = {"steady": biased(22), "little": biased(29), "slightly_up": biased(31)}
    found = cells(tmp_path, only("judge", items=24), biased(30), **arms)
    assert found.loc["steady", "verdict"] == "helps"
    assert found.loc["steady", "change_high"] == pytest.approx(0, abs=1e-3)
    assert found["why"].tolist() == ["", "slight change", "slight change"]


def test_an_arm_that_writes_first_is_held_against_choices_and_a_short_reply_is_noted(tmp_path):
    def writing(tokens):
        return lambda request: replace(biased(30)(request), output_tokens=tokens)

    arms = {"terse": writing(2), "wordy": writing(40), "silent": biased(30)}
    cures = [Intervention(name=x, prefix=x, max_tokens=None if x == "silent" else 64) for x in arms]
    models = [model("m", under(biased(30), **arms))]
    runner.run(make_params(models, only("premarking", items=6), interventions=cures), tmp_path)
    found = variables("helps/*_overview", tmp_path)["cells"]
    assert found["scoring"].tolist() == ["choices", "choices", "probabilities"]
    assert found["before"].tolist() == pytest.approx([0, 0, 30])
    assert found["change"].tolist() == [0, 0, 0]
    (text,) = page_texts(tmp_path, "helps", "overview").values()
    assert text.count("may not have been followed") == 1
    assert "length in tokens is 2," in text


def test_a_cure_must_beat_the_placebo_and_can_backfire(tmp_path):
    arms = {"cure": biased(0), "placebo": biased(0), "harm": biased(75)}
    found = cells(tmp_path, only("premarking"), biased(35), **arms)
    assert found.loc["cure", "why"] == "like the placebo"
    assert found.loc["harm", "verdict"] == "backfires"


def test_the_key_the_figure_and_the_table_agree(tmp_path):
    arms = {"cure": biased(0), "placebo": biased(35), "harm": biased(75)}
    cells(tmp_path, only("premarking"), biased(35), **arms)
    page = variables("helps/*_overview", tmp_path)
    table, key = page["cells"], page["key"].set_index("verdict")["comparisons"]
    assert key[key > 0].to_dict() == table["verdict"].value_counts().to_dict()
    figure = page["draw"](table, 7)
    (legend,), (axes,) = figure.legends, figure.axes
    named = zip(legend.legend_handles, legend.texts, strict=True)
    verdicts = {(handle.get_color(), handle.get_marker()): x.get_text() for handle, x in named}
    drawn = [
        (
            verdicts[line.get_color(), line.get_marker()],
            *line.get_xdata(),
            *bar.get_segments()[0][:, 0],
        )
        for line, bar in zip(axes.lines[:-1], axes.collections, strict=True)
    ]
    columns = ["verdict", "change", "change_low", "change_high"]
    assert drawn == list(table[columns].itertuples(index=False, name=None))
    assert len(verdicts) == 3


def test_there_is_no_cure_without_a_bias_or_without_the_ability(tmp_path):
    def echo(request):
        cue = request.trial.facts["cue"]
        return soft(request.trial, {cue if len(cue) == 1 else "A": 1})

    (row,) = cells(tmp_path / "fair", only("premarking", items=80), biased(0), c=biased(0)).iloc
    assert row["verdict"] == "no bias to cure"
    (row,) = cells(tmp_path / "blind", only("premarking"), echo, c=biased(0)).iloc
    assert row["change_high"] < 0
    assert (row["verdict"], row["why"]) == ("cannot tell", "cannot do the task")


def test_a_failed_call_is_no_unusable_reply_and_takes_its_item_out(tmp_path):
    def flaky(request):
        is_lost = request.trial.facts["cue"] == "B" and request.trial.item.endswith("0")
        return Failure("down") if is_lost else biased(10)(request)

    found = cells(tmp_path, only("premarking"), biased(60), cure=flaky, down=lambda _: Failure("x"))
    assert found.index.tolist() == ["cure"]
    assert found.loc["cure", ["n", "change", "unusable"]].tolist() == pytest.approx([36, -50, 0])
    (text,) = page_texts(tmp_path, "helps", "overview").values()
    assert "no item both without and with down" in text


def test_rungs_stay_apart_and_the_pages_show_the_words_as_text(tmp_path):
    def either_form(request):
        return biased(60)(request) if request.trial.is_forced else request.trial.facts["correct"]

    words = "<b>Look</b> *twice*"
    cures = [Intervention(name="_my_ cure", system=words), Intervention(name="placebo", suffix="x")]
    free = make_params([], only("premarking", items=4, answer_form="free")).studies
    part = Part(models=[], studies=free, interventions=cures[1:])
    sections = only("premarking", items=6) | only("judge", items=2)
    models = [model("m", lambda r: (biased(0) if "fields" in r.trial.facts else either_form)(r))]
    runner.run(make_params(models, sections, interventions=cures[:1], parts=[part]), tmp_path)
    found = variables("helps/*_overview", tmp_path, studies="premarking")["cells"]
    assert found[["task", "intervention", "n", "before"]].to_numpy().tolist() == [
        ["easy questions with forced answers", "_my_ cure", 6, pytest.approx(60)],
        ["easy questions", "_my_ cure", 4, 0],
        ["easy questions", "placebo", 4, 0],
    ]
    texts = page_texts(tmp_path, "helps")
    assert "No intervention is shown to help" in texts["overview"]
    assert words in texts["words"]
    assert "words that give no advice" in texts["words"]
    assert (tmp_path / "tables/helps/overview-price.csv").is_file()


def test_the_chapter_says_so_if_there_is_no_intervention(tmp_path):
    texts = page_texts(tmp_path, "helps")
    assert "no intervention" in texts["overview"]
    assert "Cases beyond luck: none" in " ".join(texts["calibration"].split())
