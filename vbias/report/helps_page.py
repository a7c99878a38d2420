"""What a notebook of the chapter on interventions works with."""

from collections.abc import Sequence
from pathlib import Path

from vbias.report.report_page import ReportPage


class HelpsPage(ReportPage):
    def __init__(
        self,
        name: str,
        out: str | Path,
        studies: Sequence[str] | str | None,
        models: Sequence[str] | None,
        width: float,
    ) -> None:
        super().__init__(name, out, studies, models, width)
        self.chapter = "helps"
        every = list(self.titles.values())
        self.titles = {
            study: f"{title} ({study})" if every.count(title) > 1 else title
            for study, title in self.titles.items()
        }
        #: For each one that was tried: the study's title, the model, its name and its words.
        self.interventions = [
            (self.titles[results.study.name], model, name, words)
            for results in self.results
            for model, design in results.designs.items()
            for name, words in design.get("interventions", {}).items()
        ]
        self.labels.update(name for _, _, name, _ in self.interventions)
