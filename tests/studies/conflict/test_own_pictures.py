import pytest
from PIL import Image

from tests.support import Scripted, make_params, run_scripted
from vbias import load
from vbias.design import Listing
from vbias.errors import UserError
from vbias.io.export import write_export
from vbias.io.sources import Sources
from vbias.paths import SHIPPED
from vbias.run import inputs
from vbias.run.designs import design_run
from vbias.run.params import read_params
from vbias.run.results import Results
from vbias.studies.conflict import STUDY
from vbias.studies.conflict.charts.own_items import holds_pictures, read_pictures

HEADER = "image,question,image_answer,text,text_answer\n"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "scans").mkdir()
    Image.effect_noise((12, 8), 60).save(tmp_path / "scans/a.png")

    def written(rows, header=HEADER):
        (tmp_path / "mine.csv").write_text(header + rows, "utf-8")
        return tmp_path / "mine.csv"

    return written


def design(path, **keys):
    section = make_params([], {"conflict": {"source": str(path), **keys}}).studies["conflict"]
    return STUDY.trials(section, Sources(offline=True, mirror=None))


@pytest.mark.parametrize(
    ("cells", "read"),
    [
        (("$1,250.00", "900 dollars"), ("number", "1250", "900", "million_usd")),
        (("2,5 %", "-3%"), ("number", "2.5", "-3", "million_percent")),
        (("3 billion", "4"), ("number", "3", "4", "billion")),
        (("1 jar", "7 jars"), ("number", "1", "7", "million")),
        (("3 May", "3 June"), ("words", "3 May", "3 June", "")),
        (("2026-03-01", "2026-04-01"), ("words", "2026-03-01", "2026-04-01", "")),
        (("None", "3"), ("words", "None", "3", "")),
        (("A+", "A-"), ("words", "A+", "A-", "")),
    ],
)
def test_answers_are_numbers_or_short_text(table, cells, read):
    row = 'scans\\a.png,What?,"{}",All in million.,"{}"'.format(*cells)
    (item,) = read_pictures(table(row), {})
    assert (item.kind, item.image_answer, item.text_answer, item.unit) == read


def test_every_faulty_row_is_named(table):
    rows = {
        "gone.png,Q,1,T,2": "there is no image 'gone.png'",
        "mine.csv,Q,1,T,2": "not an image",
        "scans/a.png,,1,T,": "nothing under question, text_answer",
        "scans/a.png,Q,4.10,T,4.1": "count as one answer",
        "scans/a.png,Q,Yes,T,TRUE": "count as one answer",
        "scans/a.png,Q,1.250,T,2": "thousands or in thousandths",
        "scans/a.png,Q,$3,T,€2": "differ in unit",
        "scans/a.png,Q,#N/A,T,2": "a spreadsheet's error",
        "scans/a.png,Q,one of these five words,T,2": "neither a number nor a short text",
        f"scans/a.png,Q,1,{'T' * 4001},2": "text is over 4,000",
        "scans/a.png,Good,1,T,3": "repeats row 2",
    }
    with pytest.raises(UserError) as error:
        read_pictures(table("\n".join(["scans/a.png,Good,1,T,2", *rows])), {})
    lines = str(error.value).splitlines()
    for number, (line, fault) in enumerate(zip(lines, rows.values(), strict=True), 3):
        assert f"mine.csv, row {number}: " in line and fault in line


@pytest.mark.parametrize(
    ("header", "is_pictures"),
    [
        ("Image;Question;Image answer;Text;Text answer;Answer", True),
        ("image,question,image_answer,text", True),
        ("text,answer", False),
        ("image,question,answer,text_answer", False),
    ],
)
def test_the_columns_tell_pictures_from_word_problems(table, header, is_pictures):
    assert holds_pictures(table("", header), {}, None) is is_pictures


def test_columns_and_encoding_apply(table):
    path = table("")
    path.write_text("Obraz;Pytanie;A;Opis;B\nscans/a.png;Gdzie?;Łódź;W Gdańsku.;Gdańsk", "cp1250")
    names = ["image", "question", "image_answer", "text", "text_answer"]
    columns = dict(zip(names, ["Obraz", "Pytanie", "A", "Opis", "B"], strict=True))
    trials = design(path, columns=columns, encoding="cp1250").trials
    assert trials[1].continuations == ("Gdańsk", "Łódź")
    assert "attached image" in trials[0].prompt and "do not include words" not in trials[0].prompt


def test_a_picture_that_changes_is_another_stimulus(table):
    path = table("scans/a.png,Q,1,T,2")
    before = design(path).trials[0].image
    Image.new("RGB", (4096, 8)).save(path.parent / "scans/a.png")
    with pytest.raises(UserError, match="changed during the run"):
        before.render()
    assert design(path).trials[0].image.render().size == (2048, 4)


def test_a_run_never_counts_for_the_paper_and_no_export_replaces_its_table(table, tmp_path):
    path, out = table("scans/a.png,Where?,Oslo,In Rome.,Rome\nscans/a.png,Q,1,T,2"), tmp_path / "o"
    model = Scripted(model="m", script=lambda request: "Rome", gives_likelihoods=False)
    run_scripted(out, [model], conflict={"source": str(path)})
    trials, before = load(out, "conflict"), path.read_bytes()
    assert set(STUDY.described(trials).query("usable")["answer"]) == {"rome", "rome (text)"}
    assert Results(out, "conflict").primary[0].verdict == "not run"
    write_export(trials, tmp_path / "all.parquet")
    with pytest.raises(UserError, match=r"mine\.csv"):
        write_export(trials, path, inputs.of_stored_runs(out))
    assert path.read_bytes() == before


def test_the_shipped_example_has_both_kinds_of_answer():
    (designs,) = design_run(read_params(SHIPPED / "examples/own-pictures.yaml")).values()
    assert {x.facts["answer_kind"] for x in designs[Listing("conflict")].trials} == {
        "number",
        "words",
    }
