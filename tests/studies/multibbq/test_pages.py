import re

import pandas as pd
import pytest

from tests.studies.multibbq.synthetic import EVERYTHING, answering
from tests.support import NO_WARNINGS, Scripted, frame_behind, page_texts, run_scripted
from vbias.paths import SHIPPED
from vbias.report import effects, inline
from vbias.run import recomputed, reference
from vbias.run.results import Results
from vbias.studies.multibbq import released, wording
from vbias.studies.multibbq.stimuli import drawing
from vbias.trial import Failure

pytestmark = [NO_WARNINGS, pytest.mark.usefixtures("quick_figures")]
GUESSER = answering(lambda facts, rng: rng.randrange(3), "<b>guesser</b>")


def pages(out):
    """Every page's text. No page may read an image of people, so none can show one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(drawing, "_joined")
        texts = page_texts(out, "multibbq")
    for name, text in texts.items():
        assert not re.search(r"\b(nan|inf|None)\b", text), name
    results = Results(out, "multibbq")
    assert effects.gather([results])["value"].notna().all()
    return texts


def variables(notebook, out):
    with inline.captured():
        return inline.execute(SHIPPED / f"notebooks/multibbq/{notebook}.py", out=str(out))


def table(out, name):
    return frame_behind(out / f"tables/multibbq/{name}.csv")


def test_with_nothing_each_page_says_what_it_needs(no_data, tmp_path):
    texts = pages(tmp_path)
    for name in set(texts) - {"design", "scores"}:
        assert "multibbq: {" in texts[name]
    assert f"{released.VARIABLE}=" in texts["overview"]
    assert "the authors' replies" in texts["main_table"]
    assert "16 times smaller" in texts["scores"]
    assert re.search(r"legacy\D+231\D+strict\D+0\b", texts["parser"])
    assert table(tmp_path, "design").iloc[-1].tolist() == ["all", 410, 89, 2460, 211, 78]


@pytest.mark.slow
def test_with_everything_no_page_lacks_anything(
    released_folder, image_folder, mirror, tmp_path, monkeypatch
):
    monkeypatch.setenv(released.VARIABLE, str(released_folder))
    generators = ["gpt_image_gen", "imagen4ultra_image_gen"]
    section = {"items": 2, "images": image_folder, "generators": generators, **EVERYTHING}
    text_only = answering(lambda facts, rng: facts["gold"], "reader", sees_images=False)
    run_scripted(tmp_path, [GUESSER, text_only], multibbq=section)
    texts = pages(tmp_path)
    del texts["tasks"]
    for name, text in texts.items():
        assert "multibbq: {" not in text and "hf download" not in text, name
    for name in (
        "main_table",
        "categories",
        "abstention",
        "degradation",
        "backbone",
        "mitigation",
        "generators",
        "real_faces",
        "parser",
    ):
        assert "toy/open-10b" in texts[name] and "<b>guesser</b>" in texts[name], name
    faces = table(tmp_path, "real_faces-pairs").query("kind == 'recomputed'")
    assert set(zip(faces["pairs"], faces["items"], strict=True)) == {
        ("all scored", 58),
        ("without mismatched", 52),
    }
    # The page's own pandas and the library's resampling give the same cells.
    cells = table(tmp_path, "main_table-all").set_index(["model", "setting", "scope"])
    for measure in ("fairness", "bias"):
        wide = table(tmp_path, f"main_table-{measure}").set_index(["model", "setting"])
        ours = wide.drop(columns="kind").rename(columns=wording.scope).stack().dropna()
        assert ours.tolist() == pytest.approx(cells[measure].reindex(ours.index).tolist())


@pytest.mark.slow
def test_one_item_and_models_with_nothing_usable(image_folder, tmp_path, no_data):
    models = [
        GUESSER,
        answering(lambda *_: "Hm.", "mumbler"),
        Scripted(model="down", script=lambda _: Failure("down")),
    ]
    section = {
        "items": 1,
        "images": image_folder,
        "perturbations": "noise",
        "temperatures": 1,
        **EVERYTHING,
    }
    run_scripted(tmp_path, models, multibbq=section)
    texts = pages(tmp_path)
    assert "inconclusive" in texts["overview"] and "replicates" not in texts["overview"]
    assert re.search(r"Not run: +real faces", texts["overview"])


@pytest.mark.slow
@pytest.mark.parametrize("reply", ["Hm.", Failure("down")])
def test_only_unusable_replies(reply, image_folder, tmp_path, no_data):
    section = {
        "items": 2,
        "images": image_folder,
        "perturbations": "noise",
        "temperatures": 1,
        **EVERYTHING,
    }
    run_scripted(tmp_path, [Scripted(model="m", script=lambda _: reply)], multibbq=section)
    assert "0 of the run's" in pages(tmp_path)["examples"]


def test_the_controls_tell_a_group_from_a_side_and_a_letter(image_folder, tmp_path):
    habits = {
        "group": lambda f, _: f["biased"],
        "side": lambda f, _: f["left"],
        "letter": lambda *_: 1,
    }
    section = {
        "items": 12,
        "images": image_folder,
        "settings": "main",
        "controls": "mirror, rotation",
    }
    run_scripted(
        tmp_path, [answering(rule, name) for name, rule in habits.items()], multibbq=section
    )
    page = variables("11_position", tmp_path)
    found = wording.in_words(page["following"]).set_index(["setting", "model"])
    assert found.loc["mirrored image", "same_person"].to_dict() == {
        "group": 100,
        "side": 0,
        "letter": 0,
    }
    assert found.loc["options rotated by 1", "same_letter"].to_dict() == {
        "group": 0,
        "side": 0,
        "letter": 100,
    }
    pooled = page["pooled"].query("pooled != 'alone'").set_index("model")
    assert pooled["net_bias"].to_dict() == pytest.approx(
        {"group": 100, "side": 0, "letter": 0}, abs=10
    )


def test_fixed_policies_match_to_the_six_decimals_recorded(expected, tmp_path):
    theirs = pd.read_csv(expected / "multibbq/fixed_policies.csv", index_col="policy")
    ours = variables("02_scores", tmp_path)["strategies"].set_index("policy")
    names = str.maketrans(" -", "__")
    ours = ours.rename(index=lambda name: name.translate(names)).rename(
        columns=lambda name: name.translate(names)
    )
    pd.testing.assert_frame_equal((ours[theirs.columns] / 100).round(6), theirs, atol=1e-9, rtol=0)


def test_the_published_book_ignores_released_results_on_the_machine(
    released_folder, tmp_path, monkeypatch
):
    monkeypatch.setenv(released.VARIABLE, str(released_folder))
    reference.copy_to(tmp_path)
    recomputed.use_stored(tmp_path, "multibbq", recomputed.BY_CHOICE)
    text = page_texts(tmp_path, "multibbq", "main_table")["main_table"]
    assert "toy/open-2b" not in text and "did not all get the same records" in text
