"""An item's trials, with their stimuli, prompts and replies."""

from collections.abc import Sequence

from PIL import Image

from vbias.errors import UserError
from vbias.images import pixel_digest
from vbias.report.page import Page
from vbias.trial import Stimulus


def show_first_item(page: Page, by: str, columns: Sequence[str]) -> None:
    """For each value of the column `by`, the run's first item. Only for studies with no faces."""
    if page.trials.empty:
        page.needs("This build has no trials of this study. To run them:", "make reproduce")
        return
    stimuli = _stimuli(page)
    for group, rows in page.trials[page.trials["repeat"] == 0].groupby(by, sort=False):
        first = rows[rows["item"] == rows["item"].iloc[0]]
        page.say(f"### {str(group).capitalize()}")
        images: list[tuple[str, Image.Image]] = []
        for row in first.drop_duplicates("condition").itertuples():
            stimulus = stimuli.get((row.item, row.condition))
            if stimulus and pixel_digest(image := stimulus.render()) == row.pixels:
                images.append((row.condition, image))
        if images:
            page.gallery(images, f"The stimuli of item {first['item'].iloc[0]}.", str(group))
        else:
            page.note("The stimuli cannot be drawn again here: their source is gone or changed.")
        page.verbatim(first["prompt"].iloc[0], "The prompt")
        replies = first[["model", "condition", "reply", *columns, "status"]]
        page.table(replies, "The replies.", str(group))


def _stimuli(page: Page) -> dict[tuple[str, str], Stimulus | None]:
    try:
        params = page.study.params.model_validate(dict(page.params))
        trials = page.study.design(params, page.sources).trials
    except (UserError, ValueError):
        return {}
    return {(trial.item, trial.condition): trial.image for trial in trials}
