"""Pages, and the book that is built from them.

Notebooks import from here. Each name loads at its first use, since most bring in matplotlib.
"""

from importlib import import_module
from typing import Any

_NAMES = {
    "canvas": ("Canvas", "embedded"),
    "helps_page": ("HelpsPage",),
    "ledger": (
        *("evidence_address", "findings_html", "published_verdicts"),
        "VERDICTS",
    ),
    "markup": ("data_url",),
    "page": ("Page", "setting_text"),
    "report_page": ("ReportPage", "part_in_words", "rung_in_words"),
    "rung_page": ("RungPage", "in_short", "screening_table", "show_screening"),
    "numbers": ("Numbers",),
    "tables": ("grouped_by_model", "interval", "number"),
}


def __getattr__(name: str) -> Any:
    """Modules such as `style` are found by Python itself."""
    for module, names in _NAMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
