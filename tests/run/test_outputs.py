"""vbias replaces, deletes and publishes only the files that it wrote."""

import os
import shutil
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pandas as pd
import pytest

from tests.loopback import Server, write_params
from vbias.cli import main
from vbias.errors import UserError
from vbias.report import book, canvas, notebooks, pdf, site
from vbias.run import runner

QUESTIONS = "question,A,B,answer\nWhy?,x,y,A\n"
OWN = {"premarking": {"source": "questions.csv", "items": 1, "formats": "lettered"}}
PAGE = '<link href="_static/vbias.css">'


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def plant(path, text="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def save_table(out, chapter="judge", name="verdict", value=1):
    canvas.Canvas(out, chapter, name, 5).table(pd.DataFrame({"n": [value]}), "A table.")


@pytest.fixture
def server(tmp_path, monkeypatch, no_data):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with Server() as running:
        yield running


@pytest.fixture
def thesis(tmp_path, server, monkeypatch):
    """Runs a command into `thesis`, with a book of three pages and no kernel or Sphinx."""

    def chapter(name, inputs):
        pages = ["index", "ledger"] if name == "report" else ["verdict"]
        return [notebooks.Notebook(plant(tmp_path / f"{n}.py", ""), name, n, inputs) for n in pages]

    def papermill(source, target, parameters, **options):
        save_table(parameters["out"], "premarking", "overview")
        return nbformat.read(source, 4)

    def sphinx(source):
        return plant(source / "_build/html/index.html", PAGE).parent

    monkeypatch.setattr(book, "chapter", chapter)
    monkeypatch.setattr(book, "_inputs", lambda out, study: "0" * 32)
    monkeypatch.setattr(notebooks, "MOST_KERNELS", 1)
    monkeypatch.setattr(notebooks.papermill, "execute_notebook", papermill)
    monkeypatch.setattr(site, "_run_jupyter_book", sphinx)
    monkeypatch.setattr(canvas, "display", lambda bundle, raw: None)
    monkeypatch.setattr(pdf, "find_browser", lambda: "chromium")
    monkeypatch.setattr("vbias.cli.commands._report", lambda *_: None)
    params = write_params(tmp_path, [server.model()], {"judge": {"items": 1}})

    def command(name, *flags):
        return main([name, *[params] * ("--published" not in flags), "--out", "thesis", *flags])

    return command


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("reproduce", "html/chapter.html"),
        ("reproduce", "notebooks/drafts/plots.ipynb"),
        ("reproduce", "tables/salaries.csv"),
        ("reproduce", "figures/index.png"),
        ("reproduce", "recomputed/judge/notes.csv"),
        ("reproduce", "tables"),
        ("book", "claims.csv"),
        ("run", "params.lock.yaml"),
        ("book --pdf", "appendix.pdf"),
        ("book --published", "run.json"),
        ("book --published", "trials/judge.jsonl"),
    ],
)
def test_a_users_file_in_our_places_stops_a_command_before_any_work(
    thesis, server, capsys, command, name
):
    file = plant(Path("thesis", name))
    assert thesis(*command.split()) == 2
    assert name in capsys.readouterr().err
    assert contents(Path("thesis")) == {file: b"mine"} and not server.calls


def test_a_link_is_never_written_through(thesis, capsys):
    elsewhere = plant(Path("paper/judge/verdict.csv")).parent.parent
    Path("thesis").mkdir()
    Path("thesis/tables").symlink_to(elsewhere.resolve())
    Path("thesis/claims.csv").symlink_to("../absent.csv")
    assert thesis("book") == 2
    assert "  claims.csv\n  tables\n" in capsys.readouterr().err
    assert list(contents(elsewhere).values()) == [b"mine"] and not Path("absent.csv").exists()


@pytest.mark.slow
def test_a_built_folder_keeps_later_files_and_edits(thesis, capsys):
    assert thesis("reproduce") == 0
    names = ("notes.txt", "html/.git/HEAD", "tables/.DS_Store", "tables/~$a.csv", "notebooks/a.py")
    bystanders = [plant(Path("thesis", name)) for name in names]
    for name in ("html/CNAME", "tables/premarking/overview.csv", "notebooks/index.ipynb"):
        file = plant(Path("thesis", name))
        assert thesis("book") == 2
        assert name in capsys.readouterr().err and file.read_text() == "mine"
        file.unlink()
    save_table("thesis", name="by_hand")
    assert thesis("book") == 0
    assert [file.read_text() for file in bystanders] == ["mine"] * len(names)
    published = {path.stem for path in contents(Path("thesis/html/tables"))}
    assert published == {"overview", "by_hand"}


def test_a_file_that_appears_during_a_build_is_neither_lost_nor_published(thesis, monkeypatch):
    execute_all = book.execute_all

    def meanwhile(*arguments):
        plant(Path("thesis/tables/judge/verdict-mine.csv")), plant(Path("thesis/html/mine.html"))
        return execute_all(*arguments)

    monkeypatch.setattr(book, "execute_all", meanwhile)
    assert thesis("book") == 0
    mine = [path.name for path, data in contents(Path("thesis")).items() if data == b"mine"]
    assert sorted(mine) == ["mine.html", "verdict-mine.csv"]


@pytest.mark.parametrize("renames", [1, 4, 7, 10, 18, 22])
@pytest.mark.slow
def test_a_build_that_stops_between_any_two_files_resumes(thesis, monkeypatch, renames):
    replace, count = os.replace, iter(range(1000))

    def stopping(*paths):
        if next(count) >= renames:
            raise KeyboardInterrupt
        replace(*paths)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", stopping)
        assert thesis("book") == 130
    assert thesis("book") == 0
    assert Path("thesis/html/tables/premarking/overview.csv").is_file()


def test_a_folder_with_no_record_is_accepted_and_its_edits_are_kept(thesis, capsys):
    assert thesis("reproduce") == 0
    for name in (".vbias-written", "profile.csv"):  # as the first release left it
        Path("thesis", name).unlink()
    table, stranger = Path("thesis/tables/premarking/overview.csv"), Path("thesis/tables/a.csv")
    plant(table, "n\nedited"), plant(stranger)
    assert thesis("book") == 2
    assert "own:\n  tables/a.csv\nThey" in capsys.readouterr().err
    stranger.unlink()
    assert thesis("book") == 0
    (archive,) = Path("thesis").glob("earlier-outputs-*.zip")
    with ZipFile(archive) as kept:
        assert kept.read("tables/premarking/overview.csv") == b"n\nedited"


@pytest.mark.slow
def test_the_published_book_is_built_again_in_its_own_folder(thesis, monkeypatch):
    monkeypatch.setattr(book, "keep_verdicts", lambda *_: None)
    monkeypatch.setattr(book, "_saved_ledger", lambda *_: book.claims.ledger("", []))
    assert thesis("book", "--published") == thesis("book", "--published") == 0
    assert contents(Path("thesis/trials")) and not list(Path("thesis").glob("*.zip"))


def test_a_notebook_run_by_hand_replaces_its_table_but_not_an_edit(tmp_path):
    save_table(tmp_path), save_table(tmp_path, value=2)
    assert (tmp_path / "tables/judge/verdict.csv").read_text() == "n\n2\n"
    latex = plant(tmp_path / "tables/judge/verdict.tex")
    with pytest.raises(UserError, match=r"verdict\.tex \(changed since"):
        save_table(tmp_path, value=3)
    assert latex.read_text() == "mine"


def test_the_lock_file_is_not_rewritten_as_edited_or_as_an_input(thesis, server, capsys):
    assert thesis("run") == 0
    lock = Path("thesis/params.lock.yaml")
    plant(Path("m.yaml"), f"backend: openai\nmodel: other\nbase_url: {server.url}")
    assert main(["run", str(lock), "--model", "m.yaml"]) == 2
    assert "would rewrite these params" in capsys.readouterr().err
    edited = lock.read_text() + "# my note\n"
    lock.write_text(edited)
    assert main(["run", str(lock)]) == 2
    assert lock.read_text() == edited


@pytest.mark.slow
def test_the_lock_file_stays_ours_if_a_run_stops_or_its_store_is_removed(thesis, monkeypatch):
    def stop():
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(runner, "describe_environment", stop)
        assert thesis("run") == 130
    assert thesis("run") == 0
    Path("thesis/store.sqlite").unlink()
    assert thesis("run") == 0


@pytest.mark.slow
def test_the_released_versions_folder_takes_a_new_run(thesis, expected):
    shutil.copytree(expected / "release-7300df2", "thesis", copy_function=shutil.copyfile)
    Path("thesis").chmod(0o755)
    assert thesis("run") == 0


@pytest.fixture
def export(server, tmp_path):
    plant(Path("questions.csv"), QUESTIONS)
    params = write_params(tmp_path, [server.model()], OWN)
    assert main(["run", params]) == 0
    return lambda name: main(["export", params, "--study", "premarking", "-o", name])


def test_an_export_replaces_only_an_unchanged_export(export, capsys):
    Path("link.csv").symlink_to("questions.csv")
    for name in ("questions.csv", "link.csv"):
        assert export(name) == 2
        assert "inputs" in capsys.readouterr().err
    assert Path("questions.csv").read_text() == QUESTIONS
    for name in ("t.csv", "t.jsonl", "t.parquet"):
        assert export(name) == export(name) == 0
        assert export(shutil.copy(name, f"moved-{name}")) == 0
        assert export(str(plant(Path(f"mine-{name}")))) == 2
    plant(Path("t.csv"), Path("t.csv").read_text() + "my note")
    assert export("t.csv") == 2
    assert "changed since" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["t.jsonl", "t.parquet"])
def test_an_export_that_fails_half_way_leaves_the_earlier_one(export, monkeypatch, name):
    def full_disk(frame, path, **options):
        path.write_text("half")
        raise OSError("No space left on device")

    assert export(f"exports/{name}") == 0
    before = contents(Path("exports"))
    monkeypatch.setattr(pd.DataFrame, "to_json", full_disk)
    monkeypatch.setattr(pd.DataFrame, "to_parquet", full_disk)
    assert export(f"exports/{name}") == 2
    assert contents(Path("exports")) == before


@pytest.mark.parametrize("lost", [1, 1024, 1500, 4096, 30_000])
def test_a_store_that_is_cut_short_is_refused_and_left_as_it_is(export, capsys, lost):
    store = Path("out/params/store.sqlite")
    store.write_bytes(cut := store.read_bytes()[:-lost])
    assert [main([name, "params.yaml"]) for name in ("run", "reproduce", "book", "plan")] == [2] * 4
    assert export("t.csv") == 2
    assert capsys.readouterr().err.count("copying it again") == 5
    assert store.read_bytes() == cut


def test_an_interrupted_init_leaves_no_part_of_a_file(tmp_path, monkeypatch):
    def half(source, target):
        target.write_text("half")
        raise KeyboardInterrupt

    monkeypatch.setattr(shutil, "copyfile", half)
    assert main(["init", str(tmp_path)]) == 130
    assert not contents(tmp_path)


def test_the_benchmark_is_not_built_over_a_users_table(tmp_path, no_data, capsys):
    pd.DataFrame({"question": ["Why?"]}).to_parquet(file := tmp_path / "mine.parquet")
    assert main(["conflict", "build", "--source", "svamp", "-o", str(file)]) == 2
    assert "not an earlier output" in capsys.readouterr().err
