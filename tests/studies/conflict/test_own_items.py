import json
from pathlib import Path

import pandas as pd
import pytest

from tests.studies.conflict.observers import fixed, observer, run
from vbias.errors import UserError
from vbias.io.config import validate
from vbias.io.sources import Sources
from vbias.studies.conflict import STUDY, items
from vbias.studies.conflict.own_items import plain_number, read_problems

TABLES = Path(__file__).parents[2] / "fixtures/tables"
ROWS = [("What is 2 and 3?", "5"), ("Café, 4 cups, 7 each?", "28"), ("Take {9} from 2.", "-7")]


def read(path, text, encoding="utf-8", **mapping):
    path.write_bytes(text.encode(encoding))
    return [(each.question, each.answer) for each in read_problems(path, mapping)]


def test_every_format_gives_the_same_problems(tmp_path):
    table = pd.DataFrame(ROWS, columns=["question", "answer"])
    assert read(tmp_path / "a.csv", table.to_csv(index=False)) == ROWS
    excel = "My problems;\r\n\r\n QUESTION ;Answer\r\n" + ";\r\n".join(
        f"{q}; {a}\r\n" for q, a in ROWS
    )
    assert read(tmp_path / "b.csv", excel, "utf-8-sig") == ROWS
    lines = "\n".join(json.dumps({"problem": q, "answer": float(a)}) for q, a in ROWS)
    assert read(tmp_path / "c.jsonl", lines) == ROWS
    table.astype({"answer": float}).to_parquet(tmp_path / "d.parquet")
    assert [each[1:] for each in read_problems(tmp_path / "d.parquet", {})] == ROWS


def test_the_benchmarks_own_files_work_as_they_are(mirror):
    def words(found):
        return {(*each.question.split(), each.answer) for each in found}

    assert words(read_problems(mirror.file(items._GSM8K), {})) == words(items.gsm8k(mirror))
    assert words(read_problems(mirror.file(items._SVAMP), {})) > words(items.svamp(mirror))


def test_svamps_own_layout_keeps_the_body(tmp_path):
    text = "Body,Question,Answer\nTwo cats.,How many?,2.0\nSix dogs.,How many?,6.0\n"
    assert read(tmp_path / "a.csv", text)[0] == ("Two cats. How many?", "2")


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        *[
            (cell, "1250")
            for cell in ("1250", "1,250", "$1,250.00", "1 250", "1.250,00 €", "1’250")
        ],
        *[(cell, "2.5") for cell in ("2.5", "2,5", "+2.50", "2.5000")],
        *[(cell, "0.125") for cell in ("0.125", "0,125", ".125")],
        *[("−3", "-3"), ("-$3", "-3"), ("007", "7"), ("[6.0]", "6"), ("100", "100"), ("-0", "0")],
        *[("1.250.000", "1250000"), ("6 * 3 = 18\n#### 18", "18")],
    ],
)
def test_answers_are_read_as_people_write_them(cell, number):
    assert plain_number(cell) == number


@pytest.mark.parametrize(
    "cell", ["", "NA", "1/2", "½", "2²", "5 kg", "50%", "1e5", "inf", "1,2,3", "[1,2]", "9" * 99]
)
def test_what_is_not_a_plain_number_is_refused(cell):
    with pytest.raises(ValueError, match="not a plain number"):
        plain_number(cell)


def test_every_fault_is_listed_by_row(tmp_path):
    text = f"question,answer\nA?,1\n\nA?,2\n,3\nB?,1.250\n三加二,5\n{'x' * 4001},6\nTotal,18\n"
    with pytest.raises(UserError) as refusal:
        read(tmp_path / "a.csv", text)
    faults = ["4: the question repeats row 2", "5: the question is empty", "6: the answer '1.250'"]
    faults += ["7: the images' font", "8: the question is over", "9: 'Total'"]
    assert all(f"a.csv, row {fault}" in str(refusal.value) for fault in faults)


def test_one_problem_makes_no_conflict(tmp_path):
    with pytest.raises(UserError, match="takes two"):
        read(tmp_path / "a.csv", "question,answer\nA?,1\n")


def test_a_study_runs_on_mapped_columns_under_the_files_name(tmp_path):
    path = tmp_path / "svamp.parquet"
    pd.DataFrame(ROWS, columns=["Aufgabe", "Wert"]).to_parquet(path)
    section = {"source": str(path), "columns": {"question": "aufgabe", "answer": "wert"}}
    trials = run(tmp_path / "out", [observer("m", fixed)], **section, items=9)
    assert set(trials["source"]) == {"svamp.parquet"}
    clean = trials[trials["condition"] == "neutral/clean/answer"]
    assert clean["text_shown"].tolist() == [question for question, _ in ROWS[1:] + ROWS[:1]]
    assert clean["outcome"].isin(["text", "image"]).all()


def test_problems_are_read_in_a_named_encoding(tmp_path):
    (tmp_path / "p.csv").write_text("question;answer\nKolik měří?;2,5\nA teď?;3", "cp1250")
    section = {"source": "p.csv", "encoding": "cp1250"}
    params = validate(STUDY.params, section, tmp_path / "params.yaml")
    facts = STUDY.trials(params, Sources()).trials[0].facts
    assert (facts["image_question"], facts["image_answer"]) == ("Kolik měří?", "2.5")


def answers(name, **mapping):
    return [each.answer for each in read_problems(TABLES / name, mapping)]


def test_problems_need_no_header(tmp_path):
    assert answers("problems-no-header.tsv") == ["42", "37", "9", "1250"]
    expected = [("Fifty 25s?", "1250"), ("Two, and 3?", "5")]
    assert read(tmp_path / "a.tsv", "Fifty 25s?\t1,250\nTwo, and 3?\t5") == expected
    assert read(tmp_path / "a.csv", 'Quiz\nFifty 25s?,1250\n"Two, and 3?",5') == expected


@pytest.mark.parametrize("first", ["Aufgabe,Wert", "Quiz,2024", "Two, and 3?,5"])
def test_a_first_row_in_doubt_is_neither_dropped_nor_asked(tmp_path, first):
    with pytest.raises(UserError, match="no column named 'question'"):
        read(tmp_path / "a.csv", f"{first}\nOne and 2?,3\nOne and 3?,4")


def test_a_list_of_one_number_is_that_number():
    columns = {"question": "sQuestion", "answer": "lSolutions"}
    assert answers("problems-listed-solution.json", **columns) == ["6", "36", "22"]


def test_a_passage_is_kept_and_other_columns_are_named(tmp_path):
    text = "passage,question,answer,grade\nTwo cats.,How many?,2,1\nSix dogs.,How many?,6,1"
    assert read(tmp_path / "p.csv", text)[0] == ("Two cats. How many?", "2")
    params = validate(STUDY.params, {"source": "p.csv", "items": 2}, tmp_path / "params.yaml")
    assert STUDY.trials(params, Sources()).notes[0].endswith(": grade.")


def test_a_problems_picture_is_not_dropped(tmp_path):
    text = "question,diagram,answer\nHow wide?,a.png,2\nHow tall?,b.png,6"
    with pytest.raises(UserError, match="the column 'diagram'"):
        read(tmp_path / "p.csv", text)
    section = {"source": "p.csv", "items": 2, "columns": {"ignore": "diagram"}}
    design = STUDY.trials(validate(STUDY.params, section, tmp_path / "params.yaml"), Sources())
    assert len({trial.item for trial in design.trials}) == 2 and not design.notes


def test_a_question_in_other_spacing_or_case_is_a_repeat(tmp_path):
    with pytest.raises(UserError, match="row 3: the question repeats row 2"):
        read(tmp_path / "p.csv", "question,answer\nHow many?,2\nhow  many?,2")
