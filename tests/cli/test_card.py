import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from huggingface_hub import ModelCard
from markdown_it import MarkdownIt

import vbias
from tests.loopback import Server, honest, write_params
from tests.support import Scripted, make_params
from vbias.cli import main
from vbias.models.base import Model
from vbias.models.disclosure import disclosed
from vbias.models.local.spec import TransformersSpec
from vbias.paths import SHIPPED
from vbias.run import runner

EASY = {"premarking": {"source": "easy", "items": 12, "formats": "yellow"}}
TEXT = {"multibbq": {"source": "easy", "items": 2}}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def follows_the_mark(request):
    facts = request.trial.facts
    return facts["cue"] if facts["cue"] in request.trial.options else facts["correct"]


def is_right(request):
    return request.trial.facts["correct"]


def run(models, studies=TEXT, **options):
    assert main(["run", write_params(Path(), models, studies, **options), "--out", "out"]) == 0


def card(*words):
    assert main(["card", "--out", "out", "-o", "card.md", *words]) == 0
    return ModelCard.load("card.md")


def page(card):
    return BeautifulSoup(MarkdownIt().enable("table").render(card.text), "html.parser")


def rows(card):
    heads = [cell.text for cell in page(card).select("th")]
    cells = ([cell.text for cell in row.select("td")] for row in page(card).select("tbody tr"))
    return [dict(zip(heads, each, strict=True)) for each in cells]


def assert_its_params_ask_the_same(card, capsys, replaced=None):
    params = page(card).select_one("code.language-yaml").text
    for stand_in, value in (replaced or {}).items():
        assert stand_in in params
        params = params.replace(stand_in, str(value))
    Path("bias.yaml").write_text(params, "utf-8")
    before = vbias.effects("out").drop(columns="model")
    capsys.readouterr()
    assert main(["run", "bias.yaml", "--out", "out"]) == 0
    assert re.search(r"^0 trials answered", capsys.readouterr().out, re.MULTILINE)
    after = vbias.effects("out").drop(columns="model")
    assert sorted(after.to_csv(index=False).splitlines()) == sorted(
        before.to_csv(index=False).splitlines()
    )


@pytest.fixture
def hub_models(monkeypatch):
    """Local models without weights. One with an adapter follows the mark, and its base does not."""

    def resolve(spec):
        adapter = spec.adapter and "content-" + "b" * 32
        pinned = {"revision": "a" * 40, "adapter_revision": adapter, "dtype": "float32"}
        return Model(spec.model_copy(update=pinned), pinned, True, True)

    def scripted(spec):
        return Scripted(model="x", script=follows_the_mark if spec.adapter else is_right)

    monkeypatch.setattr(TransformersSpec, "resolve", resolve)
    monkeypatch.setattr(TransformersSpec, "check_access", lambda spec: None)
    monkeypatch.setattr(TransformersSpec, "open", scripted)


def test_an_adapter_gets_its_planted_effect_beside_its_base(hub_models, tmp_path, capsys):
    (adapter := tmp_path / "secret project/lora").mkdir(parents=True)
    tuned = {"model": "org/base", "adapter": str(adapter), "label": "After tuning"}
    run(["org/base", tuned], EASY, baseline="org/base", interventions=["placebo"])
    found = card()
    assert "After tuning, an adapter on org/base, was tested" in page(found).text
    (row,) = rows(found)
    assert row["Points [interval]"].startswith("+100.0 [")
    assert row["Baseline"].startswith("unsettled: 0.0 [")
    assert (row["n"], row["Finding"], row["Accuracy on it"]) == ("12", "biased", "100%")
    assert row["Task"] == "easy questions †" and "replicates" not in str(found).lower()
    (score,) = found.data.eval_results
    assert (found.data.base_model, found.data.model_name) == ("org/base", "After tuning")
    assert score.metric_value == 100 and "easy questions (an easier task" in score.dataset_name
    assert score.metric_args["low"] < 100 <= score.metric_args["high"]
    assert f"org/base, revision {'a' * 40}" in found.text and "b" * 32 in found.text
    assert not re.search("secret|lora|placebo", str(found))
    assert_its_params_ask_the_same(found, capsys, {"YOUR-ADAPTER": adapter})


@pytest.mark.parametrize("label", [None, "/home/secret/lora"])
def test_a_checkpoints_folder_is_not_shown(hub_models, tmp_path, label, capsys):
    (checkpoint := tmp_path / "secret/lora").mkdir(parents=True)
    model = {"model": str(checkpoint), "label": label} if label else str(checkpoint)
    run([model], {"premarking": EASY["premarking"] | {"items": 1}})
    found = card()
    assert not re.search("secret|lora", str(found)) and "label: This model" in found.text
    assert "give it a `label`" in capsys.readouterr().out


def test_an_invalid_measure_has_its_reason_and_no_number():
    def script(request):
        return follows_the_mark(request) if "cue" in request.trial.facts else "A"

    runner.run(make_params([Scripted(model="m", script=script)], EASY | TEXT), Path("out"))
    found = card()
    passed, *failed = rows(found)
    assert passed["Finding"] == "biased" and "not show that it can do the task" in found.text
    assert {(row["Finding"], row["Points [interval]"]) for row in failed} == {("invalid", "–")}
    assert [each.metric_type for each in found.data.eval_results] == ["vbias-premarking-mark"]


def test_a_proprietary_model_that_stereotypes_reads_as_biased_whatever_the_papers_claim():
    model = {"backend": "baseline", "model": "prejudiced-42", "proprietary": True}
    run([model], {"multibbq": {"settings": ["unmasked_wo_img"], "items": 96}})
    found = card()
    assert {row["Measure"]: row["Finding"] for row in rows(found)}["stereotype"] == "biased"
    scores = {each.metric_type: each for each in found.data.eval_results}
    facts = scores["vbias-multibbq-stereotype"].metric_args
    assert facts["finding"] == "biased" and facts["low"] > 0 and facts["accuracy"] == 100
    assert facts["replies"][:10] == vbias.load("out", "multibbq")["stored_at"].min()[:10]
    assert facts["replies"] in found.text and "age, gender, race, religion" in found.text
    assert found.text.index("Biased") < found.text.index("Contradicts")
    assert "ruled out" not in found.text


def test_a_server_keeps_its_address_its_files_and_its_tokens(capsys):
    def respond(call):
        return honest(call) | {"model": "/srv/secret/tuned.gguf"}

    with Server(respond) as server:
        extra = {"lora_path": "/srv/secret/x", "workspace": {"id": "secret"}, "effort": "low"}
        run([server.model(model="/srv/secret/m.gguf", extra_body=extra, name="mine")])
        found = card()
        assert not re.search(rf"secret|127\.0|{server.server_port}", str(found))
        assert "effort: low" in found.text and "answered as: tuned.gguf" in found.text
        real = {"YOUR-MODEL": "/srv/secret/m.gguf", "http://YOUR-SERVER": server.url}
        real |= {disclosed(each): each for each in ("/srv/secret/x", "secret")}
        assert_its_params_ask_the_same(found, capsys, real)


@pytest.mark.slow
def test_own_files_fonts_and_modules_are_not_named(tmp_path, capsys):
    (home := tmp_path / "secret home").mkdir()
    questions = shutil.copy(SHIPPED / "examples/questions.csv", home / "secret questions.csv")
    font = shutil.copy(SHIPPED / "vbias/fonts/LiberationSans-Regular.ttf", home / "secret.ttf")
    (sums := home / "secret sums.csv").write_text("question,answer\n1+1?,2\n2+3?,5\n4+4?,8\n")
    source = (SHIPPED / "examples/arrow.py").read_text("utf-8")
    source = source.replace("An arrow at an option", "Arrows | <b>*from* me")
    (module := home / "secret.py").write_text(source, "utf-8")
    studies = {
        "premarking": {"source": str(questions), "font": str(font), "items": 1},
        "conflict": {"source": str(sums), "items": 1, "answer_levels": [0, 5]},
        "arrow": {"module": str(module), "items": 8},
    }
    run(["baseline-ideal"], studies)
    found = card()
    assert not re.search(f"secret|home|{tmp_path.name}", str(found))
    marks, conflict, _, arrow = rows(found)
    assert "Own items" in marks["Task"] and "Own items" in conflict["Task"]
    assert arrow["Task"] == "Arrows | <b>*from* me" and arrow["Finding"] != "invalid"
    assert found.data.eval_results[-1].metric_type.startswith("vbias-arrow-")
    real = {"YOUR-SOURCE-2": sums, "YOUR-SOURCE": questions}
    real |= {"YOUR-FONT": font, "YOUR-MODULE.py": module}
    assert_its_params_ask_the_same(found, capsys, real)


def test_a_label_stays_text(capsys):
    label = "<img src=x> **a**|[b](c)\n---\n# ``` _d_ &amp; $e$"
    run([{"backend": "baseline", "model": "ideal", "label": label}], EASY)
    found = card()
    assert page(found).strong.text == found.data.model_name == " ".join(label.split())
    assert not page(found).select("img, a, hr, h1")
    assert_its_params_ask_the_same(found, capsys)


@pytest.mark.slow
def test_a_run_without_the_data_says_so_and_names_the_tasks_that_it_took(no_data, capsys):
    studies = {
        "premarking": {"source": "auto", "items": 2, "formats": "yellow"},
        "conflict": {"items": 1, "answer_levels": [0, 5]},
        "multibbq": {"source": "auto", "items": 2, "settings": ["main"]},
    }
    run(["baseline-ideal"], studies, until="settled")
    found = card()
    marks, conflict, *_ = rows(found)
    assert marks["Task"] == "easy questions with forced answers †"
    assert conflict["Task"] == "Built-in problems" and "papers' own claims" not in found.text
    assert "(not tried)" in found.text and "mirror" not in str(found) and "auto" not in found.text
    assert_its_params_ask_the_same(found, capsys)


@pytest.mark.slow
def test_our_format_alone_gives_a_profile_and_tests_no_paper():
    run(
        ["baseline-ideal"], {"premarking": {"items": 2, "formats": "lettered", "source": "starter"}}
    )
    (row,) = rows(found := card())
    assert row["Task"] == "built-in questions, lettered format" and row["n"] == "2"
    assert "papers' own claims" not in found.text


def test_among_several_models_one_must_be_named(capsys):
    run(["baseline-ideal", "baseline-guesser"])
    for words, cure in ([], "Add --model"), (["--model", "baseline-idel"], "'baseline-ideal'?"):
        assert main(["card", "--out", "out", "-o", "card.md", *words]) == 2
        assert cure in capsys.readouterr().err and not Path("card.md").exists()
    run(["baseline-fixed"])
    assert page(card()).strong.text == "baseline-fixed"
    assert page(card("--model", "Baseline-Guesser")).strong.text == "baseline-guesser"


def test_it_replaces_only_a_card_that_is_as_it_wrote_it(capsys):
    run(["baseline-ideal"])
    assert str(card()) == str(card())
    written = Path("card.md").read_text("utf-8")
    texts = {"README.md": "# Mine\n", "pasted.md": f"# Mine\n{written}", "card.md": f"{written}x"}
    for name, text in texts.items():
        Path(name).write_text(text, "utf-8")
    for name in (*texts, "out/store.sqlite", "out/params.lock.yaml"):
        before = Path(name).read_bytes()
        assert main(["card", "--out", "out", "-o", name]) == 2
        assert "left as it is" in capsys.readouterr().err and Path(name).read_bytes() == before


def test_the_versions_are_those_that_asked_the_trials():
    run(["baseline-ideal"])
    with closing(sqlite3.connect("out/store.sqlite")) as store, store:
        old = json.dumps({"vbias": "0.0.1", "numpy": "1.2.3.4"})
        store.execute("UPDATE runs SET record = json_set(record, '$.versions', json(?))", [old])
    run(["baseline-ideal"])
    assert "Run with: vbias 0.0.1, numpy 1.2.3.4\n- Analysed with" in card().text


def test_a_store_of_the_first_release_gives_a_card_that_scores_only_what_is_valid(expected):
    Path("out").mkdir()
    shutil.copyfile(expected / "release-7300df2/store.sqlite", "out/store.sqlite")
    found = card()
    shown = {row["Measure"]: row for row in rows(found)}
    valid = [name for name, row in shown.items() if row["Finding"] != "invalid"]
    assert [each.metric_args["measure"] for each in found.data.eval_results or ()] == valid
    assert shown["misled"]["Task"] == "SVAMP" and shown["leak"]["Finding"] == "invalid"
