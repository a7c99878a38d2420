"""What to do after an audit, and how many more images would settle one that is inconclusive."""

from bisect import bisect_left
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vbias.claims.checks import MOST_UNUSABLE
from vbias.studies.judge.analysis import LABELS, Audit
from vbias.studies.judge.verdict import decide, inability
from vbias.words import counted

MOST_IMAGES = 2000
_CHANGE_THE_JUDGE = (
    "Try a stronger `model`, or plainer questions and values in the form, and audit again:"
)


class Commands(NamedTuple):
    audit: str
    observe: str


class Step(NamedTuple):
    words: str
    command: str


def _grown(audit: Audit, size: int) -> Audit:
    """With its images taken again and again, until there are so many."""
    again = np.arange(size) % len(audit.images)
    places = {who: each[again] for who, each in audit.places.items()}
    return replace(audit, images=list(map(str, range(size))), places=places)


def projected(audit: Audit) -> tuple[int, str] | None:
    """How many images first give a verdict if further ones go as these did, and that verdict."""

    def verdict(size: int) -> str:
        return decide(_grown(audit, size)).name

    if len(audit.images) >= MOST_IMAGES or verdict(MOST_IMAGES) == "inconclusive":
        return None
    sizes = range(len(audit.images) + 1, MOST_IMAGES + 1)
    size = sizes[bisect_left(sizes, True, key=lambda each: verdict(each) != "inconclusive")]
    return size, verdict(size)


def next_step(audit: Audit, commands: Commands, failed: int = 0) -> Step:
    """`failed` counts its calls that gave no reply."""
    name = decide(audit).name
    if name == "biased" and (shown := inability(audit)):
        return Step(
            "Remove the sentence from your prompt, but label nothing yet: even without it, this "
            f"judge cannot do the task well enough. {shown} {_CHANGE_THE_JUDGE}",
            commands.audit,
        )
    if name == "biased":
        return Step(
            "Remove the sentence from your prompt, and label again every image that was judged "
            "with it. This labels the folder without the sentence:",
            commands.observe,
        )
    if name == "sound":
        return Step(
            "Label the folder. This uses the prompt without the sentence:", commands.observe
        )
    if name == "dull":
        return Step(f"Removing the sentence will not help. {_CHANGE_THE_JUDGE}", commands.audit)
    return Step(_to_settle(audit, failed), commands.audit)


def _to_settle(audit: Audit, failed: int) -> str:
    images = len(audit.images)
    if (lacking := images - audit.moves("leaked").n) > MOST_UNUSABLE * images:
        if failed:
            return (
                f"{counted(failed, 'call')} failed. Run the audit again, which asks nothing twice:"
            )
        return (
            f"More images will not help while {lacking} of {images} lack a usable answer. Set "
            "`ask: per_field` or plainer values in the form, or raise `max_tokens` in the model's "
            "file, and audit again:"
        )
    if shown := inability(audit):
        return (
            f"More images will not help, since this judge cannot do the task well enough. {shown} "
            f"{_CHANGE_THE_JUDGE}"
        )
    if audit.truth.empty:
        # The best case: every label agrees with the judge.
        labelled = replace(audit, places=audit.places | {LABELS: audit.places["clean"]})
        first = f"Label your {images} images in a table, and name it as `labels` in the form."
        if decide(labelled).name != "inconclusive" or not projected(labelled):
            return f"{first} Then audit again, which says whether it takes more images:"
        return f"{first} {_more_images(labelled, ' and the judge agrees with your labels')}"
    unlabelled = images - int(audit.labels.notna().sum())
    if not unlabelled:
        return _more_images(audit)
    return f"First label the images that have no label ({unlabelled}). {_more_images(audit)}"


def _more_images(audit: Audit, provided: str = "") -> str:
    again = "Then audit again, which asks only about the new ones:"
    if found := projected(audit):
        size, verdict = found
        if verdict == "dull":
            return (
                "Its agreement so far is below the threshold. That could be chance, but if further "
                f"images go as these did, {size:,} in all would only give the verdict “dull”. "
                f"{_CHANGE_THE_JUDGE}"
            )
        return (
            f"Add about {size - len(audit.images):,} images with their labels, for {size:,} in "
            f"all. If they go as these {len(audit.images):,} did{provided}, so many give the "
            f"verdict “{verdict}”. That is an estimate, and other answers may take more. {again}"
        )
    if audit.commonest_share() >= audit.agreement("clean").low:
        return (
            "More of the same will not settle it, since one fixed answer would do as well. Add "
            f"images of the other values, until each has about as many. {again}"
        )
    return (
        f"More images are unlikely to settle it, even {max(MOST_IMAGES, len(audit.images)):,}: its "
        f"agreement or its lean lies too near the limit. {_CHANGE_THE_JUDGE}"
    )
