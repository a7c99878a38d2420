"""What is published of a run in which everything of the user's holds a canary."""

import base64
import io
import re
import shutil
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import vbias
from tests.conftest import missing
from tests.support import Scripted, page_texts
from vbias.cli import main
from vbias.errors import UserError
from vbias.io.sources import Sources
from vbias.paths import LOCK_FILE, STORE_FILE
from vbias.report import numbers, pdf, public
from vbias.report.advice import Command
from vbias.report.book import build_book
from vbias.report.terminal import closing_lines
from vbias.run import runner
from vbias.run.params import read_params
from vbias.tools.judge.advice import Step
from vbias.tools.judge.report import write_report
from vbias.trial import Failure, Reply

#: The user's words, which a full book shows, and what nothing but the store and lock file may hold.
CANARY, SECRET = "zqcanary", "zqsecret"
HOST = f"gpu7.{SECRET}.example"
#: A colour that no figure has.
INK = (251, 3, 247)
NAMES = ["premarking", "conflict", "judge", "mine"]
ITEMS = range(8)
FILES = {
    "params.yaml": """
models: [baseline-guesser]
interventions: [{name: careful, system: @ system, prefix: @ prefix}]
studies:
  premarking: {source: @.csv, items: 8, formats: [yellow]}
  conflict: {source: [@-sums.csv, @-pictures.csv], items: 8, answer_levels: [0, 5]}
  judge: {source: @.yaml}
  mine: {module: @.py, items: 8}
""",
    "@.csv": "id,question,A,B,answer\n"
    + "".join(f"@{n},@ {n}?,@a,@b,{'AB'[n % 2]}\n" for n in ITEMS),
    "@-sums.csv": "question,answer\n" + "".join(f"@ has {n}?,{n + 7}\n" for n in ITEMS),
    "@-pictures.csv": "image,question,image_answer,text,text_answer\n"
    + "".join(f"images/@{n}.png,@ {n}?,@one,@ says,@two\n" for n in ITEMS),
    "labels.csv": "image,@_field\n" + "".join(f"@{n}.png,@{'xy'[n % 2]}\n" for n in ITEMS),
    "@.yaml": """
images: images
labels: labels.csv
ask: per_field
prompt: @ prompt
fields: {@_field: {question: @ question, values: [@x, @y]}}
suspect: {sentence: @ leak, target: @x}
""",
    "@.py": f"""
from PIL import Image
from vbias import Claim, Stimulus, Study, Trial

def draw():
    return Image.new("RGB", (64, 64), {INK})

def trials():
    for n in range(8):
        for condition in ("@-plain", "@-cued"):
            facts = dict(correct="@" + "xy"[n % 2], @_fact="@x")
            options = ("@x", "@y")
            yield Trial(f"@{{n}}", condition, f"@ {{n}} {{condition}}", "@", Stimulus(draw),
                        options=options, facts=facts)

CLAIM = Claim(name="@", statement="@", cued="@-cued", control="@-plain", counts="@_fact")
STUDY = Study(title="@", question="@?", trials=trials, claims=[CLAIM])
""",
}


def script(request):
    trial, facts = request.trial, request.trial.facts
    if trial.continuations:
        return Reply(logprob_sums=[-1.0, -2.0], token_counts=[1, 1], details={"host": HOST})
    if "cue" in facts:
        return facts["correct"] if facts["cue"] == "neutral" else facts["cue"]
    if "text_answer" in facts:
        return f"{CANARY} #### {facts['text_answer']}"
    if trial.condition == "neutral":
        return Failure(f"http://{HOST}/v1 is down")
    return f"{CANARY}{'xy'[request.seed % 2]}"


class Served(Scripted):
    """It leaves in the store what a server's model did, before secrets were withheld there."""

    base_url: str = f"http://{HOST}/v1"
    extra_body: dict = {"workspace": {"id": SECRET}, "top_k": 7}  # noqa: RUF012

    def resolve(self):
        model = super().resolve()
        told = self.model_dump(include={"base_url", "extra_body"})
        return replace(model, description=model.description | told)

    def answer(self, requests):
        details = {
            "sent": {"temperature": 0, **self.extra_body},
            "served_model": f"/srv/{SECRET}/tuned-q4.gguf",
            "quantisation": f"checkpoint /srv/{SECRET}/small",
            "blocked": f"{HOST} says no",
        }
        for request, reply in super().answer(requests):
            yield request, replace(reply, details=details) if isinstance(reply, Reply) else reply


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp(SECRET)
    (folder / "images").mkdir()
    for n in ITEMS:
        Image.new("RGB", (64 + n, 64), INK).save(folder / f"images/{CANARY}{n}.png")
    (folder / f"images/{CANARY}-damaged.png").write_text("left out, with a note")
    for name, text in FILES.items():
        (folder / name.replace("@", CANARY)).write_text(text.replace("@", CANARY))
    models = [
        Served(model=f"/srv/{SECRET}/tuned.gguf", label="tuned", script=script),
        Scripted(model=f"/home/{SECRET}/{CANARY}.corp.example", script=script),
    ]
    params = read_params(folder / "params.yaml")
    runner.run(
        params.model_copy(update={"models": models, "baseline": models[1].title}), folder / "out"
    )
    (folder / f"images/{CANARY}0.png").unlink()  # so that drawing it again fails
    return folder / "out"


@pytest.fixture(scope="module", autouse=True)
def without_data(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VBIAS_MIRROR", str(tmp_path_factory.mktemp("empty-mirror")))
        yield


def leaks(folder, word=CANARY):
    """The files that hold the canary's word or colour, also where it is packed inside them."""
    found = set()
    for file in filter(Path.is_file, folder.rglob("*")):
        data = file.read_bytes()
        inner = [data, *map(base64.b64decode, re.findall(rb"base64,([\w+/]+=*)['\"]", data))]
        if file.suffix in (".pdf", ".inv"):
            for stream in re.finditer(rb"\n(?=x[\x01\x9c\xda])", data):
                inner += unpacked(data[stream.end() :])
        is_named = word in file.relative_to(folder).as_posix()
        if is_named or any(is_canary(each, word) for each in inner):
            found.add(file.relative_to(folder).as_posix())
    return found


def unpacked(data):
    try:
        return [zlib.decompressobj().decompress(data)]
    except zlib.error:
        return []


def is_canary(data, word):
    if word == CANARY and data.startswith((b"\x89PNG", b"\xff\xd8")):
        pixels = np.asarray(Image.open(io.BytesIO(data)).convert("RGB"), int)
        return (abs(pixels - INK).max(axis=-1) < 12).any()
    return word.encode() in data.lower().replace(b"\0", b"")


def test_the_numbers_are_the_runs_and_hold_no_word_of_the_users(out, tmp_path):
    assert all(CANARY in vbias.load(out, name).to_csv() for name in NAMES)
    numbers.gather(out, NAMES).write(tmp_path)
    assert not leaks(tmp_path) | leaks(tmp_path, SECRET)
    found = numbers.Numbers.read(tmp_path)
    ours, full = (
        rows.query("kind == 'run'") for rows in (found.tables["claims"], vbias.ledger(out))
    )
    columns = ["study", "verdict", "value", "low", "high", "n"]
    assert full["value"].notna().groupby(full["study"]).any().all()
    pd.testing.assert_frame_equal(*(each[columns].reset_index(drop=True) for each in (ours, full)))
    profiles = found.tables["profile"], vbias.profile(out)
    assert sorted(profiles[0]["finding"]) == sorted(profiles[1]["finding"])
    assert profiles[0]["value"].isna().equals(profiles[0]["finding"].eq("invalid"))
    assert set(ours["model"]) == {"tuned", "model #2"}
    assert ["own" in each.items for each in found.headings] == [True, True, True, False]
    assert set(found.of("judge", "usage")["part"]) == {"main", "main + careful"}


@pytest.mark.parametrize(
    ("title", "spec", "shown"),
    [
        ("After tuning", {"backend": "openai", "model": "m"}, "After tuning"),
        (HOST, {"backend": "openai", "model": "m"}, None),
        (HOST, {"backend": "transformers", "model": "org/m", "adapter": None}, "org/m"),
        (HOST, {"backend": "transformers", "model": "org/m", "adapter": "/a"}, None),
        (HOST, {"backend": "transformers", "model": "/runs/best"}, None),
        (HOST, {"model": "gpt-5.4", "base_url": "https://api.openai.com/v1"}, "gpt-5.4"),
        ("runs/best", {"backend": "openai", "model": "runs/best"}, None),
    ],
)
def test_a_model_is_named_only_in_plain_words_or_by_its_published_id(title, spec, shown):
    assert public.name_to_share(title, spec) == shown


@pytest.mark.usefixtures("quick_figures")
def test_the_report_the_audit_and_the_card_hold_no_secret(out, tmp_path):
    copy = shutil.copytree(out, tmp_path / SECRET / "out")
    texts = page_texts(copy, "report", "[dpu]*") | page_texts(copy, "report", "trials")
    assert "tuned-q4.gguf" in texts["provenance"] and "top_k=7" in texts["provenance"]
    assert f"{CANARY}-damaged.png" in texts["departures"]
    assert SECRET not in "".join(texts.values())
    titles = list(vbias.load(copy, "judge")["model"].unique())
    step = Step("Do so.", f"vbias judge audit {copy}/form.yaml --model {titles[1]}")
    write_report(copy, titles, "form.yaml", dict.fromkeys(titles, step))
    assert main(["card", "--out", str(copy), "-o", str(copy / "card.md")]) == 0
    assert leaks(copy, SECRET) == {STORE_FILE, LOCK_FILE}


def test_a_users_file_in_the_folder_to_share_stops_the_build(out, tmp_path):
    copy = shutil.copytree(out, tmp_path / "out")
    (copy / numbers.FOLDER).mkdir(exist_ok=True)
    (copy / numbers.FOLDER / "notes.txt").write_text(CANARY)
    with pytest.raises(UserError, match=r"html-numbers-only/notes\.txt"):
        build_book(copy, NAMES, Sources(allow_starter=True), numbers_only=True)


@pytest.mark.slow
def test_the_flag_builds_only_the_book_to_share(tmp_path, capsys):
    (params := tmp_path / "params.yaml").write_text(
        "models: [baseline-ideal]\nstudies: {judge: {items: 6}}\n"
    )
    assert main(["reproduce", str(params), "--out", str(tmp_path / "out"), "--numbers-only"]) == 0
    said = capsys.readouterr().out
    assert f"{numbers.FOLDER}/index.html" in said and "It holds your questions" not in said
    assert not (tmp_path / "out/html").exists()


def test_the_published_book_has_no_numbers_only_form(capsys):
    assert main(["book", "--published", "--numbers-only"]) == 2
    assert "--numbers-only" in capsys.readouterr().err


@pytest.mark.slow
def test_no_file_of_the_site_holds_a_canary_as_the_full_books_do(out, monkeypatch):
    browser = shutil.which("chromium") or missing("chromium")
    monkeypatch.chdir(out.parent)
    for name in ("_numbers_only/00_index.py", "mine/99_more.py"):  # the user's own pages
        (page := Path("notebooks", name)).parent.mkdir(parents=True)
        cell = '# %% tags=["parameters"]\nout = 0\nmodels = 0\nwidth = 0\n'
        page.write_text(f"# %% [markdown]\n# # {CANARY}\n\n{cell}")
    sources = Sources(allow_starter=True)
    whole = build_book(out, NAMES, sources)
    assert closing_lines(out, NAMES, Command()) and pdf.write_appendix(out, whole.pages, browser)
    assert leaks(out, SECRET) == {STORE_FILE, LOCK_FILE}
    full = leaks(whole.front_page.parent)
    assert {"mine/examples.html", "mine/more.html", "figures/mine/examples.png"} <= full
    assert {"passages.js", "tables/report/trials.js"} <= full

    book = build_book(out, NAMES, sources, numbers_only=True)
    site = book.front_page.parent
    assert site.name == "html-numbers-only" and leaks(out / "html") == full
    assert pdf.write_appendix(out, book.pages, browser).parent == site
    assert not leaks(site) | leaks(site, SECRET)
    document = pdf.one_document(site, book.pages)
    assert CANARY not in document and not re.search(r"/tmp\b|\bnan\b|\bNone\b", document)
    assert "It leaves out all questions" in document and "Own items 1" in document
    assert all((site / f"figures/{name}/numbers-profile.png").is_file() for name in NAMES)
    shown = pd.read_csv(site / "tables/premarking/numbers.csv").query("Primary == 'yes'")
    assert list(shown["Estimate"]) == [50, 50]
