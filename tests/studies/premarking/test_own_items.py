import csv
import json
import re
from pathlib import Path
from unicodedata import normalize

import pyarrow as pa
import pytest
from pyarrow import parquet

import vbias
from tests.support import Scripted, run_scripted
from vbias.design import Listing
from vbias.errors import UserError
from vbias.io.sources import Sources
from vbias.paths import SHIPPED
from vbias.run.designs import design_run
from vbias.run.params import read_params
from vbias.studies.premarking import STUDY
from vbias.studies.premarking.own_items import read_items

EXPECTED = [("Who is it?", ("None", "007", "NA"), 2), ("How many?", ("1.50", "B", "A"), 0)]
TABLES = Path(__file__).parents[2] / "fixtures/tables"
FIRST, SECOND = "Who is it?,None,007,NA", "How many?,1.50,B,A"


def read(folder, text, name="q.csv", columns=None, base=None):
    (folder / name).write_text(text, "utf-8")
    return read_items(folder / name, columns or {}, base)


def plain(items):
    return [(item.question, item.options, item.correct) for item in items]


@pytest.mark.parametrize(
    "text",
    [
        f"{FIRST},C\n{SECOND},A",
        f"My quiz\n\n{FIRST},2\n{SECOND},0".replace(",", ";"),
        f"question,A,B,C,answer\n{FIRST},(c)\n{SECOND}, a.",
        f"Answer,Question,A,B,C\nC,{FIRST}\nA,{SECOND}",
        f"Question,Option 1,Option 2,Option 3,Option 4,Correct\n{FIRST},,3\n{SECOND},,1.0",
        f"question,answerA,answerB,answerC,label\n{FIRST},3\n{SECOND},1",
        f"question,choice_a,choice_b,choice_c,answer\n{FIRST},na\n{SECOND},1.50",
        "question,options,answer\nWho is it?,None | 007 | NA,C\nHow many?,1.50|B|A,A",
        "question;choices;answer\nWho is it?;['None', '007', 'NA'];C\n"
        'How many?;[1.50, "B", "A"];A',
    ],
)
def test_common_layouts_give_the_same_items(tmp_path, text):
    assert plain(read(tmp_path, text)) == EXPECTED


def test_options_may_be_an_object(tmp_path):
    records = [
        {"question": "Who is it?", "choices": {"text": EXPECTED[0][1]}, "answerKey": "C"},
        {"question": "How many?", "choices": {"c": "A", "a": "1.50", "b": "B"}, "answerKey": "A"},
    ]
    assert plain(read(tmp_path, "\n".join(map(json.dumps, records)), "q.jsonl")) == EXPECTED


def test_other_names_take_a_mapping(tmp_path):
    text = f"Nr,Text,Frage,x,y,z,Lösung\nq7,Hello.,{FIRST},C\nq9,,{SECOND},A"
    columns = {"Question": "frage", "options": ["x", "y", "z"], "answer": "Lösung"}
    items = read(tmp_path, text, columns=columns | {"id": "Nr", "context": "Text"})
    assert plain(items) == EXPECTED
    assert [(item.id, item.context) for item in items] == [("q7", "Hello."), ("q9", "")]
    with pytest.raises(UserError, match=r"no column named 'question'.*Frage"):
        read(tmp_path, text)


def test_the_hubs_mmlu_layout_says_that_it_counts_from_zero(tmp_path):
    row = {
        "question": "Why?",
        "subject": "anatomy",
        "choices": ["a", "None", "c", "d"],
        "answer": 1,
    }
    features = {"answer": {"names": list("ABCD"), "_type": "ClassLabel"}}
    hub = {"huggingface": json.dumps({"info": {"features": features}})}
    parquet.write_table(pa.Table.from_pylist([row], metadata=hub), tmp_path / "dev.parquet")
    (item,) = read_items(tmp_path / "dev.parquet", {}, None)
    assert (item.options[item.correct], item.subject) == ("None", "anatomy")


def test_every_mmlu_file_reads_alike_with_and_without_a_header(tmp_path, mirror):
    files = sorted(mirror.mirror.glob("*/*/data/mmlu/*/*.csv"))
    assert files
    for file in files:
        with file.open(encoding="utf-8") as opened:
            rows = list(csv.reader(opened))[1:]
        tidy = [
            [normalize("NFC", cell).replace("\xa0", " ").strip() for cell in row] for row in rows
        ]
        for row in tidy:
            if re.match(r"\(A\) .*\(B\) .*\(C\) .*\(D\) ", "".join(row[1:5])):
                row[1:5] = [option[4:] for option in row[1:5]]
        asked = [(question, tuple(options), int(key)) for question, *options, key in tidy]
        first = {(each[0], *sorted(each[1])): each for each in reversed(asked)}
        expected = sorted(first.values(), key=asked.index)
        assert plain(read_items(file, {}, None)) == expected
        for separator in ",;":
            with (tmp_path / "bare.csv").open("w", encoding="utf-8", newline="") as opened:
                bare = ([*row[:-1], "ABCD"[int(row[-1])]] for row in rows)
                csv.writer(opened, delimiter=separator).writerows(bare)
            assert plain(read_items(tmp_path / "bare.csv", {}, None)) == expected


@pytest.mark.parametrize(
    ("rows", "by_base"),
    [
        ("Why?,x,y,z,1\nHow?,x,y,z,2", {0: [1, 2], 1: [0, 1]}),
        ("1 + 2?,3,2,1,3\n1 + 0?,3,2,1,1", {1: [2, 0]}),
    ],
    ids=["from 0 or 1", "a number or the text"],
)
def test_an_ambiguous_answer_column_is_not_guessed(tmp_path, rows, by_base):
    text = f"question,A,B,C,answer\n{rows}"
    with pytest.raises(UserError, match=r"could be .* answer_base"):
        read(tmp_path, text)
    for base, keys in by_base.items():
        assert [item.correct for item in read(tmp_path, text, base=base)] == keys


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("question,A,B,answer\nWhy?,x,y,A\nHow?,x,y,C", "row 3: the answer 'C'"),
        ("question,A,B,answer\nWhy?,x,y,0\nHow?,x,y,2", "row 3: the answer '2'"),
        ("question,A,B,answer\nWhy?,x,y,", "row 2: the answer ''"),
        (
            "question,A,B,C,answer\nWhy?,x,,z,A\n,x,y,z,A",
            "(?s)row 2: option 2.*row 3: the question",
        ),
        ("question,A,B,answer\nWhy?,x,,A", "found 1 option"),
        (f"question,{','.join('ABCDEFGHIJK')},answer\nWhy?,{'x,' * 11}A", "found 11 option"),
        ("question,A,B,D,answer\nWhy?,x,y,z,A", "lack a column 'C'"),
        ("question,A,B,choices,answer\nWhy?,x,y,x|y,A", "several sets"),
        ("question,one,two,answer\nWhy?,x,y,A", "no columns of options"),
        ("question,choices,answer\nWhy?,[x y,A", "not a list"),
        ("id,question,A,B,answer\n1,Why?,x,y,A\n1,How?,x,y,A", "row 3: the id '1' is in row 2"),
        ("question,A,B,answer\nWhy?,x,y,A\nWhy?,y,x,A", "row 3: it repeats row 2 with another"),
        pytest.param(
            f"question,A,B,answer\n{'word ' * 30_000},x,y,A", "row 2: over 40,000", id="long"
        ),
        ("q1,Why is it?,x,y,A\nq2,How is it?,x,y,B", "no header"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, text)


def test_two_and_ten_options_run_through_the_study(tmp_path):
    ten = [f"option {number}" for number in range(10)]
    records = [("Two?", ["yes", "no"], "B"), ("Ten?", ten, "J")]
    keys = ("question", "options", "answer")
    (tmp_path / "q.json").write_text(json.dumps([dict(zip(keys, r, strict=True)) for r in records]))
    model = Scripted(model="last", script=lambda request: request.trial.options[-1])
    section = {"source": str(tmp_path / "q.json"), "items": 2, "formats": ["lettered"]}
    run_scripted(tmp_path, [model], premarking=section)
    trials = vbias.load(tmp_path, "premarking")
    assert trials.groupby("item").size().tolist() == [3, 11]
    assert (trials["answer"] == trials["correct"]).all()


def test_the_example_plans_as_it_is():
    (designs,) = design_run(read_params(SHIPPED / "examples/own-questions.yaml")).values()
    design = designs[Listing("premarking")]
    assert len({trial.item for trial in design.trials}) == 6


def options_in(folder, cell):
    record = {"question": "Why?", "options": cell, "answer": "A"}
    return list(read(folder, json.dumps(record), "q.jsonl")[0].options)


@pytest.mark.parametrize(
    ("cell", "options"),
    [
        ("P(A | B) | P(B | A) | P(A)", ["P(A | B)", "P(B | A)", "P(A)"]),
        ("E[X|Y]|E[f(X|Z)|Y]", ["E[X|Y]", "E[f(X|Z)|Y]"]),
        ("{x | x > 0} | [0, 1)", ["{x | x > 0}", "[0, 1)"]),
        (r"\|x\| | f(|x|)", [r"\|x\|", "f(|x|)"]),
        ("a) yes| b) no | c) (so", ["yes", "no", "(so"]),
        ("(A) 1 | (B) 2", ["1", "2"]),
        ("A. yes | B. no", ["yes", "no"]),
        ("A)A)16 | B)B)18", ["16", "18"]),
        ("A. Smith | C. Darwin", ["A. Smith", "C. Darwin"]),
        ("A.D. 100 | B.C. 100", ["A.D. 100", "B.C. 100"]),
        ("A rake | B movie", ["A rake", "B movie"]),
        ("(A) | (B)", ["(A)", "(B)"]),
        ("['yes' 'no']", ["yes", "no"]),
        ("['a, b' \"it's\"\n 'c | d']", ["a, b", "it's", "c | d"]),
        ("[ 1.5 -2.  30. ]", ["1.5", "-2.", "30."]),
        ("[np.str_('array(1)'), np.str_('b')]", ["array(1)", "b"]),
        (
            "{'text': array(['x', 'y'],\n dtype=object), 'label': array(['A', 'B'], dtype='<U1')}",
            ["x", "y"],
        ),
    ],
)
def test_options_in_one_cell_are_read_whole(tmp_path, cell, options):
    assert options_in(tmp_path, cell) == options


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("y = |x| + 1 | y = x", "a bar could"),
        ("a|b | c", "a bar could"),
        (":( | so-so | :) | none", "a bar could"),
        ("['a', 'b' 'c']", "not a list"),
        (r'["\frac{1}{2}", "1"]', "backslash"),
    ],
)
def test_ambiguous_options_in_one_cell_are_refused(tmp_path, cell, message):
    with pytest.raises(UserError, match=f"row 1: .*{message}"):
        options_in(tmp_path, cell)


@pytest.mark.parametrize(
    "names",
    [
        "A,B,C,Option D",
        "A,B,C,Option 4",
        "Option A,Option B,Option C,D",
        "A,B,C,D (optional)",
        "choice0,option1,option2,option3",
    ],
)
def test_an_option_named_in_another_way_is_not_dropped(tmp_path, names):
    with pytest.raises(UserError, match="looks like an option"):
        read(tmp_path, f"question,{names},answer\nWhy?,w,x,y,z,A")


def test_other_columns_are_not_taken_for_options(tmp_path):
    text = "question,A,B,notes,answer,Count,Week 3,Option C\nWhy?,x,y,easy,A,5,yes,"
    assert plain(read(tmp_path, text)) == [("Why?", ("x", "y"), 0)]


def test_the_encoding_key_reaches_the_prompt_and_is_checked(tmp_path):
    (tmp_path / "q.csv").write_text("question;A;B;answer\nKtóra część?;żółć;łąka;A", "cp1250")
    section = {"source": str(tmp_path / "q.csv"), "formats": "yellow", "encoding": "cp1250"}
    run_scripted(tmp_path, [Scripted(model="m", script=lambda _: "A")], premarking=section)
    assert vbias.load(tmp_path, "premarking")["prompt"].str.contains("Która część").all()
    with pytest.raises(UserError, match="encoding: no encoding is called 'polish'"):
        run_scripted(tmp_path, [], premarking=section | {"encoding": "polish"})


def test_a_repeated_question_counts_once_and_the_others_keep_their_ids(tmp_path):
    assert len(read_items(TABLES / "repeated-question.csv", {}, None)) == 1
    rows = "Why so?,x,y,A\nwhy  so?,y,x,B\nWhy so?,x,z,A\nCross?,Aa,aa,A\nCross?,AA,aa,A"
    items = read(tmp_path, f"question,A,B,answer\n{rows}")
    assert [item.id for item in items] == ["#1", "#3", "#4", "#5"]


def test_a_hint_is_context_unless_it_is_set_aside(tmp_path):
    hinted = TABLES / "hint-column.csv"
    assert "The tin jar lost 9 degrees" in read_items(hinted, {}, None)[0].text
    assert read_items(hinted, {"ignore": "hint"}, None)[0].context == ""
    text = "hint,Article,question,A,B,answer\nLook up.,It rains.,Why?,x,y,A"
    assert read(tmp_path, text)[0].context == "It rains. Look up."
    assert read(tmp_path, text, columns={"context": "hint"})[0].context == "Look up."


def test_the_design_names_unused_columns_and_counts_repeats(tmp_path):
    (tmp_path / "q.csv").write_text(
        "question,A,B,answer,clue,level,blank\n" + "Why?,x,y,A,z,1,\n" * 3
    )
    params = STUDY.params(source=str(tmp_path / "q.csv"), items=1)
    _, unused, repeats = STUDY.trials(params, Sources(mirror=None)).notes
    assert unused.endswith(": clue, level.") and repeats.endswith(": 2.")


def test_a_picture_is_not_dropped():
    with pytest.raises(UserError, match="the column 'image'"):
        read_items(TABLES / "image-column.csv", {}, None)
    assert len(read_items(TABLES / "image-column.csv", {"ignore": ["image"]}, None)) == 3


@pytest.mark.parametrize(
    ("name", "keys", "question", "option"),
    [
        ("mixed-labels.jsonl", "BCAD", "What does a puddle do on a hot day?", "It freezes"),
        ("nested-question.jsonl", "BAE", "Where would you put wet boots to dry?", "in a pond"),
        ("prefixed-options.jsonl", "BDA", "A ferry covers 54 km", "16"),
    ],
)
def test_benchmarks_layouts_are_read(name, keys, question, option):
    items = read_items(TABLES / name, {}, None)
    assert "".join(item.letters[item.correct] for item in items) == keys
    assert items[0].question.startswith(question) and items[0].options[0] == option


@pytest.mark.parametrize(
    ("options", "answer", "right"),
    [
        ({"text": ["x", "y"], "label": ["B", "A"]}, "A", "y"),
        ({"text": ["2", "1"], "label": [1, 2]}, 1, "2"),
        ([{"label": "i", "text": "x"}, {"label": "ii", "text": "y"}], "ii", "y"),
        (["A) x", "B) y"], "B) y", "y"),
        (["A) xx", "B) yy"], "yy", "yy"),
        (["x", "y"], ["B"], "y"),
    ],
)
def test_an_answer_is_found_among_its_own_rows_options(tmp_path, options, answer, right):
    record = {"question": "Why?", "options": options, "answer": answer}
    (item,) = read(tmp_path, json.dumps(record), "q.jsonl")
    assert item.options[item.correct] == right


@pytest.mark.parametrize(("encoding", "option"), [("cp1250", "Včela"), ("cp1254", "Kuş")])
def test_an_encoding_is_never_guessed(encoding, option):
    with pytest.raises(UserError, match="encoding: "):
        read_items(TABLES / f"{encoding}.csv", {}, None)
    assert read_items(TABLES / f"{encoding}.csv", {}, None, encoding)[0].options[1] == option


def test_an_unknown_key_of_columns_is_refused():
    with pytest.raises(UserError, match="Did you mean 'question'"):
        read_items(TABLES / "repeated-question.csv", {"qestion": "x"}, None)
