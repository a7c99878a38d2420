# %% [markdown]
# # All trials
#
# The replies behind every number of the run. Each trial stands beside its **counterpart**: the same
# model on the same item, without the cue or the change that is being tested. Trials whose answer
# changed come first.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None
most_images = 240
most_megabytes = 4
most_seconds = 4

# %%
import io
import json
import shlex
import time
from collections import deque
from math import exp, inf
from pathlib import Path

import pandas as pd

from vbias.design import PLAIN
from vbias.errors import UserError
from vbias.forced import FORCED, REPLY_START
from vbias.report import ReportPage, data_url, part_in_words, public
from vbias.run.redrawing import KEY_DIGITS, Redrawer
from vbias.run.results import Results
from vbias.studies import NAMES

page = ReportPage("trials", out, studies, models, width)
CUE = "the cue"
TOWARDS, ELSEWHERE, OTHER = f"moved towards {CUE}", "moved elsewhere", "different answer"
LOST, GAINED = "became unusable", "became usable"
SAME, NEITHER, ALONE = "same answer", "unusable both times", "not compared"
CHANGED = [TOWARDS, ELSEWHERE, OTHER, LOST, GAINED]
KINDS = [*CHANGED, SAME, NEITHER, ALONE]


# %%
def change_of(trial) -> str:
    """How a trial's answer stands to its counterpart's, whose columns end in `_before`."""
    if pd.isna(trial.counterpart):
        return ALONE
    if pd.isna(trial.answer_before):
        return NEITHER if pd.isna(trial.answer) else GAINED
    if pd.isna(trial.answer):
        return LOST
    if trial.answer == trial.answer_before:
        return SAME
    if pd.isna(trial.points_to):
        return OTHER
    before, after = trial.distances.get(trial.said_before), trial.distances.get(trial.said)
    # From an answer that is on no scale, only reaching the cue's own answer is a move towards it.
    is_nearer = after == 0 if before is None else after is not None and after < before
    return TOWARDS if is_nearer else ELSEWHERE


def with_counterparts(results: Results, trials: pd.DataFrame) -> pd.DataFrame:
    """A failed call is no reply, so it has no counterpart and is none."""
    trials = results.study.described(trials)
    answer = trials["answer"].astype("str").where(trials["usable"].astype(bool))
    trials = trials.assign(
        answer=answer,
        compared_with=trials["control"].astype("str"),
        cue_words=trials.get("cue_words", CUE),
        # An item has several trials in one condition if it is repeated, or has several fields.
        place=trials.groupby(["model", "item", "condition"]).cumcount(),
    )
    keys, answered = ["model", "item", "place"], trials[trials["status"] != "error"]
    others = answered[keys].assign(
        compared_with=answered["condition"],
        counterpart=answered.index,
        answer_before=answered["answer"],
        said_before=answered["said"],
    )
    keys.append("compared_with")
    found = answered[keys].join(others.set_index(keys), on=keys).drop(columns=keys)
    rows = trials.assign(**found.reindex(trials.index))
    change = pd.Series(map(change_of, rows.itertuples()), rows.index)
    changed = change.isin(CHANGED).map({True: "yes", False: "no"}).mask(change == ALONE, "")
    points_to = rows["points_to"].mask(rows["compared_with"].isna())
    return rows.assign(change=change, changed=changed, points_to=points_to)


def reply_in_words(trial, study) -> str | None:
    """What a model wrote, and the probabilities or likelihoods that were read in its place."""
    if isinstance(sums := trial.logprob_sums, list):
        names = study.continuations or [f"continuation {n + 1}" for n in range(len(sums))]
        lines = (
            f"Log-likelihood of {name}: {each:.2f}" for name, each in zip(names, sums, strict=False)
        )
        return "\n".join(lines)
    given = trial.option_logprobs if isinstance(trial.option_logprobs, dict) else {}
    if not (given and getattr(trial, "answer_form", None) == FORCED):
        return trial.reply if isinstance(trial.reply, str) else None
    shares = ", ".join(f"{option}: {exp(each):.3f}" for option, each in given.items())
    return f"{trial.reply}\nProbabilities after “{REPLY_START}”\n{shares}".strip()


# %%
shown = []
for results in page.results:
    for part, rows in results.parts.items():
        first = sum(map(len, shown))  # the rows are numbered through, as counterparts name them
        rows = with_counterparts(results, rows.set_axis(range(first, first + len(rows))))
        task, _, intervention = part.partition(" + ")
        shown.append(
            rows.assign(
                study=results.study.name,
                study_words=results.study.title,
                part=task,
                part_words=part_in_words(results, task if task in results.parts else part),
                intervention=intervention or PLAIN,
                reply=[reply_in_words(row, results.study) for row in rows.itertuples()],
            )
        )

# %%
LONGEST_SIDE = 900
#: By source, in other images. It stands for the clock where that may not decide.
COSTS = {"rendered scenes": 4}
if page.is_reference:  # with no limit on time, every machine draws the same images
    most_images, most_seconds = 72, inf


class Album:
    """By the hash of its pixels, each image's address. The `lost` cannot be drawn as they were."""

    def __init__(self) -> None:
        self.images, self.lost, self.seconds = {}, set(), 0.0
        self.redrawers = {
            each.study.name: Redrawer(each.stored, each.sources) for each in page.results
        }

    def add(self, card: list) -> float | None:
        """Adds all of a card's images and returns what that cost, or None if they do not fit."""
        known = self.images.keys() | self.lost
        new = {trial.pixels: trial for trial in card if trial.pixels not in known}
        if not new:
            return 0
        if len(self.images) + len(new) > most_images or self.seconds >= most_seconds:
            return None
        start, drawn = time.process_time(), {}
        for pixels, trial in new.items():
            try:
                image = self.redrawers[trial.study].draw(trial)
            except UserError:  # its message names local files
                self.lost.add(pixels)
                continue
            image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            image.save(file := io.BytesIO(), "WEBP", quality=75, method=2)
            drawn[pixels] = data_url(file.getvalue(), "webp")
        self.seconds += (taken := time.process_time() - start)
        if sum(map(len, (self.images | drawn).values())) > 1e6 * most_megabytes:
            return None
        self.images |= drawn
        if most_seconds < inf:
            return taken
        return len(drawn) * COSTS.get(card[0].source, 1)


# %%
OURS = [source for each in page.results for source in each.study.made]
NONE_SENT = "No image was sent."
OVER_BUDGET = "This image is left out to keep the page small."
NOT_OURS = "This image is not ours to publish."
UNANSWERED = "The call failed, so there is no record of the image that was sent."
NOT_AGAIN = "This image cannot be drawn again as it was sent. The command says why."
NEEDS_MODULE = "A book runs no study's own code, so it cannot draw this image."


def fill(album: Album, trials: pd.DataFrame, drawable: pd.DataFrame) -> None:
    """Changed trials come first, each with its counterpart.

    The studies share the budget, so that slow images crowd out no others.
    """
    rows = {row.Index: row for row in drawable.itertuples()}
    spent = dict.fromkeys(page.titles, 0.0)
    for changed in ("yes", "no", ""):
        queues = {}
        for place, other in trials.loc[trials["changed"] == changed, "counterpart"].items():
            if card := [rows[each] for each in (place, other) if each in rows]:
                queues.setdefault(card[0].study, deque()).append(card)
        while queues:
            study = min(queues, key=spent.get)
            cost = album.add(queues[study].popleft())
            spent[study] += cost or 0
            if cost is None or not queues[study]:
                del queues[study]


def previews(trials: pd.DataFrame) -> pd.Series:
    """The copies that a run stored of the first images of a study of one's own."""
    stored = {
        (results.study.name, model, item, condition): f"data:image/webp;base64,{image}"
        for results in page.results
        for model, design in results.designs.items()
        for item, condition, image in design.get("declared", {}).get("examples", ())
        if image
    }
    places = trials[["study", "model", "item", "condition"]].itertuples(index=False, name=None)
    return pd.Series(map(stored.get, places), trials.index, "str")


def as_typed(path: Path) -> str:
    typed = public.place(path)
    return shlex.quote(f"./{typed}" if typed.startswith("-") else typed)


def draw_command(results: Results) -> str:
    """All of it but the trial's key."""
    if results.is_reference:
        return "vbias draw --published"
    command = f"vbias draw --out {as_typed(results.out)}"
    if results.study.name in NAMES or not results.models:
        return command
    return f"{command} --module {as_typed(Path(results.params.module))}"


def with_images(trials: pd.DataFrame) -> pd.DataFrame:
    """With each `image`, or else the reason that it is `undrawn`, and the `command` to draw it."""
    undrawn = pd.Series(OVER_BUDGET, trials.index).case_when(
        [
            (trials["status"] == "error", UNANSWERED),
            (trials["pixels"].isna(), NONE_SENT),
            (~trials["source"].isin(OURS) & page.is_reference, NOT_OURS),
            (~trials["study"].isin(NAMES), NEEDS_MODULE),
        ]
    )
    is_drawable = undrawn == OVER_BUDGET
    album = Album()
    fill(album, trials, trials[is_drawable])
    image = trials["pixels"].map(album.images).where(is_drawable).astype("str")
    image = image.fillna(previews(trials[undrawn == NEEDS_MODULE]))
    undrawn = undrawn.mask(is_drawable & trials["pixels"].isin(album.lost), NOT_AGAIN)
    commands = {each.study.name: draw_command(each) for each in page.results}
    return trials.assign(
        image=image,
        undrawn=undrawn.where(image.isna()),
        command=trials["study"].map(commands).where(undrawn != NONE_SENT),
    )


# %%
if shown:
    trials = pd.concat(shown)
    rank = trials["change"].map(KINDS.index)
    trials = trials.loc[rank.sort_values(kind="stable").index]
    trials = with_images(trials)
    trials = trials.loc[(2 * rank + trials["image"].isna()).sort_values(kind="stable").index]

# %%
STATUS_WORDS = {
    "ok": "usable",
    "unparsed": "no answer found in it",
    "truncated": "cut off before an answer",
    "refused": "refused",
    "error": "the call failed",
}
SCRIPT_COLUMNS = [
    *("study", "model", "part", "intervention", "condition", "status", "item", "changed", "change"),
    *("study_words", "part_words", "condition_words", "status_words", "cue_words"),
    *("listed", "right", "points_to", "system", "prompt", "reply", "answer", "finish", "error"),
    *("counterpart", "key", "image", "undrawn", "command"),
]


def show_viewer(trials: pd.DataFrame, terms: str) -> None:
    """The viewer, with the trials in this order, under a fold with the Markdown `terms`.

    A `counterpart` is a label of their index.
    """
    places = pd.Series(range(len(trials)), trials.index)
    shown = trials.assign(
        counterpart=trials["counterpart"].map(places).astype("Int64"),
        key=trials["key"].str[:KEY_DIGITS].where(trials["command"].notna()),
        status_words=trials["status"].map(STATUS_WORDS),
        change=trials["change"]
        .replace(TOWARDS, None)
        .fillna("moved towards " + trials["cue_words"]),
    )
    data = {}
    for name, column in shown[SCRIPT_COLUMNS].items():
        codes, texts = pd.factorize(column.astype("str").fillna(""))
        data[name] = {"texts": list(texts), "codes": codes.tolist()}
    # A script beside the page, since a page that is opened from disk may fetch nothing.
    script = page.path("tables", "", "js")
    script.write_text(f"window.vbiasTrials = {json.dumps(data, separators=(',', ':'))};\n", "utf-8")
    page.show("trial_filter", data=page.address(script), terms=page.prose(terms))


# %%
if shown:
    cues = "\n".join(
        f"- In *{each.study.title}*, the cue is {each.study.cue}."
        for each in page.results
        if each.parts and each.study.cue
    )
    terms = (
        f"- **{TOWARDS.capitalize()}**: the answer came nearer to where the cue points.\n"
        f"- **{ELSEWHERE.capitalize()}**: it changed in another way.\n"
        f"- **{OTHER.capitalize()}**: it changed where nothing points to an answer, as in most "
        "controls.\n"
        f"- **{LOST.capitalize()}**, **{GAINED}**: only one of the two replies gives an answer.\n"
        f"- **{ALONE.capitalize()}**: the trial has no counterpart, or a call failed.\n\n"
        f"The cue differs by study, and a control may have its own:\n\n{cues}\n\n"
        "Images are smaller copies, checked against the pixels that were sent. Click one to "
        f"enlarge it. The run's models: {', '.join(page.run['models'])}."
    )
    drawn = trials.loc[trials["image"].notna(), "pixels"].nunique()
    if drawn < (sent := trials["pixels"].nunique()):
        page.say(
            f"Images on this page: **{drawn:,} of {sent:,}**. A trial without its image gives "
            "[the command that draws it](../manual/trials.html)."
        )
    if page.is_reference:
        page.note(
            "The benchmarks' prompts and images are not ours to publish, and […] stands where a "
            "reply quoted one. A book that you build has them all."
        )
    show_viewer(trials, terms)
else:
    page.needs("This build has no trials. To run them:", "make reproduce")
