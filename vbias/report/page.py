"""What a study's notebook works with: its results, and a place to show them."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

import pandas as pd

from vbias import recomputed
from vbias.report.canvas import Canvas
from vbias.report.ledger import findings_html
from vbias.results import Results
from vbias.sources import Sources


class Page(Results, Canvas):
    """`name` is the notebook's file name without its number, and names the files that it saves."""

    def __init__(
        self, study: str, name: str, out: str | Path, models: Sequence[str] | None, width: float
    ) -> None:
        Canvas.__init__(self, out, study, name, width)
        Results.__init__(self, self.out, study, models)
        self._used: set[str] = set()
        for note in self.notes:
            self.note(note)

    @property
    def sources(self) -> Sources:
        """The published data that is already on this machine."""
        return Sources(allow_starter=True, offline=True)

    def recomputed(self, name: str) -> pd.DataFrame:
        table = super().recomputed(name)
        if len(table):
            self._used.add("recomputed")
        return table

    def claims(self, *patterns: str) -> None:
        """Show the verdicts on the claims that match."""
        rows = self.findings(*patterns)
        if (rows["kind"].eq("recomputed") & rows["verdict"].ne("not checkable")).any():
            self._used.add("recomputed")
        self.html(findings_html(rows))

    def provenance(self) -> None:
        """End the page with where its numbers came from."""
        lines = []
        if "recomputed" in self._used:
            reason = recomputed.stored_because(self.out, self.study.name)
            how = (
                f"<b>stored</b> with the project, not computed for this build ({escape(reason)})"
                if reason
                else "computed for this build from their files"
            )
            lines.append(f"<i>Recomputed:</i> our code on the authors' released outputs, {how}.")
        for model, design in self.designs.items():
            settings = ", ".join(
                f"{key} {str(value)[:12] if 'revision' in key else value}"
                for key, value in design["description"].items()
                if value not in (None, {}, [])
            )
            skipped = "".join(
                f" It skipped {count} trials: {why}." for why, count in design["skipped"].items()
            )
            lines.append(f"<i>Run:</i> {escape(f'{model} ({settings}).{skipped}')}")
        lines.append(f"<i>Study:</i> {escape(self.study.citation)}")
        self.html(f'<p class="vbias-provenance">{"<br>".join(lines)}</p>')
