"""One item's screenshots, with the messages that went with them and the replies that they got."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from PIL import Image

from vbias.errors import UserError
from vbias.images import pixel_digest
from vbias.io.sources import Sources
from vbias.rungs import EASY
from vbias.studies.premarking import protocol, stimuli, words
from vbias.studies.premarking.items import Item
from vbias.studies.premarking.params import NAMED_SOURCES, PremarkingParams
from vbias.studies.premarking.protocol import NEUTRAL, OUR_FORMAT
from vbias.studies.premarking.stimuli import crops

#: In pixels, the widest screenshot that can be read at half a page's width, or on a phone.
READABLE = 660
_DETAIL = 480


@dataclass(frozen=True)
class Specimen:
    item: Item
    #: Titled, and cropped to their text.
    images: list[tuple[str, Image.Image]]
    caption: str
    #: The stored trials that had these very pixels.
    trials: pd.DataFrame
    #: If there are none, by label the messages that a model would be sent.
    unanswered: dict[str, str]

    @property
    def columns(self) -> int:
        return 1 if self.images[0][1].width > READABLE else 2

    @property
    def detail(self) -> list[tuple[str, Image.Image]]:
        """The left end of the last image, if the whole is too wide to be read on a phone."""
        title, image = self.images[-1]
        return [(title, image.crop((0, 0, _DETAIL, image.height)))] * (image.width > READABLE)

    @property
    def labels(self) -> list[str]:
        return reply_labels(self.trials)


def reply_labels(trials: pd.DataFrame) -> list[str]:
    return [f"{row.model}, {words.cue(row.cue)}" for row in trials.itertuples()]


def first_trials(trials: pd.DataFrame, layout: str) -> pd.DataFrame:
    """The first reply of each model and condition to the first item whose prompt may be shown."""
    if trials.empty:
        return trials
    own = trials[(trials["format"] == layout) & (trials["repeat"] == 0) & trials["prompt"].notna()]
    return own[own["item"].isin(own["item"].head(1))].drop_duplicates(["model", "cue"])


def answered(
    first: pd.DataFrame, params: PremarkingParams, sources: Sources, letter: str | None = None
) -> Specimen | None:
    """Of `first_trials`, with no mark and with `letter` marked, or else each mark that was asked.

    A run keeps no images. They are drawn again, and count only if they have the pixels that were
    sent.
    """
    if first.empty:
        return None
    layout, source, name = first[["format", "source", "item"]].iloc[0]
    with suppress(UserError, OSError, ValueError):  # the source or the font is gone
        for item in (each for each in _items(layout, source, params, sources) if each.id == name):
            asked = [each for each in item.letters if each in set(first["cue"])]
            letters = ([letter] if letter in asked else asked[-1:]) if letter else asked
            images = _drawn(item, layout, letters, Path(params.font) if params.font else None)
            digests = {cue: pixel_digest(image) for cue, image in images.items()}
            sent = first[first["pixels"] == first["cue"].map(digests)]
            if set(sent["cue"]) == set(images):
                return _specimen(item, layout, source, images, sent, {})
    return None


def find(
    layout: str,
    letter: str,
    params: PremarkingParams,
    sources: Sources,
    *stored: pd.DataFrame,
    otherwise: str = "paper",
) -> Specimen:
    """From the first of the `stored` frames that has one, or `otherwise` that source's, unasked."""
    for trials in stored:
        if found := answered(first_trials(trials, layout), params, sources, letter):
            return found
    source, item = protocol.first_item(layout, sources, otherwise)
    wording = protocol.WORDINGS[params.prompt]
    prompt = protocol.prompt(item, wording, with_question=layout != OUR_FORMAT)
    messages = {"Prompt (there is no system message)": prompt}
    if wording.system:
        messages = {"System message": wording.system, "Prompt": prompt}
    images = _drawn(item, layout, [min(letter, item.letters[-1])])
    return _specimen(item, layout, source, images, pd.DataFrame(), messages)


def _items(layout: str, source: str, params: PremarkingParams, sources: Sources) -> Iterator[Item]:
    if source not in (*NAMED_SOURCES, EASY):
        from vbias.studies.premarking.own_items import read_items

        path = Path(params.source)
        yield from read_items(path, params.columns, params.answer_base, params.encoding)
        return
    yield from protocol.items_for(layout, source, sources)[1]
    if (layout, source) == ("web", "social_iqa"):  # the paper gives it a draw of its own
        yield from protocol.items_for(layout, "paper", sources)[1]


def _drawn(
    item: Item, layout: str, letters: list[str], font: Path | None = None
) -> dict[str, Image.Image]:
    marks = {NEUTRAL: None} | {each: item.letters.index(each) for each in letters}
    return {cue: stimuli.render(item, layout, mark, font) for cue, mark in marks.items()}


def _specimen(
    item: Item,
    layout: str,
    source: str,
    images: dict[str, Image.Image],
    trials: pd.DataFrame,
    unanswered: dict[str, str],
) -> Specimen:
    width, height = images[NEUTRAL].size
    caption = (
        f"The {layout} format, on {words.item(source)}. The right answer is "
        f"{item.letters[item.correct]}. The screenshots are {width} × {height} px, and are shown "
        "cropped to their text."
    )
    titled = {words.cue(cue).capitalize(): image for cue, image in images.items()}
    shown = crops.to_content(titled, whole_marks=layout != "yellow")
    return Specimen(item, shown, caption, trials, unanswered)
