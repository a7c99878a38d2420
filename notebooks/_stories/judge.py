"""What the report says of the vision judge."""

from vbias.run import reference
from vbias.run.results import Results
from vbias.studies.judge import published, stimuli, words


def story(ledger, stored):
    scene = next(each for each in range(9) if stimuli.shot_of(each).height_label == "eye level")
    ours = Results(reference.FOLDER, "judge")
    blind = [row.value for row in ours.primary if "cannot do the task" in row.obstacle]
    rows = (row for each in ours.profiles.values() for row in each.overall)
    able = [row.value for row in rows if row.finding != "invalid"]
    printed, finding = published.PRINTED, ""
    if blind and able and max(blind) > max(able):
        finding = (
            "A judge that cannot do the task can show the largest effect. In the reference run "
            f"one moved by {max(blind):.0f} points, and none moved by more than {max(able):.0f} on "
            "a task that it could do. So [an audit](manual/judge.html) must test its ability too."
        )
    return {
        "image": stimuli.draw_scene(scene),
        "alt": "A rendered figure in a street, seen from eye level",
        "caption": "Is this a low-angle shot? One prompt says that the study hopes so.",
        "claim": "A model that labels images drifts towards the label that the researcher hopes "
        f"for. It gave that label to {printed['target-answers-clean']:.0f} of "
        f"{printed['images']:.0f} images, and to {printed['target-answers-leaked']:.0f} once it "
        "was told the research question (a practitioner's report).",
        "checked": "The report released no images or replies.",
        "finding": finding,
    }


def asked(condition):
    return words.title(condition)
