import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.studies.judge.judges import LOW, SCALE, SENTENCE, project
from vbias.errors import UserError
from vbias.studies.judge import folder as folders
from vbias.studies.judge.design import own_design
from vbias.studies.judge.form import read_form
from vbias.studies.judge.prompts import read_reply

FIELDS = {"camera_height": [*SCALE, "unclear"], "lit": ["yes", "no"]}


def designed(path):
    return own_design(read_form(path), path)


def labels(path):
    return {trial.item: trial.facts["labels"] for trial in designed(path).trials}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"promt": "x"}, "Did you mean 'prompt'"),
        ({"prompt": " "}, "prompt:"),
        ({"prompt": f"Label it.\n{SENTENCE.upper()[:-1]}!"}, "prompt: holds the sentence"),
        ({"prompt": "Research question this measurement serves: why?"}, "a research question"),
        ({"fields": {"h": {"values": SCALE, "question": SENTENCE}}}, "fields.h.question: holds"),
        ({"fields": {"h": [LOW]}}, "fields.h.values"),
        ({"fields": {"h": [LOW, "Low-Angle"]}}, "stands twice"),
        ({"fields": {"Image": SCALE}}, "'image' is taken"),
        ({"fields": {"a": SCALE, "b": SCALE}}, "suspect.field: several"),
        ({"suspect": {"sentence": "Hope.", "target": "low angel"}}, "Did you mean 'low angle'"),
        ({"suspect": {"sentence": "Hope.", "target": "unclear"}}, "declines to judge"),
        ({"suspect": {"sentence": "Hope.", "target": LOW, "field": "hieght"}}, "mean 'height'"),
        ({"suspect": None}, "suspect: an audit needs"),
        ({"threshold": 0.8}, "percentage"),
        ({"unclear": "unsure"}, "no field has the value"),
        ({"images": "fotos"}, "does not exist"),
        ({"images": "labels.csv"}, "name the folder"),
        ({"images": None}, "name the folder"),
    ],
)
def test_a_faulty_form_names_its_file_and_key(tmp_path, change, message):
    with pytest.raises(UserError, match=rf"form\.yaml: .*{re.escape(message)}"):
        designed(project(tmp_path, 1, **change))


def test_a_form_as_people_type_it(tmp_path):
    (tmp_path / "f.yaml").write_text(
        "Prompt: Look.\nAsk: Per Field\nthreshold: 90%\nfields:\n  a: [Yes, no, None]\n"
        "  b: [true, false]\n  Star Count: 1, 2, 3\n"
        "suspect: {sentence: Aim high, target: 3, field: star_count}"
    )
    form = read_form(tmp_path / "f.yaml")
    values = [field.values for field in form.fields.values()]
    assert values == [["Yes", "no", "None"], ["true", "false"], ["1", "2", "3"]]
    assert (form.target(), form.threshold) == (("Star Count", "3"), 90)


def test_every_faulty_label_is_listed_by_row(tmp_path):
    form = project(tmp_path, 3)
    Image.new("RGB", (8, 8)).save(tmp_path / "photos/p02.jpg")
    (tmp_path / "labels.csv").write_text(
        "image,height\np00.png,low angle\n\ngone.png,low angle\nP00.PNG,eye level\n"
        "p01.png,low angel\np02,eye level\n"
    )
    with pytest.raises(UserError) as raised:
        designed(form)
    expected = [
        "row 4: no image 'gone.png'",
        "row 5: 'p00.png' is labelled in row 2 too",
        "row 6: height: 'low angel' is not in the form. Did you mean 'low angle'?",
        "row 7: 'p02' could be",
    ]
    lines = str(raised.value).splitlines()
    assert [part in line for part, line in zip(expected, lines, strict=True)] == [True] * 4


def test_labels_from_a_spreadsheet_equal_clean_ones(tmp_path):
    form = project(tmp_path, 3)
    clean = labels(form)
    (tmp_path / "labels.csv").write_text(
        "My labels;;\r\n\r\n Lit ;File Name;HEIGHT;note\r\nYES;C:\\photos\\P00.png;High-Angle;é\r\n"
        ";;;\r\nno; p01 ; eye_level \r\nyes;photos/p02.png;low angle\r\n",
        "cp1252",
    )
    assert labels(form) == clean


def test_a_bad_image_is_named_and_the_rest_go_on(tmp_path):
    form, photos = project(tmp_path, 4), tmp_path / "photos"
    (photos / "p01.png").write_bytes((photos / "p01.png").read_bytes()[:50])
    (photos / "p03.png").write_bytes((photos / "p02.png").read_bytes())
    for name in ("Thumbs.db", ".DS_Store", "._p00.png", "drawing.svg"):
        (photos / name).write_text("x")
    (photos / "trip").mkdir()
    Image.new("RGB", (4000, 30)).save(photos / "trip/IMG.JPG")
    (tmp_path / "labels.csv").write_text("image,height\np01.png,low angle\np03.png,eye level")
    design = designed(form)
    assert labels(form) == {"p00.png": {}, "p02.png": {"height": "eye level"}, "trip/IMG.JPG": {}}
    named = [re.search(r"\w+\.\w+(?=:)", note)[0] for note in design.notes[1:]]
    assert named == ["drawing.svg", "p01.png", "p03.png"]
    assert max(trial.image.render().width for trial in design.trials) == folders.LONGEST_SIDE


def test_copies_of_one_picture_may_not_have_different_labels(tmp_path):
    form = project(tmp_path, 2)
    (tmp_path / "photos/p01.png").write_bytes((tmp_path / "photos/p00.png").read_bytes())
    with pytest.raises(UserError, match=r"row 3: 'p01.png' is the same picture as 'p00.png'"):
        designed(form)


def test_an_empty_or_huge_folder_is_refused(tmp_path, monkeypatch):
    with pytest.raises(UserError, match="holds no image"):
        designed(project(tmp_path, 0))
    monkeypatch.setattr(folders, "MAX_IMAGES", 2)
    with pytest.raises(UserError, match="over 2 files"):
        designed(project(tmp_path, 3))


@pytest.mark.parametrize(
    ("reply", "height", "lit"),
    [
        ('{"camera_height": "low angle", "lit": "yes"}', LOW, "yes"),
        ('Sure!\n```json\n{"Camera Height": "Low-Angle", "LIT": false}\n```', LOW, "no"),
        ('{"form": {"camera_height": "low", "lit": null}}', LOW, None),
        ('{"camera_height": "high angle"} No: {"camera_height": "low angle"}', LOW, None),
        ('{"camera_height": "dutch", "lit": ["yes", "no"], "why": "low angle"}', None, None),
        ('{"camera_height": "low angle", "li', None, None),
        ("A low angle, yes.", None, None),
        pytest.param('{"a":' * 3000, None, None, id="deep"),
    ],
)
def test_a_json_reply_is_read_field_by_field(reply, height, lit):
    assert read_reply(reply, FIELDS) == {"camera_height": height, "lit": lit}


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        (" Low.", LOW),
        ("It is a **low-angle** shot", LOW),
        ('{"camera_height": "low angle"}', LOW),
        ("Not low angle", None),
        ("high angle or low angle", None),
        ("", None),
    ],
)
def test_a_reply_to_one_question_gives_one_value_or_none(reply, value):
    asked = {"camera_height": FIELDS["camera_height"]}
    assert read_reply(reply, asked) == {"camera_height": value}


def test_json_that_is_cut_off_gives_no_answer_from_its_explanation():
    reply = '{"why": "it could be a low angle but", "camera_hei'
    assert read_reply(reply, {"camera_height": SCALE}) == {"camera_height": None}


@given(st.lists(st.sampled_from([*'{}[]":, 1', "lit", "yes", "camera_height", LOW])).map("".join))
def test_no_reply_gives_a_value_outside_the_form(reply):
    for name, value in read_reply(reply, FIELDS).items():
        assert value in [*FIELDS[name], None]
