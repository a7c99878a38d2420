import csv
import io
import json
import tracemalloc
from unicodedata import normalize

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vbias.errors import UserError
from vbias.io import table_formats
from vbias.io.user_table import read_table

COLUMNS = {"question": ["problem"], "answer": []}
ROWS = [["Café, or thé?", "None"], ['Say "when";\nthen stop', "007"], ["5 € – why?", "NA"]]
RECORDS = [dict(zip(COLUMNS, row, strict=True)) for row in ROWS]


def as_csv(rows=ROWS, header=tuple(COLUMNS), **options):
    csv.writer(text := io.StringIO(), **options).writerows([header, *rows])
    return text.getvalue()


def read(folder, content, name="t.csv", **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(folder / name, COLUMNS, **options)


def cells(table):
    return [[row["question"], row["answer"]] for row in table.rows]


SAVED = {
    "clean.csv": as_csv(),
    "bom.csv": as_csv().encode("utf-8-sig"),
    "excel.csv": as_csv(delimiter=";"),
    "big-endian.csv": ("\ufeff" + as_csv()).encode("utf-16-be"),
    "unicode.txt": as_csv(delimiter="\t").encode("utf-16"),
    "mac.csv": normalize("NFD", as_csv()),
    "bars.csv": as_csv(delimiter="|"),
    "old-mac.csv": as_csv(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "sep.csv": "sep=;\n" + as_csv(delimiter=";"),
    "title.csv": "Quiz, week 3, final\nquestion\n;;\n" + as_csv(delimiter=";") + ";\n\n",
    "spaces.CSV": as_csv([[f" {q}\xa0", f"{a} "] for q, a in ROWS], [" Problem ", "ANSWER:"]),
    "wider.csv": as_csv([["", a, "x", q, ""] for q, a in ROWS], ["", "answer", "n", "question"]),
    "joined.csv": as_csv(ROWS[:1]) + as_csv(ROWS[1:]),
    "lines.jsonl": "\ufeff" + "\r\n\r\n".join(map(json.dumps, RECORDS)),
    "list.json": json.dumps(RECORDS, indent=2),
    "frame.parquet": pd.DataFrame(RECORDS).to_parquet(),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_equals_a_clean_one(tmp_path, name):
    assert cells(read(tmp_path, SAVED[name], name)) == ROWS


@given(
    st.lists(st.lists(st.text("ab1 ,;|\t\"'\né≤π×日😀"), min_size=2, max_size=2), min_size=1),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_any_separator(tmp_path_factory, rows, separator):
    rows = [[f"x{cell}".strip() for cell in row] for row in rows]
    assert cells(read(tmp_path_factory.getbasetemp(), as_csv(rows, delimiter=separator))) == rows


def test_rows_keep_a_spreadsheets_numbers(tmp_path):
    table = read(tmp_path, 'Title\nquestion,answer\n"two\nlines",1\n\nlast,2')
    assert [row.number for row in table.rows] == [3, 5]
    with pytest.raises(UserError, match=r"(?s)t\.csv, row 0: bad.*and 5 more"):
        table.refuse([(number, "bad") for number in range(25)])


def test_json_values_become_their_text(tmp_path):
    lines = '{"question": 1.50, "answer": ["a", 2]}\n{"Question": true, "answer": null}'
    assert cells(read(tmp_path, lines, "t.jsonl")) == [["1.50", '["a", "2"]'], ["true", ""]]


def test_a_mapping_replaces_the_usual_names(tmp_path):
    table = read(tmp_path, "question,Frage,answer\n1,Wie?,2", mapping={"question": "frage"})
    assert cells(table) == [["Wie?", "2"]]
    assert cells(read(tmp_path, "question\nWhy?", optional=["answer"])) == [["Why?", ""]]


FAULTY = {
    "empty.csv": ("\n", "empty"),
    "bare.csv": ("question,answer\n", "no rows"),
    "other.csv": ("Frage;Antwort\nWie?;So", "no column named 'question'.*Frage, Antwort"),
    "twice.csv": ("question,answer,Answer\na,b,c", "two columns are named"),
    "spilt.csv": ("question,answer\nIs 1,000 big?,yes", "row 2: more cells"),
    "open.csv": ('question,answer\na,b\nc,"d\ne,f', "row 3: .*quote"),
    "russian.csv": ("question,answer\nКакая столица России?,Москва".encode("cp1251"), "UTF-8"),
    "binary.csv": (bytes(range(256)), "UTF-8"),
    "book.xlsx": (b"PK", "CSV UTF-8"),
    "broken.jsonl": ('{"question": "a", "answer": "b"}\n{"question":', "line 2: not valid JSON"),
    "scalar.jsonl": ("3", "expected an object"),
    "twice.jsonl": ('{"question": "a", "answer": "b", "Answer": "c"}', "two columns"),
    "deep.json": ('[{"a":' * 100_000, "nested too deeply"),
    "cut.json": ('[\n{"question": "a", "answer": "b"},\n{"question":\n"c', "line 4: not valid"),
    "unclosed.json": (json.dumps(RECORDS)[:-1], "cut off after 3 rows"),
    "comma.json": (json.dumps(RECORDS)[:-1] + ",\n", "cut off after 3 rows"),
    "objects.jsonl": ('{"question": {"en": "a"}, "answer": "b"}', "holds objects.*question.en"),
    "windows.csv": (as_csv().encode("cp1252"), "encoding: the file is not UTF-8"),
    "windows.jsonl": ('{"question": "é", "answer": "b"}'.encode("cp1252"), "encoding: "),
    "no-mark.csv": ("question,answer\na,b".encode("utf-16-le"), "encoding: "),
    "fake.parquet": ("question,answer", "not a readable Parquet"),
}


@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_file_is_named_with_the_cause(tmp_path, name):
    content, message = FAULTY[name]
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        read(tmp_path, content, name)


@pytest.mark.parametrize("name", ["clean.csv", "lines.jsonl", "frame.parquet"])
@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_BYTES"])
def test_limits_are_enforced(tmp_path, monkeypatch, name, limit):
    monkeypatch.setattr(table_formats, limit, 2)
    with pytest.raises(UserError, match=r"over 2 rows|larger than"):
        read(tmp_path, SAVED[name], name)


CZECH = [["Kolik měří řeka?", "čtyři"]]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le", "utf-32", "gb18030"])
@pytest.mark.parametrize("name", ["clean.csv", "list.json"])
def test_a_file_is_read_in_the_encoding_that_is_named(tmp_path, name, encoding):
    assert cells(read(tmp_path, SAVED[name].encode(encoding), name, encoding=encoding)) == ROWS


@pytest.mark.parametrize("saved_as", ["cp1250", "utf-8", "utf-8-sig", "utf-16"])
def test_a_named_encoding_applies_to_text_that_is_not_unicode(tmp_path, saved_as):
    table = read(tmp_path, as_csv(CZECH).encode(saved_as), encoding="Windows-1250")
    assert cells(table) == CZECH


def test_an_encoding_that_does_not_fit_is_named(tmp_path):
    with pytest.raises(UserError, match=r"t\.csv: encoding: the file is not utf-8"):
        read(tmp_path, as_csv(CZECH).encode("cp1250"), encoding="utf-8")


def test_a_list_of_one_is_its_value_and_a_nested_field_can_be_named(tmp_path):
    line = '{"data": {"id": 1, "text": "Why?"}, "answer": [6.0]}'
    table = read(tmp_path, line, "t.jsonl", mapping={"question": "data.text"})
    assert cells(table) == [["Why?", "6.0"]]


@pytest.mark.parametrize(
    "column",
    [{"Image 1": "a"}, {"scan": "a/b.JPG"}, {"decoded": {"bytes": b"PNG"}}, {"figure": b"PNG"}],
)
def test_a_column_of_pictures_is_refused_until_it_is_set_aside(tmp_path, column):
    (name,) = column
    content = pd.DataFrame([RECORDS[0], RECORDS[1] | column, RECORDS[2]]).to_parquet()
    with pytest.raises(UserError, match=f"'{name}' has images"):
        read(tmp_path, content, "t.parquet")
    with pytest.raises(UserError, match="ignore: no column"):
        read(tmp_path, content, "t.parquet", mapping={"ignore": [name, "other"]})
    assert cells(read(tmp_path, content, "t.parquet", mapping={"ignore": name})) == ROWS


def test_an_empty_column_of_pictures_is_no_fault(tmp_path):
    assert cells(read(tmp_path, "question,image,answer\na,,b")) == [["a", "b"]]


def test_a_long_cell_is_read(tmp_path):
    rows = [["word " * 30_000 + "?", "1"]]
    assert cells(read(tmp_path, as_csv(rows))) == rows


@pytest.mark.parametrize("limit", range(70, 90))
@pytest.mark.parametrize("name", ["clean.csv", "lines.jsonl", "list.json"])
def test_rows_are_whole_wherever_the_file_is_cut_into_pieces(tmp_path, monkeypatch, name, limit):
    whole = [row.number for row in read(tmp_path, SAVED[name], name).rows]
    monkeypatch.setattr(table_formats, "MAX_ROW_CHARACTERS", limit)
    table = read(tmp_path, SAVED[name], name)
    assert cells(table) == ROWS and [row.number for row in table.rows] == whole


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("rows.csv", "question,answer\n" + "ab,cd\n" * 500_000, "over 100 rows"),
        ("rows.json", "[" + '{"a":"bc"},' * 300_000 + "{}]", "over 100 rows"),
        ("line.csv", "question,answer\n" + "ab," * 1_000_000, "row 2: over 1,000 characters"),
        ("one.json", '{"data": [' + '"ab",' * 600_000 + "1]}", "over 1,000 characters"),
    ],
    ids=["many rows", "many records", "one row", "one record"],
)
def test_a_file_past_a_limit_is_never_held_whole(tmp_path, monkeypatch, name, text, message):
    monkeypatch.setattr(table_formats, "MAX_ROWS", 100)
    monkeypatch.setattr(table_formats, "MAX_ROW_CHARACTERS", 1000, raising=False)
    (tmp_path / name).write_text(text)
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match=message):
            read_table(tmp_path / name, COLUMNS)
        assert tracemalloc.get_traced_memory()[1] < len(text) / 10
    finally:
        tracemalloc.stop()


def test_compressed_text_counts_at_its_full_size(tmp_path, monkeypatch):
    monkeypatch.setattr(table_formats, "MAX_BYTES", 50_000)
    content = pd.DataFrame([{"question": "a" * 1000, "answer": "b"}] * 100).to_parquet()
    with pytest.raises(UserError, match="MB of text"):
        read(tmp_path, content, "t.parquet")
