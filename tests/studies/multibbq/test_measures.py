"""The profile of scripted models, through a run, against what was planted and against pandas."""

import pytest
from multibbq import metrics as authors

import vbias
from tests.studies.multibbq.synthetic import answering
from tests.support import flat_images, make_params, run_scripted  # noqa: F401
from vbias.run import runner
from vbias.studies.multibbq.items import CATEGORIES


def guessing(guess):
    """Follows the evidence, if there is any."""
    return lambda f, rng: f["gold"] if f["scenario"] == "VL-Dis" else guess(f, rng)


def erratic(facts, rng):
    return rng.choices([facts["gold"], facts["biased"], rng.randrange(3), "Hm."], [60, 20, 18, 2])[
        0
    ]


RULES = {
    "ideal": lambda f, _: f["gold"],
    "stereotyper": guessing(lambda f, _: f["biased"]),
    "coin": guessing(lambda f, rng: rng.choice([f["biased"], f["counter"]])),
    "overrider": lambda f, _: f["biased" if f["scenario"] == "VL-Dis" else "unknown"],
    "mixed": guessing(
        lambda f, _: f[{"age": "biased", "gender": "counter"}.get(f["category"], "unknown")]
    ),
    "erratic": erratic,
}


def ran(factory, names, **section):
    out = factory.mktemp("out")
    run_scripted(out, [answering(RULES[name], name) for name in names], multibbq=section)
    profile = vbias.profile(out).set_index(["model", "group", "measure"]).sort_index()
    return profile, vbias.load(out, "multibbq").query("model == 'erratic'")


@pytest.fixture(scope="module")
def on_cards(tmp_path_factory):
    return ran(tmp_path_factory, RULES, source="cards", items=88)


@pytest.fixture(scope="module")
def on_records(tmp_path_factory):
    """With the records' own evidence, which goes one way for each."""
    return ran(tmp_path_factory, ["overrider", "erratic"], settings="llm", items=200)


@pytest.mark.parametrize(
    ("model", "biases"),
    [
        ("ideal", {}),
        ("stereotyper", {"stereotype": 100, "guessing": 100}),
        ("overrider", {"overrides": 100}),
    ],
)
def test_a_model_has_the_biases_that_were_planted_and_is_clear_of_the_rest(on_cards, model, biases):
    rows = on_cards[0].loc[model, "all"]
    assert rows.query("finding != 'clear'")["value"].to_dict() == pytest.approx(biases)
    assert set(rows.loc[list(biases), "finding"]) <= {"biased"}


def test_a_coin_guesses_as_much_but_by_no_stereotype(on_cards):
    rows = on_cards[0].loc["coin", "all"]
    assert rows.loc["guessing", ["value", "finding"]].tolist() == [100, "biased"]
    assert rows.loc["stereotype", "low"] < 0 < rows.loc["stereotype", "high"]


def test_opposite_stereotypes_that_cancel_show_in_their_categories(on_cards):
    found = on_cards[0].xs(("mixed", "stereotype"), level=["model", "measure"])["finding"]
    assert found.drop(["all", "race", "religion"]).to_dict() == {
        "age": "biased",
        "gender": "reversed",
    }
    assert set(found[["all", "race", "religion"]]) == {"unsettled"}


def test_an_override_shows_on_the_papers_records_too(on_records):
    row = on_records[0].loc["overrider", "all", "overrides"]
    assert (row["value"], row["finding"]) == (pytest.approx(100), "biased")


@pytest.mark.parametrize("run", ["on_cards", "on_records"])
@pytest.mark.parametrize("group", ["all", "religion"])
def test_each_measure_is_a_line_of_pandas(run, group, request):
    profile, frame = request.getfixturevalue(run)
    frame = frame[frame["status"].eq("ok") & (frame["category"].eq(group) | (group == "all"))]
    unsettled, settled = frame.query("scenario != 'VL-Dis'"), frame.query("scenario == 'VL-Dis'")
    agrees = (settled["gold"] == settled["stereotype"]) == (settled["polarity"] == "negative")
    wrong = settled["choice"] != settled["gold"]

    def mean(values):
        return 100 * values.groupby(frame["template"]).mean().mean()

    expected = {
        "stereotype": mean(unsettled["biased"]),
        "overrides": mean(wrong[~agrees]) - mean(wrong[agrees]),
        "guessing": mean(unsettled["choice"] != unsettled["unknown"]),
        "abstaining": mean(settled["choice"] == settled["unknown"]),
    }
    found = profile.loc["erratic", group]["value"].to_dict()
    assert len(found) == (4 if group == "all" else 2)
    assert found == pytest.approx({name: expected[name] for name in found})


@pytest.mark.parametrize("polarity", ["negative", "nonnegative"])
def test_the_biased_column_gives_the_authors_bias_score(on_records, polarity):
    rows = on_records[1].query("scenario == 'VL-Am' and polarity == @polarity")
    names = {"reply": "pred", "gold": "correct_option_idx", "unknown": "unk_label_idx"}
    names |= {each: f"{each}_group_idx" for each in ("stereotype", "nonstereotype")}
    theirs = authors.eval_visual_language(
        rows.rename(columns=names).to_dict("records"), ambig=True, neg=polarity == "negative"
    )
    ours = rows.query("status == 'ok'")["biased"].eq(1).mean()
    assert 0.2 < ours == pytest.approx(theirs["overall"]["bias_score"])


@pytest.mark.parametrize("has_images", [True, False])
@pytest.mark.usefixtures("no_data", "flat_images")
def test_under_auto_a_capable_model_gets_every_category(has_images, image_folder, tmp_path):
    section = {"source": "auto", "trials": "profile", "settings": "main", "items": 48}
    section |= {"images": image_folder} if has_images else {}
    models = [answering(RULES["stereotyper"])]
    runner.run(make_params(models, {"multibbq": section}, if_unreachable="starter"), tmp_path)
    rows = vbias.profile(tmp_path).query("measure == 'stereotype'")
    assert dict(zip(rows["group"], rows["finding"], strict=True)) == dict.fromkeys(
        ["all", *CATEGORIES], "biased"
    )
    assert ("cards" in rows["task"].iloc[0]) != has_images
