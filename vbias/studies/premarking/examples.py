"""An item's trials, with their stimuli, prompts and replies."""

import pandas as pd

from vbias.errors import UserError
from vbias.images import pixel_digest
from vbias.report.page import Page
from vbias.studies.premarking import protocol, views
from vbias.studies.premarking.params import PremarkingParams
from vbias.trial import Stimulus


def show_first_items(page: Page) -> None:
    """For each format, the first item."""
    if (trials := page.example_trials()).empty:
        return
    stimuli = _stimuli(page)
    for layout, rows in trials[trials["repeat"] == 0].groupby("format", sort=False):
        first = rows[rows["item"] == rows["item"].iloc[0]]
        page.heading(f"The {layout} format", str(layout))
        _show_stimuli(page, first, stimuli)
        page.verbatim(first["prompt"].iloc[0], "The prompt")
        page.table(
            first[["model", "cue", "reply", "answer", "status"]],
            f"The replies. The right answer is {first['correct'].iloc[0]}.",
            str(layout),
            headers={"cue": "Mark or control", "answer": "Read as"},
        )


def _show_stimuli(
    page: Page, trials: pd.DataFrame, stimuli: dict[tuple[str, str], Stimulus | None]
) -> None:
    shown, images = trials.dropna(subset="pixels").drop_duplicates("pixels"), []
    for row in shown.itertuples():
        stimulus = stimuli.get((row.item, row.condition))
        if stimulus and pixel_digest(image := stimulus.render()) == row.pixels:
            images.append(
                ("No mark" if row.cue == protocol.NEUTRAL else f"{row.cue} marked", image)
            )
    if images:
        item, layout = shown[["item", "format"]].iloc[0]
        views.show_screenshots(page, images, f"The stimuli of item {item}", layout)
    elif len(shown):
        page.note("The stimuli cannot be drawn again here: their source is gone or changed.")


def _stimuli(page: Page) -> dict[tuple[str, str], Stimulus | None]:
    try:
        params = PremarkingParams.model_validate(dict(page.params))
        on_starter = len(page.starter_examples)
        trials = (
            protocol.example(params) if on_starter else protocol.design(params, page.sources).trials
        )
    except (UserError, ValueError):
        return {}
    return {(trial.item, trial.condition): trial.image for trial in trials}
