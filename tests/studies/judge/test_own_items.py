import re

import pytest
from PIL import Image

from tests.studies.judge.judges import LOW, project
from vbias.errors import UserError
from vbias.studies.judge import own_items
from vbias.studies.judge.form import read_form
from vbias.studies.judge.protocol import own_design


def designed(path):
    return own_design(read_form(path), path)


def labels(path):
    return {trial.item: trial.facts["labels"] for trial in designed(path).trials}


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
        "utf-8-sig",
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
    assert max(trial.image.render().width for trial in design.trials) == own_items.LONGEST_SIDE


def test_copies_of_one_picture_may_not_have_different_labels(tmp_path):
    form = project(tmp_path, 2)
    (tmp_path / "photos/p01.png").write_bytes((tmp_path / "photos/p00.png").read_bytes())
    with pytest.raises(UserError, match=r"row 3: 'p01.png' is the same image as 'p00.png'"):
        designed(form)


def test_an_empty_or_huge_folder_is_refused(tmp_path, monkeypatch):
    with pytest.raises(UserError, match="holds no image"):
        designed(project(tmp_path, 0))
    monkeypatch.setattr(own_items, "MAX_IMAGES", 2)
    with pytest.raises(UserError, match="over 2 files"):
        designed(project(tmp_path, 3))


def test_labels_are_read_in_the_forms_encoding(tmp_path):
    form = project(tmp_path, 1, encoding="cp1250")
    (tmp_path / "photos/p00.png").rename(tmp_path / "photos/řeč.png")
    (tmp_path / "labels.csv").write_text("image,label\nřeč.png,low angle", "cp1250")
    assert own_design(read_form(form), form).trials[0].facts["labels"] == {"height": LOW}
