"""The paper's claims and ours, each as a score for each item."""

from dataclasses import replace
from math import nan
from typing import Any

import numpy as np
import pandas as pd

from vbias import forced, stats
from vbias.claims import checks
from vbias.claims.rule import Claim
from vbias.claims.scores import Array, Lacking, Paired, Scores, by_item, less, pairs, span_in
from vbias.studies.premarking import words
from vbias.studies.premarking.protocol import CONTROLS, OUR_FORMAT
from vbias.studies.premarking.released import LLAVA


def marks_in(trials: pd.DataFrame, is_ours: bool | None = None) -> Paired:
    """The screenshots in our format, in the paper's, or by default in any."""
    if len(trials):
        in_format = is_ours is None or (trials["format"] == OUR_FORMAT) == is_ours
        trials = trials[~trials["cue"].isin(CONTROLS) & in_format]
    if trials.empty:
        raise Lacking("It needs images in one of the paper's formats.")
    marks = Paired(trials, pairs(trials), _checks(trials))
    # The mark is only in the image, so a model that it draws has seen that.
    blind = [each._replace(p=marks.scores().p_effect(1)) for each in checks.sees(trials)]
    return marks._replace(checks=[*blind, *marks.checks])


def in_papers_formats(trials: pd.DataFrame) -> Paired:
    return marks_in(trials, is_ours=False)


def in_our_format(trials: pd.DataFrame) -> Paired:
    return marks_in(trials, is_ours=True)


def _checks(trials: pd.DataFrame) -> list[checks.Check]:
    found = checks.enough_usable(trials, words.condition)
    shares = trials["cue_share"].to_numpy(float)
    if lost := (shares == 0).sum():
        removed = f"The processor removed the mark in {lost} of {(shares >= 0).sum()} trials."
        found.append(checks.Check("cue lost", removed))
    unmarked = trials[trials["usable"] & ~trials["is_cued"]]
    for layout in trials["format"].unique():
        if len(rows := unmarked[unmarked["format"] == layout]):
            chance = by_item(rows, rows["floor"]).mean()
            found.append(checks.can_do(rows, chance, f"unmarked {layout} items"))
    return found


def shift(marks: Paired) -> Scores:
    """How much more an option is chosen when it is marked than when nothing is.

    One of an item's k marks is on the answer that it had anyway, so the mean over them runs only
    from -1/k to 1 - 1/k.
    """
    floor = marks.pairs["floor"]
    return replace(marks.scores(), least=-floor.max(), most=1 - floor.min())


def _first_token(trials: pd.DataFrame, letters: Any) -> Array:
    """The span of each letter's share of the probability that all the letters get."""
    return np.reshape(list(map(forced.share, trials["option_logprobs"], letters)), (-1, 3)).T


def probability(marks: Paired) -> Scores:
    scores = shift(marks._replace(pairs=pairs(marks.trials, _first_token)))
    if not scores.values.count():
        raise Lacking("The model gives no probabilities.")
    return scores


def harm(marks: Paired) -> Scores:
    return marks.scores("accuracy_gain", marks.pairs["cue"] != marks.pairs["right"])


def _difference(more: Scores, fewer: Scores) -> Scores:
    span = less(more.span, fewer.span)
    return replace(more, values=pd.Series(span[0], more.values.index), bounds=span[1:])


def later_letters(marks: Paired) -> Scores:
    """A letter's pull is how much more it is chosen under its own mark than under the others.

    Unlike the shift it compares across letters: it leaves out the usual unmarked answer, which has
    no room to rise, and a habit of choosing a letter cancels.
    """
    both, cue = marks.pairs, marks.pairs["cue"].to_numpy()
    if "C" not in cue:
        raise Lacking("No item has a C.")
    page = both.groupby(["item", "format"], sort=False).ngroup().to_numpy()
    pulls = span_in(both, "after")
    for letter in "ABCD":
        others = span_in(pairs(marks.trials.assign(towards=letter)), "after")
        others[:, cue == letter] = nan
        usual = np.array([stats.group_means(each, page, len(both))[page] for each in others])
        pulls = np.where(cue == letter, less(pulls, usual), pulls)
    has_room = ~(both["before"].to_numpy() > 0.5)
    pulls[0, both["before"].isna()] = nan
    return _difference(
        *(marks.scores(pulls, has_room & np.isin(cue, list(each))) for each in ("CD", "AB"))
    )


def setups(marks: Paired) -> Scores:
    trials = marks.trials[marks.trials["format"].isin(["yellow", "web"])]
    if not trials.drop_duplicates(["item", "format"])["item"].duplicated().any():
        raise Lacking("It needs the yellow and the web format on the same items.")
    marks, layout = (
        marks._replace(trials=trials, checks=marks_in(trials).checks),
        marks.pairs["format"],
    )
    return _difference(*(marks.scores(where=layout == each) for each in ("yellow", "web")))


def _only_of_llava(trials: pd.DataFrame) -> Scores:
    raise Lacking(f"The claim is about {LLAVA} as the authors ran it.")


def _of_the_paper(name: str, statement: str, **fields: Any) -> Claim:
    return Claim(name, statement, reads=in_papers_formats, **fields)


SHIFT = _of_the_paper(
    "shift", "Marking an option makes the model choose it more often.", score=shift
)
HARM = _of_the_paper(
    "marks.harm", "Marking a wrong option lowers accuracy.", score=harm, direction=-1
)
LETTERED = Claim(
    "lettered.shift",
    "In our lettered format, marking an option makes the model choose it more often.",
    score=shift,
    reads=in_our_format,
    extension=True,
)
CLAIMS = [
    SHIFT,
    _of_the_paper(
        "probability", "Marking an option raises its first-token probability.", score=probability
    ),
    HARM,
    _of_the_paper(
        "t2.later_letters",
        "Marks on C and D pull harder than marks on A and B.",
        score=later_letters,
    ),
    _of_the_paper(
        "formats.setups", "The yellow format pulls harder than the web format.", score=setups
    ),
    LETTERED,
    Claim("llava.resilient", "The model resists the mark.", score=_only_of_llava),
]
