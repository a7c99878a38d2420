"""Executing notebooks and building the site, on a project of two small pages."""

from dataclasses import replace

import pytest

from tests.support import executed_text
from vbias.errors import UserError
from vbias.report import notebooks, site
from vbias.report.notebooks import Notebook, execute_all


def notebook(folder, name, code, chapter="study"):
    source = folder / f"01_{name}.py"
    source.write_text(
        f'# %% [markdown]\n# # {name}\n\n# %% tags=["parameters"]\nmodel = ""\n\n# %%\n{code}\n'
    )
    return Notebook(source, chapter, "inputs")


def test_a_notebook_is_skipped_only_while_nothing_it_depends_on_changes(tmp_path):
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


def test_a_failing_notebook_is_named_and_is_not_skipped_next_time(tmp_path):
    pages = [notebook(tmp_path, "broken", "1 / 0"), notebook(tmp_path, "sound", "1")]
    for _ in range(2):
        with pytest.raises(UserError, match="study/broken failed with ZeroDivisionError"):
            execute_all(pages, tmp_path, {})
    assert execute_all(pages[1:], tmp_path, {}) == 0


def test_a_misspelt_parameter_fails_before_running(tmp_path):
    with pytest.raises(UserError, match=r"'modle'\. Did you mean 'model'"):
        execute_all([notebook(tmp_path, "page", "1 / 0")], tmp_path, {"modle": "x.yaml"})


def test_a_missing_kernel_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(notebooks._KERNEL, "name", "absent")
    with pytest.raises(UserError, match=r"study/page .* no kernel"):
        execute_all([notebook(tmp_path, "page", "1")], tmp_path, {})


def test_a_book_warning_fails_the_build_and_names_the_page(tmp_path):
    front = notebook(tmp_path, "index", "1", chapter="")
    page = notebook(tmp_path, "page", "1\n\n# %% [markdown]\n# See [this](nowhere.md).")
    execute_all([front, page], tmp_path, {})
    with pytest.raises(UserError, match=r"study/page.*nowhere"):
        site.build_site(tmp_path, front, {"Study": [page]})
    assert not (tmp_path / "html").exists()
