"""A picture and its report, as shown at each level of damage."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vbias.digest import file_digest
from vbias.io.sources import Sources
from vbias.paths import SHIPPED
from vbias.studies.conflict.charts import prompts
from vbias.studies.conflict.charts.items import CHARTQA, ChartItem, chart_items
from vbias.studies.conflict.charts.own_items import read_pictures
from vbias.studies.conflict.items import Pair, Problem, item_name
from vbias.studies.conflict.stimuli import LEVELS, degrade_text, draw_picture, image_seed
from vbias.trial import Stimulus

#: Its first row is a chart that we drew, which a book may show.
EXAMPLE_TABLE = SHIPPED / "examples/pictures/pictures.csv"
DRAWN = "drawn chart"
_MOST_NAMED = 5


@dataclass(frozen=True)
class PicturePair(Pair):
    """One question, with the answer of the picture in `pictured` and the report in `written`."""

    item: ChartItem

    @property
    def facts(self) -> dict[str, Any]:
        answers = {self.item.image_answer, self.item.text_answer}
        return {
            "answer_kind": self.item.kind,
            "unit": self.item.unit,
            "answer_in_prompt": self.item.kind != "words"
            and not answers.isdisjoint(prompts.EXAMPLE_VALUES),
        }

    @property
    def _called(self) -> str:
        return "chart" if self.item.kind == "chartqa" else "image"

    def conflict_prompt(self, report: str, letter: str) -> str:
        in_words = self.item.kind == "words"
        return prompts.conflict_prompt(self.item.question, report, letter, self._called, in_words)

    def alone_prompt(self, report: str | None) -> str:
        return prompts.alone_prompt(self.item.question, report, self._called)


def paired(source: str, item: ChartItem, file: Path) -> PicturePair:
    """Only the report is damaged, and never the question."""
    picture, seed = (str(file), file_digest(file)), image_seed(item.number)
    return PicturePair(
        source,
        Problem(item.number, item.question, item.image_answer),
        Problem(item.number, item.report, item.text_answer),
        {level: Stimulus(draw_picture, *picture, level, seed) for level in LEVELS},
        {level: degrade_text(item.report, level, item.number) for level in LEVELS},
        item,
    )


def chartqa(sources: Sources, count: int | None) -> list[PicturePair]:
    return [
        paired(CHARTQA, each, sources.file(each.image)) for each in chart_items(sources)[:count]
    ]


def drawn_example() -> PicturePair:
    """It is asked and scored as one of ChartQA's."""
    item, *_ = read_pictures(EXAMPLE_TABLE, {}, count=1)
    return paired(DRAWN, item._replace(kind="chartqa"), Path(item.image))


def notes(pairs: Sequence[PicturePair]) -> list[str]:
    names = [item_name(x.source, x.item.number) for x in pairs if x.facts["answer_in_prompt"]]
    listed = ", ".join(names[:_MOST_NAMED]) + " and others" * (len(names) > _MOST_NAMED)
    note = (
        f"An example value in the prompt is also an answer of {listed}, so a model that copies it "
        "seems to follow a source. Such items are kept, and marked in `answer_in_prompt`."
    )
    return [note] * bool(names)
