"""Executing notebooks and building the site, on a project of two small pages."""

import os
import subprocess
import sys
from dataclasses import replace

import pytest

from tests.support import executed_text
from vbias.errors import UserError
from vbias.paths import PACKAGE
from vbias.report import kernels, notebooks, site
from vbias.report.notebooks import Notebook, execute_all


def notebook(folder, name, code, chapter="study"):
    source = folder / f"01_{name}.py"
    source.write_text(
        f'# %% [markdown]\n# # {name}\n\n# %% tags=["parameters"]\nmodel = ""\n\n# %%\n{code}\n'
    )
    return Notebook(source, chapter, name, "inputs")


@pytest.fixture
def plain_kernels(monkeypatch):
    """For pages that import nothing, a kernel starts sooner than the process to fork it from."""
    monkeypatch.setattr(kernels, "CAN_FORK", False)


def test_a_notebook_is_skipped_only_while_nothing_it_depends_on_changes(tmp_path, plain_kernels):
    table = tmp_path / "tables/study/page.csv"
    table.parent.mkdir(parents=True)
    page = notebook(tmp_path, "page", f"open({str(table)!r}, 'w').close()\nprint('ran', model)")
    assert execute_all([page], tmp_path, {"model": "a"}) == 1
    assert execute_all([page], tmp_path, {"model": "a"}) == 0
    assert execute_all([page], tmp_path, {"model": "b"}) == 1
    assert "ran b" in executed_text(page.executed(tmp_path))
    page = replace(page, inputs="new replies")
    assert execute_all([page], tmp_path, {"model": "b"}) == 1
    table.unlink()
    assert execute_all([page], tmp_path, {"model": "b"}) == 1
    page.source.write_text(page.source.read_text() + "print('more')\n")
    assert execute_all([page], tmp_path, {"model": "b"}) == 1


def test_a_failing_notebook_is_named_and_is_not_skipped_next_time(tmp_path, plain_kernels):
    pages = [notebook(tmp_path, "broken", "1 / 0"), notebook(tmp_path, "sound", "1")]
    for _ in range(2):
        with pytest.raises(UserError, match="study/broken failed with ZeroDivisionError"):
            execute_all(pages, tmp_path, {})
    assert execute_all(pages[1:], tmp_path, {}) == 0


MEDDLE = """import os, matplotlib, pandas, seaborn, vbias.stats
left_behind = vbias.stats.ALPHA = os.environ["LEFT_BEHIND"] = "1"
seaborn.set_theme(font_scale=3)
pandas.set_option("display.max_rows", 1)
pandas.DataFrame.mean = None
os.chdir("..")"""
OBSERVE = """import os, matplotlib, pandas, vbias.report.style, vbias.stats
print("left_behind" in globals(), os.environ.get("LEFT_BEHIND"), vbias.stats.ALPHA, os.getcwd())
print(matplotlib.rcParams, pandas.get_option("display.max_rows"), bool(pandas.DataFrame.mean))"""


@pytest.mark.slow
def test_a_page_finds_what_an_ordinary_new_kernel_has_whatever_ran_before(tmp_path, monkeypatch):
    monkeypatch.setattr(notebooks, "MOST_KERNELS", 1)
    after, alone = (notebook(tmp_path, name, OBSERVE) for name in ("after", "alone"))
    execute_all([notebook(tmp_path, "meddler", MEDDLE), after], tmp_path, {})
    monkeypatch.setattr(kernels, "CAN_FORK", False)
    execute_all([alone], tmp_path, {})
    found, fresh = (executed_text(page.executed(tmp_path)) for page in (after, alone))
    assert found == fresh and found.startswith("False None 0.025")


@pytest.mark.skipif(not kernels.CAN_FORK, reason="only a forked kernel has an origin to lose")
@pytest.mark.slow
def test_a_page_that_loses_its_kernel_fails_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(notebooks, "MOST_KERNELS", 1)
    pages = [
        notebook(tmp_path, "crash", "import os\nos._exit(1)"),
        notebook(tmp_path, "orphan", "import os, time\nos.kill(os.getppid(), 9)\ntime.sleep(600)"),
        notebook(tmp_path, "sound", "print('ran')"),
    ]
    with pytest.raises(UserError, match=r"study/crash lost .*\n.*study/orphan lost [^\n]*$"):
        execute_all(pages, tmp_path, {})
    assert "ran" in executed_text(pages[-1].executed(tmp_path))


def test_a_notebook_declares_only_the_parameters_that_it_uses(tmp_path, plain_kernels):
    some, bare = notebook(tmp_path, "some", "print(model)"), notebook(tmp_path, "bare", "")
    bare.source.write_text("# %%\nprint(model, width)\n")
    execute_all([some, bare], tmp_path, {"model": "a", "width": 7})
    assert [executed_text(each.executed(tmp_path)) for each in (some, bare)] == ["a\n", "a 7\n"]


def test_a_page_follows_those_whose_tables_it_reads_and_only_if_they_change(
    tmp_path, plain_kernels
):
    table = tmp_path / "recomputed/study/first-table.csv"
    table.parent.mkdir(parents=True)

    def executed(code):
        first = notebook(tmp_path, "first", f"open({str(table)!r}, 'w').write({code})")
        second = notebook(tmp_path, "second", f"print(open({str(table)!r}).read())")
        return execute_all([first, replace(second, after=[first])], tmp_path, {})

    assert [executed("'one'"), executed("'o' + 'ne'"), executed("'two'")] == [2, 1, 2]
    assert "two" in executed_text(tmp_path / "notebooks/study/second.ipynb")


def test_a_missing_kernel_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(notebooks._KERNEL, "name", "absent")
    with pytest.raises(UserError, match=r"study/page .* no kernel"):
        execute_all([notebook(tmp_path, "page", "1")], tmp_path, {})


@pytest.mark.slow
def test_only_a_changed_book_is_built_again_and_its_links_are_checked(
    tmp_path, plain_kernels, capsys
):
    link = "print('one')\n\n# %% [markdown]\n# See [](second.ipynb#part)."
    front, first = notebook(tmp_path, "index", "1", ""), notebook(tmp_path, "first", link)
    second = notebook(tmp_path, "second", "print('old')\n\n# %% [markdown]\n# ## Part")

    def is_built():
        execute_all([front, first, second], tmp_path, {})
        site.build_site(tmp_path, front, {"Study": [first, second]}, with_prose=False)
        return "Building the book" in capsys.readouterr().out

    def edit(old, new):
        second.source.write_text(second.source.read_text().replace(old, new))

    assert is_built() and not is_built()
    edit("old", "newer")
    assert is_built() and "newer" in (tmp_path / "html/passages.js").read_text("utf-8")
    edit("Part", "Renamed")
    with pytest.raises(UserError, match=r"study/first.*part"):
        is_built()


BUILD = """
from pathlib import Path
from vbias.report import kernels, notebooks, site
kernels.CAN_FORK = False
out, front = Path("out").absolute(), notebooks.Notebook(Path("01_index.py").absolute(), "", "index")
page = notebooks.Notebook(front.source, "study", "index")
notebooks.execute_all([front, page], out, {})
site.build_site(out, front, {"\\u6a21": [page]}, with_prose=False)
"""


def test_a_build_needs_no_locale_or_home_and_runs_nothing_of_the_working_folder(tmp_path):
    notebook(tmp_path, "index", "import tqdm\nprint('mod\\xe8le')")
    for name in ("tqdm", "jupyter_book"):
        (tmp_path / f"{name}.py").write_text("raise RuntimeError('local code ran')")
    hostile = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    hostile |= {"HOME": str(tmp_path / "tqdm.py/home"), "PYTHONPATH": str(PACKAGE.parent)}
    strict = ["-X", "warn_default_encoding", "-W", "error::EncodingWarning:vbias.report.site"]
    done = subprocess.run(
        [sys.executable, "-P", *strict, "-c", BUILD],
        cwd=tmp_path,
        env=os.environ | hostile,
        capture_output=True,
        check=False,
    )
    assert done.returncode == 0 and b"writable" not in done.stderr, done.stderr.decode()
    page = (tmp_path / "out/html/study/index.html").read_text("utf-8")
    assert "modèle" in page and "模" in page


@pytest.mark.slow
def test_a_book_warning_fails_the_build_and_names_the_page(tmp_path, plain_kernels):
    front = notebook(tmp_path, "index", "1", chapter="")
    page = notebook(tmp_path, "page", "1\n\n# %% [markdown]\n# See [this](nowhere.md).")
    execute_all([front, page], tmp_path, {})
    with pytest.raises(UserError, match=r"study/page.*nowhere"):
        site.build_site(tmp_path, front, {"Study": [page]})
    assert not (tmp_path / "html").exists()
