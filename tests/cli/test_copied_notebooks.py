"""Which of the notebooks that `vbias init` has copied make the book's pages."""

from pathlib import Path

import pytest

from vbias.cli import main
from vbias.errors import UserError
from vbias.paths import SHIPPED
from vbias.report import book, notebook_files
from vbias.report.notebooks import Notebook, execute_all

OLD = '# %% tags=["parameters"]\nout = ""\n\n# %%\nfrom vbias.gone import views\n'


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shipped(chapter):
    return sorted((SHIPPED / "notebooks" / chapter).glob("*.py"))


def write(name, text):
    path = Path("notebooks", name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def test_an_unedited_copy_gives_way_whatever_its_line_ends():
    original = shipped("report")[0]
    write(f"report/{original.name}", original.read_text("utf-8").replace("\n", "\r\n"))
    assert list(notebook_files.of_chapter("report").values()) == shipped("report")


def test_an_edited_copy_replaces_its_page_and_a_new_one_is_added():
    mine = {write("report/07_trials.py", OLD), write("report/99_mine.py", "")}
    assert main(["init"]) == 0
    others = {path for path in shipped("report") if not path.stem.endswith("_trials")}
    assert set(notebook_files.of_chapter("report").values()) == mine | others


def test_a_copy_replaces_the_pages_of_its_header_or_else_that_of_its_name():
    header = "# ---\n# jupyter:\n#   pages:\n#     f2_yellow: {layout: web}\n#     f0: {}\n# ---\n"
    several, one = write("premarking/01_mine.py", header), write("premarking/04_f4_web.py", OLD)
    pages = {each.name: each for each in book.chapter("premarking")}
    assert [pages[name].source for name in ("f0", "f2_yellow", "f4_web")] == [several] * 2 + [one]
    assert pages["f2_yellow"].own_parameters == {"name": "f2_yellow", "layout": "web"}
    assert not pages["f1_bubble"].is_local


@pytest.mark.parametrize("pages", ["[a, b]", "{../a: {}}", "{a: 1}", "{a: {"])
def test_a_header_that_lists_no_pages_is_refused_by_its_file(pages):
    write("premarking/01_mine.py", f"# ---\n# jupyter:\n#   pages: {pages}\n# ---\n")
    with pytest.raises(UserError, match=r"01_mine\.py"):
        book.chapter("premarking")


def test_an_old_copy_is_named_before_it_runs_and_with_the_cure_if_it_fails(tmp_path, capsys):
    copy = write("report/07_trials.py", OLD)
    with pytest.raises(UserError, match=r"(?s)vbias\.gone.*07_trials.py stands in.*vbias init"):
        execute_all(
            [Notebook(copy, "report", *notebook_files.pages_of(copy))],
            tmp_path / "out",
            {"out": "out"},
        )
    assert str(copy) in capsys.readouterr().out
