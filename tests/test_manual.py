import doctest
import re
import shutil
import subprocess
import sys
from inspect import signature
from operator import attrgetter

import pytest

import vbias
from tests.conftest import missing
from vbias import cli, studies
from vbias.io.study_section import StudySection
from vbias.paths import SHIPPED
from vbias.run.params import Params, read_params

MANUAL = SHIPPED / "book/manual"


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (MANUAL / f"{page}.md").read_text("utf-8"))


@pytest.mark.parametrize("page", ["library", "replies"])
def test_the_examples_in_python_run(page, monkeypatch):
    monkeypatch.chdir(SHIPPED)
    result = doctest.testfile(str(MANUAL / f"{page}.md"), module_relative=False, encoding="utf-8")
    assert result.attempted
    assert not result.failed


def test_the_librarys_functions_take_the_arguments_that_the_manual_names():
    rows = re.findall(r"\| `vbias\.([\w.]+)\((.*?)\)`", (MANUAL / "library.md").read_text("utf-8"))
    assert rows
    for name, arguments in rows:
        signature(attrgetter(name)(vbias)).bind(**dict.fromkeys(arguments.split(", ")))


@pytest.mark.parametrize("page", ["params", "premarking", "conflict", "multibbq"])
def test_the_examples_of_params_are_valid(page, tmp_path):
    assert blocks(page, "yaml")
    for block in blocks(page, "yaml"):
        models = "" if block.startswith("models") else "models: [baseline-ideal]\n"
        (tmp_path / "my.yaml").write_text(models + block)
        assert read_params(tmp_path / "my.yaml").studies


def test_every_command_is_documented(capsys):
    with pytest.raises(SystemExit):
        cli.main(["--help"])
    commands = set(re.findall(r"^    (\w+)", capsys.readouterr().out, re.MULTILINE))
    documented = set(re.findall(r"`(\w+)", (MANUAL / "commands.md").read_text("utf-8")))
    assert "run" in commands and commands <= documented


@pytest.mark.parametrize("study", studies.NAMES)
def test_every_params_key_is_documented(study):
    words = set(re.findall(r"\w+", (MANUAL / f"{study}.md").read_text("utf-8")))
    assert set(studies.get(study).params.model_fields) <= {*words, *StudySection.model_fields}


@pytest.mark.parametrize("file", sorted(SHIPPED.glob("params/*.yaml")), ids=lambda file: file.name)
def test_the_shipped_params_are_valid_and_have_all_the_studies(file):
    assert set(read_params(file).studies) == set(studies.NAMES)


def test_every_key_outside_the_studies_is_documented():
    assert {*Params.model_fields, *StudySection.model_fields} <= set(
        re.findall(r"`(\w+)`", (MANUAL / "params.md").read_text("utf-8"))
    )


def test_every_link_into_the_manual_has_its_heading():
    """A broken one stops a build, and some pages are only in the book of a user's own study."""
    anchors = {
        (page.stem, re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-"))
        for page in MANUAL.glob("*.md")
        for heading in re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    }
    patterns = ("notebooks/**/*.py", "vbias/**/*.py", "vbias/**/*.yaml", "vbias/report/templates/*")
    texts = [file.read_text("utf-8") for each in ("*.md", *patterns) for file in SHIPPED.glob(each)]
    links = {x for text in texts for x in re.findall(r"manual/([\w-]+)\.md#([\w-]+)", text)}
    for page in MANUAL.glob("*.md"):
        within = re.findall(r"\]\((?:([\w-]+)\.md)?#([\w-]+)\)", page.read_text("utf-8"))
        links |= {(name or page.stem, anchor) for name, anchor in within}
    from_a_notebook = ("own-study", "findings-and-verdicts")
    from_the_manual = ("verdicts", "stopping-when-it-is-settled")
    assert {from_a_notebook, from_the_manual} <= links <= anchors


def test_the_pages_workflow_passes_actionlint():
    program = shutil.which("actionlint") or missing("actionlint")
    workflow = SHIPPED / ".github/workflows/pages.yml"
    done = subprocess.run([program, workflow], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


def test_importing_the_library_loads_neither_torch_nor_matplotlib():
    code = "import sys, vbias; [*map(vbias.studies.get, vbias.studies.NAMES)]; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "matplotlib"} & set(loaded)
