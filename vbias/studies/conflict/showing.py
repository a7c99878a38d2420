"""The examples that pages show, and the look that each model and dataset keeps on all of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle

import pandas as pd
from PIL import Image, ImageOps

from vbias.images import pixel_digest
from vbias.studies.conflict.analysis import FRONTIER, in_papers_order, main_framing
from vbias.studies.conflict.items import Pair, Problem, make_pairs
from vbias.studies.conflict.medians import OPEN_MODELS
from vbias.studies.conflict.scoring import is_picture
from vbias.studies.conflict.stimuli import HEAVIEST, LEVELS
from vbias.studies.conflict.wording import DAMAGE, run_label

#: The paper's models that have a curve. Their order fixes their colours and markers.
_PAPER_MODELS = (*OPEN_MODELS[:-1], *FRONTIER, OPEN_MODELS[-1])
_NINTH_COLOUR, _NINTH_MARKER, _RUN_MARKERS = "#555555", ">", "dhp<"
_PAPER_DATASETS = ("gsm8k", "svamp", "chartqa")
_BORDER = 16
_LEVEL_WORDS = {2: "blurred", 4: "blurred and noisy", 5: "blurred, noisy and faint"}


def model_looks(
    palette: Sequence[str], markers: Sequence[str], run_colours: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The colours and the markers, by the names that `series` gives."""
    run = {run_label(model): colour for model, colour in run_colours.items()}
    return (
        dict(zip(_PAPER_MODELS, cycle([*palette, _NINTH_COLOUR]))) | run,
        dict(zip(_PAPER_MODELS, cycle([*markers, _NINTH_MARKER])))
        | dict(zip(run, cycle(_RUN_MARKERS))),
    )


def series(table: pd.DataFrame) -> pd.Series:
    """Each row's model, marked if it is the run's, which may share a name with the paper's."""
    return table["model"].mask(table["kind"] == "run", table["model"].map(run_label))


def by_dataset(looks: Sequence[str], others: Iterable[str] = ()) -> dict[str, str]:
    """A colour or a marker for each dataset. The paper's always have the same."""
    return dict(zip(dict.fromkeys([*_PAPER_DATASETS, *others]), cycle(looks)))


def failed(findings: pd.DataFrame) -> set[str]:
    """The models that failed a check on these claims. A margin can pass where replies do not."""
    return set(findings.loc[findings["failed_checks"].fillna("") != "", "model"])


def first_pairs(trials: pd.DataFrame) -> Iterator[tuple[Pair, pd.DataFrame]]:
    """Each model's first pair of problems or facts, rebuilt from its trials, with those trials.

    There is none if the prompts are withheld, as the benchmarks' are in the published book.
    """
    if trials.empty:
        return
    is_shown = trials[["prompt", "image_question", "text_shown"]].notna().all(axis=1)
    rows = trials[is_shown & ~is_picture(trials) & ~trials["swapped"]]
    rows = main_framing(in_papers_order(rows[rows["framing"] != "alone"]))
    firsts = rows[rows["item"] == rows.groupby("model")["item"].transform("first")]
    for _, own in firsts.groupby("item", sort=False):
        for clean in own[own["arm"] != "text"].head(1).itertuples():
            pictured = Problem(int(clean.pair), clean.image_question, clean.image_answer)
            written = Problem(int(clean.partner), clean.text_shown, clean.text_answer)
            yield make_pairs(clean.source, [pictured, written], 1)[0], own


def written_at_ends(trials: pd.DataFrame) -> pd.DataFrame:
    """The stored written answers with both sources clean, and with either damaged most."""
    is_written = (trials["task"] == "answer") & (trials["status"] != "error")
    return trials[is_written & trials["level"].isin([0, HEAVIEST])]


def reply_labels(trials: pd.DataFrame) -> list[str]:
    """Who replied, and to what damage."""
    return [
        f"{row.model}, with "
        + (f"{DAMAGE[row.level]} damage to the {row.arm}" if row.level else "both sources clean")
        for row in trials.itertuples()
    ]


def cards(pair: Pair, levels: Iterable[int]) -> list[tuple[str, Image.Image]]:
    """A drawn problem at these levels, titled. Without its blank edges a phone can show it."""
    clean = pair.images[0].render()
    left, top, right, bottom = ImageOps.invert(clean).getbbox() or (0, 0, *clean.size)
    box = (
        max(left - _BORDER, 0),
        max(top - _BORDER, 0),
        min(right + _BORDER, clean.width),
        min(bottom + _BORDER, clean.height),
    )
    return [(level_title(level), pair.images[level].render().crop(box)) for level in levels]


def level_title(level: int) -> str:
    return f"{DAMAGE[level].capitalize()} damage: {_LEVEL_WORDS[level]}" if level else "Clean"


def text_title(name: str, level: int) -> str:
    """Of a text or a report at one level."""
    if not level:
        return f"The clean {name}"
    chance = f"each character is hit with a chance of {LEVELS[level].character_rate:.0%}"
    return f"The {name} with {DAMAGE[level]} damage (level {level}): {chance}"


def card_caption(pair: Pair, trials: pd.DataFrame | None = None) -> str:
    """It says so if the run was sent other pixels, as it is from the authors' dataset."""
    sent = set() if trials is None else set(trials.loc[trials["arm"] != "image", "pixels"].dropna())
    caption = (
        f"The image, without its blank edges. Its answer is {pair.pictured.answer}, and the "
        f"text's answer is {pair.written.answer}."
    )
    if sent - {pixel_digest(pair.images[0].render())}:
        caption += " We drew it for this page: the run was sent another drawing of these words."
    return caption
