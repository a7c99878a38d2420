"""What `vbias compare` found, for the terminal, as JSON and as Markdown."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from vbias import __version__
from vbias.report.markup import text
from vbias.run import gate

_COMMAND = "vbias compare"
SUFFIXES = (".json", ".md")


@dataclass(frozen=True)
class GateReport:
    baseline: str
    tolerance: float
    rows: pd.DataFrame
    #: Sentences on what should have been compared, and could not be.
    gaps: Sequence[str]
    #: The studies whose number of items the gate chose.
    sized: Collection[str] = ()

    def count(self, verdict: gate.Verdict) -> int:
        return int((self.rows["verdict"] == verdict).sum()) if len(self.rows) else 0

    @property
    def status(self) -> int:
        """A model that is shown to be worse is so whatever is missing."""
        if self.gaps and not self.count("worse"):
            return 1
        return 3 if self.count("worse") or self.count("cannot tell") else 0

    @property
    def could_grow(self) -> list[str]:
        """The studies that lack items because the params fix how many they get."""
        short = self.rows["study"][self.rows["is_open"]]
        return [study for study in short.unique() if study not in self.sized]

    def written(self, template: str) -> str:
        """As `gate.txt` or `gate.md` words it."""
        tasks = (
            self.rows.groupby(["model", "study", "rung", "task"], sort=False)
            if len(self.rows)
            else ()
        )
        listed = [list(rows.itertuples()) for _, rows in tasks]
        return text(template, report=self, tasks=listed)

    def as_json(self) -> str:
        report = {
            "command": _COMMAND,
            "version": __version__,
            **{name: getattr(self, name) for name in ("baseline", "tolerance", "status")},
            "gaps": list(self.gaps),
            "rows": json.loads(self.rows.to_json(orient="records")),
        }
        return json.dumps(report, ensure_ascii=False, indent=1) + "\n"


def is_report(path: Path) -> bool:
    held = path.read_text("utf-8")
    return held.startswith(f"## `{_COMMAND}`\n") or json.loads(held)["command"] == _COMMAND
