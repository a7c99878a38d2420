import pytest

from vbias.paths import SHIPPED

ARROW = (SHIPPED / "examples/arrow.py").read_text("utf-8")


@pytest.fixture
def arrow(tmp_path, monkeypatch):
    """Writes the example, with some texts replaced, and its params into the working folder."""
    monkeypatch.chdir(tmp_path)

    def write(*edits, section="arrow: {module: arrow.py, items: 12}", models="baseline-ideal"):
        source = ARROW
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            assert old in source
            source = source.replace(old, new)
        (tmp_path / "arrow.py").write_text(source, "utf-8")
        (tmp_path / "p.yaml").write_text(f"models: [{models}]\nstudies:\n  {section}\n")
        return source

    return write
