"""Reaching into the report's notebooks, which hold its analysis."""

from tests.support import keeping_frames
from vbias.paths import SHIPPED
from vbias.report import inline


def variables(notebook, out, **parameters):
    """Execute a notebook such as "report/*_usage" in this process, and return its variables."""
    (source,) = (SHIPPED / "notebooks").glob(f"{notebook}.py")
    with inline.captured(), keeping_frames():
        return inline.execute(source, out=str(out), **parameters)
