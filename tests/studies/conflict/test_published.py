"""The printed numbers, and the stored tables that `test_released` holds against the code."""

import re
from collections import Counter

import pandas as pd
import pytest

from tests.studies.conflict.observers import notebook, printed, stored
from vbias.studies.conflict.paper import PAPER
from vbias.studies.conflict.released import ARTIFACT, MODELS, files, read_json


def test_all_12_asymmetries_have_the_published_intervals(mirror):
    theirs = pd.read_csv(mirror.file(f"{ARTIFACT}figures/asymmetry_forest.csv"))
    theirs.index = [theirs["setting"].str.lower(), theirs["model"].map(MODELS)]
    ours = stored("asymmetry-asymmetry").query("source != 'chartqa'")
    assert len(ours) == 12
    for row in ours.itertuples():
        given = theirs.loc[(row.source, row.model), ["asymmetry", "ci_low", "ci_high"]].tolist()
        assert [row.value, row.low, row.high] == pytest.approx(given, abs=1e-6)
        copied = printed(f"asymmetry.{row.source}", row.model)
        assert list(copied.values()) == [round(number, 3) for number in given]


def test_all_24_slopes_are_the_published_ones(mirror):
    path = f"{ARTIFACT}results/calibration/derived/calibrated_slopes.json"
    theirs, folders = read_json(mirror.file(path)), {name: key for key, name in MODELS.items()}
    ours = stored("slopes-slopes")
    assert len(ours) == 12
    for row in ours.to_dict("records"):
        for arm in ("image", "text"):
            column = f"{arm}_slope"
            given = theirs[row["source"]][folders[row["model"]]][column]
            assert row[column] == pytest.approx(given, abs=1e-6)
            copied = printed(f"slopes.{row['source']}.{arm}", row["model"])
            assert copied == {column: round(given, 3)}


def test_the_printed_preferences_are_those_in_the_authors_files(mirror):
    given = {}
    for path, facts in files(mirror, r"statistics\.json$"):
        found = read_json(path)
        rescored = found["rescore"]["text_preference_rescored"]
        given["pilot.preference", facts["model"]] = round(found["text_preference"], 4)
        given["pilot.rescored", facts["model"]] = round(rescored, 4)
    for path, facts in files(mirror, r"frontier_models.*\.json$"):
        claim = f"frontier.{facts['arm']}.L{facts['level']}"
        given[claim, facts["model"]] = round(read_json(path)["text_preference"], 3)
    assert len(given) == 20
    assert given == {key: next(iter(printed(*key).values())) for key in given}


def test_table_5_is_copied_as_printed(mirror):
    path = mirror.file(f"{ARTIFACT}reproduced/appendix/cll_generation_agreement.txt")
    lines = [line for line in path.read_text("utf-8").splitlines() if "[" in line]
    assert len(lines) == 24 + 12 + 3 + 3
    for line in lines:
        scope, cells = line.split("\t", 1)
        group, *folder, arm = scope.split("/")
        group = "pooled" if "POOLED" in group else group.replace("CLUSTER_BOOTSTRAP", "clustered")
        model = MODELS[folder[0]] if folder else "all models"
        copied = printed(f"agreement.{group}.{arm.split('_')[0]}", model)
        given = [float(number) for number in re.findall(r"[\d.]+", cells)]
        quantities = ["agree", "trials", "value", "low", "high"][-len(given) :]
        assert [copied[name] for name in quantities] == given


@pytest.mark.parametrize(
    ("model", "file"), [("LLaVA-1.6-7B", "llava-1.6-7b"), ("InternVL2-8B", "none")]
)
def test_a_checkpoint_is_listed_with_its_model_file(tmp_path, no_data, model, file):
    assert notebook(tmp_path, "checkpoints", model)["table"]["file"].tolist() == [file]


def test_sign_agreement():
    pooled = stored("agreement-agreement").query("model == 'all models'")
    counts = [[14_837, 20_285], [5_444, 6_608], [20_281, 26_893]]
    assert pooled[["agree", "trials"]].to_numpy().tolist() == counts
    assert round(pooled["value"].iloc[-1], 2) == 75.41


def test_pooled_interactions():
    table = stored("interaction-fits")
    published = [2.705, 2.429, 1.779, 5.551, 3.273, 3.077, 1.982, 7.965]
    assert table["value"].round(3).tolist() == published
    assert table["se"][[0, 1, 4, 5]].round(3).tolist() == [0.906, 0.666, 0.979, 0.829]
    assert table["p"][[2, 3, 6, 7]].round(3).tolist() == [0.075, 0.013, 0.342, 0.095]


def test_the_substring_rule_lowers_the_pilots_preference():
    pilot = stored("substring-by_rule").query("framing == 'original'")
    expected = [84.46, 95.26, 92.66, 93.18, 82.99, 83.68, 92.32, 93.84]
    assert pilot["card_rule"].round(2).tolist() == expected
    assert stored("substring-contained")["contained"].tolist() == [110, 43]


def test_the_ledger_reproduces_every_checkable_claim_but_four_with_known_causes():
    rows = pd.DataFrame(PAPER.findings(stored))
    checkable = rows[rows["verdict"] != "not checkable"]
    other, *rest = checkable[checkable["verdict"] != "reproduced"].itertuples()
    stale = ["earlier.gain.least", "earlier.gain.most", "chart_labels.frontier"]
    assert [row.claim for row in rest] == stale
    assert (other.claim, other.model) == ("framing.gsm8k", "Qwen2.5-VL-7B")
    assert "Rounding to four decimals and then to three gives the paper's" in other.reason
    assert Counter(claim.split(".")[0] for claim in checkable["claim"]) == {
        **{"asymmetry": 18, "slopes": 24, "length": 70, "framing": 5, "agreement": 43},
        **{"interaction": 8, "pilot": 24, "frontier": 12, "paper": 2, "curves": 11},
        **{"checkpoints": 7, "earlier": 13, "chart_frontier": 2, "chart_levels": 16},
        **{"chart_slopes": 6, "pictured_tables": 12, "chart_answers": 7, "chart_labels": 3},
    }


@pytest.mark.parametrize(
    ("cell", "factor"),
    [("value", 1.001), ("low", 1.001), ("image_shift", 1.001), ("n", 2), ("wilcoxon_p", 1.02)],
)
def test_one_cell_that_is_off_makes_its_row_differ(cell, factor):
    def tables(name):
        table = stored(name)
        if name == "chart_answers-asymmetry":
            table[cell] *= factor
        return table

    rows = [each for each in PAPER.findings(tables) if each.claim == "chart_answers.asymmetry"]
    assert [each.verdict for each in rows] == ["differs"] * 7
