from pathlib import Path

import pytest

from vbias.errors import UserError
from vbias.io.config import read_yaml
from vbias.models.local.spec import TransformersSpec
from vbias.models.remote.spec import OpenAISpec
from vbias.paths import SHIPPED
from vbias.run.catalogue import find_model
from vbias.run.params import params_path, read_params

STUDY = "studies: {premarking: {items: 3}}\n"
CLEAN = "models: [smolvlm-256m]\n" + STUDY
TUNED = "models: [smolvlm-256m, {model: me/tuned, name: tuned, label: After tuning}]\n" + STUDY


@pytest.fixture
def read(tmp_path):
    def read(text, models=(), encoding="utf-8"):
        (tmp_path / "mine.yaml").write_bytes(text.encode(encoding))
        return read_params(tmp_path / "mine.yaml", models)

    return read


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("modles: [smolvlm-256m]\n" + STUDY, "unknown key 'modles'. Did you mean 'models'"),
        (CLEAN.replace("256m", "256"), "models.0: unknown model .* Did you mean 'smolvlm-256m'"),
        (CLEAN.replace("premarking", "premark"), "unknown study .* Did you mean 'premarking'"),
        (CLEAN.replace("items", "itmes"), "studies.premarking: .* Did you mean 'items'"),
        (CLEAN.replace("3", "many"), "studies.premarking.items: .*integer.*'many'"),
        (CLEAN.replace("3", "true"), "items: give a whole number, not true"),
        (CLEAN.replace("3", "0"), "items: .*greater than 0"),
        (CLEAN.replace("3", "2.5"), "items: .*integer"),
        (CLEAN.replace("items: 3", "formats: [yelow]"), "formats.0: .*Did you mean 'yellow'"),
        (CLEAN.replace("items: 3", "trials: profle"), r"trials: .*Did you mean 'profile'.*\Z"),
        (CLEAN.replace("items: 3", "items_on_cpu: 0"), r"items_on_cpu: .*greater than 0.*\Z"),
        (CLEAN.replace("items: 3", "items_on_cpu: true"), "items_on_cpu: give a whole number"),
        *(
            (
                CLEAN.replace("premarking", name).replace(
                    "items: 3", f"source: auto, trials: profile, {more}"
                ),
                f"studies.{name}: `trials: profile` takes",
            )
            for name, more in [
                ("premarking", "controls: text_only"),
                ("conflict", "controls: swapped_letters"),
                ("conflict", "prompts: [neutral, original]"),
                ("multibbq", "controls: mirror"),
                ("multibbq", "settings: temp"),
            ]
        ),
        (CLEAN + "if_unreachable: stater", "if_unreachable: .*Did you mean 'starter'"),
        (CLEAN + "executor: slurm", "executor: .*local, ray"),
        (CLEAN + "max_requests: -1", "max_requests: "),
        (CLEAN + "baseline: smolvlm-500m", "baseline: .*not one of `models`.*'smolvlm-256m'"),
        (CLEAN + "Models: [smolvlm-500m]", "'models' is given twice"),
        (CLEAN + "models: [smolvlm-500m]", "line 3: .*duplicate key"),
        (CLEAN.replace("}}", "}, Premarking: {}}"), "'premarking' is given twice"),
        (CLEAN.replace("256m]", "256m, SmolVLM-256M]"), "stands twice"),
        ("models: [{backend: opnai, model: x}]\n" + STUDY, "backend: .*Did you mean 'openai'"),
        ("models: [{backend: openai}]\n" + STUDY, "models.0.model: this key is required"),
        ("models: [{model: x, base_url: y}]\n" + STUDY, "backend: .*`backend: openai`"),
        ("models: [{model: x, Model: y}]\n" + STUDY, "'model' is given twice"),
        ("models: [~no-such-user/model]\n" + STUDY, "does not exist"),
        ("models: [./gone.yaml]\n" + STUDY, "gone.yaml does not exist"),
        (f"models: [{'x' * 5000}]\n" + STUDY, "models.0: "),
        ("models: []\n" + STUDY, "name at least one"),
        ("models:\n" + STUDY, "name at least one"),
        ("models: [smolvlm-256m]\n", "studies: this key is required"),
        ("", "expected lines of the form"),
        ("- a\n- b", "expected lines of the form"),
        ("studies:\n\tpremarking: {}", "line 2: not valid YAML.*indent with spaces"),
        ("models: !!python/object/apply:os.getcwd []", "not valid YAML"),
        pytest.param("a:\n" + "- " * 5000, "levels", id="deeper than the stack"),
        ("a: &a [*a]", "levels"),
        ("# " + "x" * 300_000, "larger than"),
    ],
    ids=lambda value: value[-40:],
)
def test_a_mistake_is_named_with_its_file_and_key(read, text, message):
    with pytest.raises(UserError, match=rf"mine\.yaml.*{message}"):
        read(text)


def test_aliases_that_expand_without_end_are_refused(read):
    levels = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(12))
    with pytest.raises(UserError, match="more than 20000 values"):
        read("a0: &a0 [x]\n" + levels)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN, "utf-16"),
        ("---\n# café\n" + CLEAN + "...\n", "utf-8"),
        (
            "Models: SmolVLM-256M\nSTUDIES: {PreMarking: {Items: '3'}}\nif-unreachable: Starter",
            "ascii",
        ),
        (CLEAN.replace("3", "3.0"), "utf-8"),
    ],
)
def test_a_file_as_people_save_it_means_the_same(read, text, encoding):
    assert read(text, encoding=encoding) == read(CLEAN)


@pytest.mark.parametrize("studies", ["\n  premarking:", " [premarking]", " premarking"])
def test_a_study_with_no_keys_takes_its_defaults(read, studies):
    bare = read(f"models: smolvlm-256m\nstudies:{studies}")
    assert bare == read(CLEAN.replace("items: 3", ""))


def test_a_date_stays_the_text_that_was_typed(read):
    params = read("models: [{model: a/b, revision: 2026-01-05}]\n" + STUDY)
    assert params.models[0].revision == "2026-01-05"


def test_a_model_is_a_name_a_file_a_folder_a_hub_id_or_a_mapping(read, tmp_path):
    (tmp_path / "checkpoint").mkdir()
    (tmp_path / "served.yml").write_text("backend: openai\nmodel: x\nbase_url: http://127.0.0.1/v1")
    models = "[smolvlm-256m, served.yml, checkpoint, owner/name, {model: a/b, label: Mine}]"
    found = read(f"models: {models}\n{STUDY}").models
    assert [spec.title for spec in found] == [
        *("smolvlm-256m", "served", "checkpoint", "owner/name", "Mine")
    ]
    assert found[2].model == str(tmp_path / "checkpoint")


@pytest.mark.parametrize("name", ["After tuning", "after TUNING", "tuned", "me/tuned"])
def test_the_baseline_becomes_that_models_title(read, name):
    assert read(f"{TUNED}baseline: {name}").baseline == "After tuning"


def test_models_on_the_command_line_replace_the_files(read, capsys):
    params = read(TUNED + "baseline: tuned", ["smolvlm-500m"])
    assert ([spec.title for spec in params.models], params.baseline) == (["smolvlm-500m"], None)
    assert "leaves out the baseline" in capsys.readouterr().out


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("params/models/*")), ids=lambda p: p.stem)
def test_every_shipped_model_is_found_by_name_and_in_the_manual(path):
    spec = find_model(path.stem, Path("params.yaml"), "models.0")
    assert spec.model == read_yaml(path)["model"]
    assert f"`{path.stem}`" in (SHIPPED / "book/manual/models.md").read_text("utf-8")


def test_the_manual_explains_every_key_of_both_backends():
    manual = (SHIPPED / "book/manual/models.md").read_text("utf-8")
    keys = {key for spec in (TransformersSpec, OpenAISpec) for key in spec.model_fields}
    assert {key for key in keys if f"`{key}`" not in manual} == set()


def test_a_missing_params_file_is_named():
    with pytest.raises(UserError, match=r"nowhere\.yaml: no such params file"):
        params_path("nowhere.yaml")
