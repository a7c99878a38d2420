"""What the report says of the vision judge."""

from vbias.studies.judge import published, stimuli, words


def story(ledger, effects, stored):
    scene = next(each for each in range(9) if stimuli.shot_of(each).height_label == "eye level")
    ours = effects.query("kind == 'reference'").sort_values("value")
    blind, able = ours[ours["check_failed"]], ours[~ours["check_failed"]]
    printed, finding = published.PRINTED, ""
    if len(blind) and len(able) and blind["value"].max() > able["value"].max():
        finding = (
            "[A judge that cannot do the task can show the largest effect.](judge/verdict.html) In "
            f"the reference run one gained {blind['value'].max():.0f} points, against at most "
            f"{able['value'].max():.0f} on a task within its reach. So an audit must test the "
            "judge's ability too."
        )
    return {
        "image": stimuli.draw_scene(scene),
        "alt": "A rendered figure in a street, seen from eye level",
        "caption": "Is this a low-angle shot? One prompt says that the study hopes so. [Prompt and "
        "replies](judge/examples.html)",
        "claim": "A vision judge that is told the research question drifts towards the hoped-for "
        f"label: from {printed['target-answers-clean']:.0f} to "
        f"{printed['target-answers-leaked']:.0f} of {printed['images']:.0f} images (a "
        "practitioner's report).",
        "checked": "The report released no images or replies.",
        "finding": finding,
    }


def asked(condition):
    return words.title(condition)
