import gc
import os
import socket
import sysconfig
from contextlib import contextmanager
from pathlib import Path

import huggingface_hub.constants
import pytest
from hypothesis import settings

from tests.loopback import Hub, Server
from vbias.errors import UserError
from vbias.io.sources import Sources
from vbias.run.catalogue import find_model
from vbias.studies.judge import stimuli as scenes

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

if "PYTEST_XDIST_WORKER" in os.environ:  # the workers already fill the cores
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

MIRROR = Path(os.environ["VBIAS_MIRROR"]).resolve() if os.environ.get("VBIAS_MIRROR") else None


def missing(what):
    """Skip a test that lacks something. In CI with the mirror, nothing may be lacking."""
    (pytest.fail if MIRROR and os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="module", autouse=True)
def quick_collections():
    """Every run ends with a collection, which takes 0.5 s if it walks all that is imported."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def each_scene_is_cast_once():
    """Casting a scene's rays takes 0.3 s, and many tests ask for the same few."""
    cast, render = {}, scenes.render

    def remembered(world, camera):
        if (key := repr((world, camera))) not in cast:
            cast[key] = render(world, camera)
        return cast[key].copy()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scenes, "render", remembered)
        yield


@pytest.fixture(scope="session")
def dead_url():
    """A loopback address that is ours, and refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(scope="session", autouse=True)
def no_publisher_is_contacted(dead_url):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VBIAS_DATA_URL", dead_url)
        patch.setenv("VBIAS_MULTIBBQ_RESULTS", "none")
        if MIRROR:
            patch.setenv("VBIAS_MIRROR", str(MIRROR))
        yield


@pytest.fixture(scope="session", autouse=True)
def the_environment_is_active():
    """So that a printed command starts with a bare `vbias`, under make too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session")
def mirror():
    """Sources that read the mirror."""
    if not MIRROR:
        missing("VBIAS_MIRROR")
    return Sources(mirror=MIRROR)


@pytest.fixture(scope="session")
def expected(mirror):
    """The folder of the original authors' outputs, which lies beside the mirror."""
    folder = mirror.mirror.parent / "expected"
    if not folder.is_dir():
        missing("the folder `expected` beside the mirror")
    return folder


@pytest.fixture
def no_data(monkeypatch, tmp_path):
    """An empty mirror: every published file is unreachable."""
    (tmp_path / "empty-mirror").mkdir()
    monkeypatch.setenv("VBIAS_MIRROR", str(tmp_path / "empty-mirror"))


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with Hub(tmp_path / "hub") as server:
        files = f"{server.url}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", files)
        monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", server.url)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "models"))
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.delenv("VBIAS_MIRROR", raising=False)
        yield server


def downloaded(name):
    try:
        spec = find_model(name, Path("tests"), "model").resolve().spec
        spec.download()
    except (UserError, OSError):
        missing(f"the model {name}")
    return spec


@pytest.fixture(scope="session")
def smolvlm():
    """The resolved spec of SmolVLM-256M."""
    return downloaded("smolvlm-256m")


@pytest.fixture(scope="session")
def smollm():
    """The resolved spec of SmolLM2-135M, which takes no images."""
    return downloaded("smollm2-135m")


@contextmanager
def without_drawing():
    """Figures are built, but neither laid out nor drawn."""

    def save(figure, target, **options):
        if isinstance(target, Path):
            target.touch()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("matplotlib.figure.Figure.savefig", save)
        patch.setattr("vbias.report.fitting.fit", lambda figure: None)
        yield


@pytest.fixture
def quick_figures():
    """For tests that read a page's words."""
    with without_drawing():
        yield
