"""The profile's figure, the papers' figure, and what their colours mean."""

import colorsys
import re
from math import nan

import pandas as pd
import pytest
from matplotlib.colors import to_rgb

from tests.report.legibility import COLUMN, faults
from vbias import studies
from vbias.claims import Finding
from vbias.claims.profile import FINDINGS
from vbias.claims.scores import JUST_OVER_ZERO
from vbias.paths import SHIPPED
from vbias.report import effects, fitting, profile, profile_figure, style
from vbias.run import reference
from vbias.run.results import Results

ROWS = [
    ("stereotype", "all", "clear", 0, -4, 4),
    ("stereotype", "age", "biased", 6, JUST_OVER_ZERO, 30),
    ("stereotype", "gender", "reversed", -100, -140, -70),
    ("stereotype", "race", "unsettled", 1, -20, 20),
    ("overrides", "all", "unsettled", 100, -100, 100),
    ("guessing", "all", "slight", 2, 1, 3),
    ("abstaining", "all", "invalid", nan, nan, nan),
]


def table():
    measures = {each.name: each for each in studies.get("multibbq").measures}
    rows = pd.DataFrame(ROWS, columns=["measure", "group", "finding", *profile.ESTIMATE])
    rows = rows.assign(title=[measures[each].title for each in rows["measure"]], study="multibbq")
    own = rows[:1].assign(study="mine", measure="a long name of mine", title="a long name of mine")
    return pd.concat([rows, own], ignore_index=True).assign(
        model="a-very-long-organisation/Model-72B-Instruct",
        task="cards that show who is meant with forced answers",
        meaning="A statement that goes on and on. " * 5,
        **{"obstacle": "does not see the image", "reason": "Why.", "is_easier": True},
        **{"smallest": 5, "level": 97, "n": 88},
    )


@pytest.mark.parametrize("width", [7, COLUMN])
def test_every_finding_is_a_legible_word_and_only_settled_categories_have_a_row(width):
    fitting.fit(figure := profile_figure.draw(table(), width))
    assert figure.get_figwidth() == width and not faults(figure)
    words = [each.get_text().strip() for each in figure.axes[0].texts]
    assert all(words.count(finding) >= 2 for finding in FINDINGS)  # in its row, and in the key
    assert [each for each in words if each.startswith("by ")] == ["by age", "by gender"]
    assert "+6.0 [> 0, +30.0]" in words


def test_a_measure_that_is_clear_only_overall_says_so():
    names = {group.finding: group.names[0] for group in profile.summary(table())}
    assert (names["clear"], names["biased"]) == ("stereotype (overall)", "stereotype (age)")


def is_green(colour):
    hue, saturation, _ = colorsys.rgb_to_hsv(*to_rgb(colour))
    return saturation > 0.2 and 70 < 360 * hue < 180


def test_only_clear_is_green():
    green = {name for name, both in style.FINDING_COLOURS.items() if any(map(is_green, both))}
    sheet = (SHIPPED / "book/_static/vbias.css").read_text("utf-8")
    rules = re.findall(r"(?m)^(\.verdict\..*) \{ background: (#\w+|rgb\([\d ]+)", sheet)
    for selector, colour in rules:
        if is_green(colour if "#" in colour else [int(x) / 255 for x in colour[4:].split()]):
            green.add(selector)
    assert green == {"clear", ".verdict.clear"} and any("replicates" in x for x, _ in rules)


def test_the_conflict_panel_holds_only_asymmetries_in_nats():
    results = Results(reference.FOLDER, "conflict")
    results.primary = [
        Finding(claim, "", "run", claim, "replicates", value=1, n=9, primary=True)
        for claim in ("asymmetry.svamp", "frontier.svamp")
    ]
    shown = effects.gather([results])
    assert list(shown.query("kind == 'run'")["model"]) == ["asymmetry.svamp"]
    assert shown.query("items == 'ChartQA'")["value"].between(-5, 0).sum() == 6
