import hashlib

import pooch.core
import pytest

from tests.loopback import Response, Server, write_params
from vbias.cli import main, preparing
from vbias.errors import Unreachable, UserError
from vbias.io import sources
from vbias.io.sources import Pin, Sources

CONTENT = b"question,answer\n" * 20_000
PATH, OTHER = "owner/repository/a folder/items.csv", "owner/repository/other.csv"
PINS = {
    path: Pin(path, "c0ffee", hashlib.sha256(CONTENT).hexdigest(), len(CONTENT), "MIT")
    for path in (PATH, OTHER)
}


@pytest.fixture
def host(monkeypatch, tmp_path):
    for module in (sources, preparing):
        monkeypatch.setattr(module, "pins", lambda study="*": PINS)
    monkeypatch.setattr(sources, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(pooch.core, "time", type("Time", (), {"sleep": lambda seconds: None}))
    monkeypatch.delenv("VBIAS_MIRROR", raising=False)
    with Server(lambda call: CONTENT) as server:
        monkeypatch.setenv("VBIAS_DATA_URL", server.url)
        yield server


def test_a_file_is_downloaded_once_from_its_pinned_commit(host):
    assert Sources().file(PATH).read_bytes() == Sources().file(PATH).read_bytes() == CONTENT
    assert [call.path for call in host.calls] == ["/owner/repository/c0ffee/a%20folder/items.csv"]


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (Response(CONTENT.replace(b"q", b"Q", 1)), "checksum"),
        (Response(CONTENT[:1000]), "checksum"),
        (Response(CONTENT, cut_at=100_000), "cut off"),
    ],
    ids=["corrupt", "short", "cut off"],
)
def test_a_bad_download_is_discarded_and_allows_no_starter_set(host, tmp_path, response, message):
    host.respond = lambda call: response
    with pytest.raises(UserError, match=message) as refusal:
        Sources(allow_starter=True).file(PATH)
    assert not isinstance(refusal.value, Unreachable)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    host.respond = lambda call: CONTENT
    assert Sources().file(PATH).read_bytes() == CONTENT


def test_a_download_that_is_cut_off_once_is_tried_again(host):
    host.respond = lambda call: Response(CONTENT, cut_at=10 if len(host.calls) == 1 else None)
    assert Sources().file(PATH).read_bytes() == CONTENT


def test_a_damaged_copy_is_replaced_or_else_reported(host, dead_url):
    Sources().file(PATH).write_bytes(b"damaged")
    with pytest.raises(UserError, match="checksum") as refusal:
        Sources(base_url=dead_url).file(PATH)
    assert not isinstance(refusal.value, Unreachable)
    assert Sources().file(PATH).read_bytes() == CONTENT


@pytest.mark.parametrize("status", [403, 404, 503])
def test_a_host_that_refuses_is_unreachable(host, status):
    host.respond = lambda call: Response(b"", status)
    with pytest.raises(Unreachable, match=str(status)):
        Sources().file(PATH)


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_busy_host_is_asked_again(host, status):
    host.respond = lambda call: Response(b"", status) if len(host.calls) < 3 else CONTENT
    assert Sources(allow_starter=True).file(PATH).read_bytes() == CONTENT


def test_a_host_that_stays_busy_is_given_up_once_with_that_reason(host):
    host.respond = lambda call: Response(b"", 429, {"Retry-After": "3600"})
    run = Sources()
    for path in PINS:
        with pytest.raises(Unreachable, match="429"):
            run.file(path)
    assert len(host.calls) == 3


def test_a_download_follows_the_proxy_and_never_shows_its_password(host, monkeypatch, dead_url):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", host.url)
    assert Sources(base_url=dead_url).file(PATH).read_bytes() == CONTENT
    monkeypatch.setenv("http_proxy", dead_url.replace("http://", "odd://me:sesame@"))
    with pytest.raises(Unreachable) as refusal:
        Sources().file(OTHER)
    assert "sesame" not in str(refusal.value)


def test_a_silent_host_is_waited_for_on_one_file_only(host, monkeypatch):
    monkeypatch.setattr(sources, "TIMEOUT_SECONDS", (1, 0.2))
    host.respond = lambda call: Response(CONTENT, delay=600)
    run = Sources()
    for path in PINS:
        with pytest.raises(Unreachable, match="does not answer"):
            run.file(path)
    assert not any("other" in call.path for call in host.calls)


def test_a_mirror_is_read_instead_of_the_network(host, tmp_path):
    mirror = Sources(mirror=tmp_path)
    with pytest.raises(Unreachable, match="not in the mirror"):
        mirror.file(OTHER)
    (tmp_path / OTHER).parent.mkdir(parents=True)
    (tmp_path / OTHER).write_bytes(b"edited")
    with pytest.raises(UserError, match=r"checksum.*vbias fetch"):
        mirror.file(OTHER)
    (tmp_path / OTHER).write_bytes(CONTENT)
    assert (mirror.file(OTHER), host.calls) == (tmp_path / OTHER, [])
    with pytest.raises(UserError, match=r"VBIAS_MIRROR: .* is not a folder"):
        Sources(mirror=tmp_path / "mistyped")


def test_fetch_fills_a_mirror_or_says_that_it_cannot(host, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("VBIAS_MIRROR", str(tmp_path / "new"))
    params = write_params(tmp_path, [host.model()])
    host.respond = lambda call: Response(b"", 503)
    assert main(["fetch", params]) == 2
    assert "Cannot fetch" in capsys.readouterr().err
    host.respond = lambda call: CONTENT
    assert main(["fetch", params]) == 0
    assert [Sources().file(path) for path in PINS] == [tmp_path / "new" / path for path in PINS]


@pytest.mark.slow
def test_what_fetch_downloads_is_enough_to_run_offline(mirror, tmp_path, monkeypatch, dead_url):
    from urllib.parse import unquote

    import vbias

    def publisher(call):
        owner, repository, _, name = unquote(call.path[1:]).split("/", 3)
        return (mirror.folder / owner / repository / name).read_bytes()

    monkeypatch.setenv("VBIAS_MIRROR", str(tmp_path / "mirror"))
    with Server(publisher) as host, Server() as model:
        studies = {"premarking": {"items": 1}, "conflict": {"items": 1}}
        params = write_params(tmp_path, [model.model()], studies, if_unreachable="fail")
        monkeypatch.setenv("VBIAS_DATA_URL", host.url)
        assert main(["fetch", params]) == 0
        monkeypatch.setenv("VBIAS_DATA_URL", dead_url)
        assert main(["run", params, "--out", str(tmp_path / "out")]) == 0
    assert set(vbias.load(tmp_path / "out", "conflict")["source"]) == {"svamp"}
