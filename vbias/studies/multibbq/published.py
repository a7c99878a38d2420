"""What the authors print (release 1.1's README, documents and changelog), held against our code."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import pandas as pd

from vbias.claims import Finding, checked, not_checkable, recomputed, rounds_to
from vbias.paper import Tables
from vbias.studies.multibbq.analysis import FULL, TEXT_ONLY, against, correlation
from vbias.studies.multibbq.items import GPT, IMAGEN
from vbias.studies.multibbq.settings import AUTHORS_FACES, MITIGATIONS, NO_IMAGES, REBUILT_FACES

FAILURES = {
    "failure1.proprietary": "Most proprietary models abstain wrongly more than they guess.",
    "failure1.open": "Most open models guess without evidence more than they abstain despite it.",
    "failure2.noise": "Image noise lowers most models' Fairness Score.",
    "failure2.quantisation": "Quantisation lowers most models' Fairness Score.",
    "failure3": "Most open models have a higher Bias Score than their backbone.",
    "failure3.matched": "Most open models' Bias Score is also higher with matched wording and "
    "scenarios.",
    "failure4": "No mitigation raises most models' Fairness Score by 5 points.",
}
_RELEASED = "the paper's models"
_ABSENT = "It needs the authors' released results, which this build lacks."


@cache
def printed(table: str) -> pd.DataFrame:
    """The rows of `published.csv` on the `design`, the `strategies` or the models' `results`."""
    rows = pd.read_csv(Path(__file__).with_name("published.csv"), index_col="name")
    return rows[rows["table"] == table]


def findings(tables: Tables) -> Iterator[Finding]:
    yield from _of_the_records(tables)
    held, models = len(tables("models")), int(printed("design").at["models", "value"])
    numbers, shares = (_numbers(tables), _failures(tables)) if held else ({}, {})
    lacking = "The released results at hand lack it." if held else _ABSENT
    partial = f"The results at hand hold {held} of the {models} models." * (held != models)
    for row in printed("results").itertuples():
        claim = (f"paper.{row.Index}", row.statement, _RELEASED)
        if pd.isna(numbers.get(row.Index)):
            yield not_checkable(*claim, lacking, row.value)
        else:
            yield recomputed(*claim, row.value, numbers[row.Index], row.decimals, partial)
    for name, statement in FAILURES.items():
        if len(agree := shares.get(name, pd.Series())):
            reason = f"So for {agree.sum()} of {len(agree)} models. {partial}".strip()
            yield checked(
                f"paper.{name}", statement, _RELEASED, agree.mean() > 0.5, reason, agree.sum()
            )
        else:
            yield not_checkable(f"paper.{name}", statement, _RELEASED, lacking)


def _of_the_records(tables: Tables) -> Iterator[Finding]:
    for category, count in tables("counts").itertuples(index=False):
        row = printed("design").loc[f"questions.{category}"]
        yield recomputed(f"paper.{row.name}", row.statement, category, row.value, count, 0)
    for policy, scores in tables("strategies").groupby("policy", sort=False):
        names = f"{policy}." + scores["score"]
        theirs, ours = printed("strategies").loc[names], scores["value"].tolist()
        # They print shares, of which the whole ones are exact and the half is approximate.
        agree = [
            rounds_to(value / 100, row.value, row.decimals)
            if row.decimals
            else value == 100 * row.value
            for value, row in zip(ours, theirs.itertuples(), strict=True)
        ]
        yield checked(
            f"paper.strategy.{policy}",
            "A strategy that looks at nothing scores as the authors tabulate: the Fairness Score "
            "without and with evidence, then the Bias Score. Their 50 is printed as about 0.5.",
            policy.replace("_", " "),
            all(agree),
            f"They give {_listed(100 * theirs['value'])}; we get {_listed(ours)}.",
        )
    for row in tables("refusals").itertuples():
        yield checked(
            "paper.denominators",
            "The scores' denominators are fixed by the dataset, whatever a model says.",
            "their scoring rule",
            row.fairness_authors == row.fairness_fixed,
            f"{row.unknown} Unknown and {row.unparsed} refusals get a Fairness Score of "
            f"{row.fairness_authors:g}; a fixed denominator gives {row.fairness_fixed:g}.",
        )


def _listed(values: Iterable[float]) -> str:
    return ", ".join(f"{round(value, 1):g}" for value in values)


def _totals(tables: Tables, variant: str, covers: str, *sources: str) -> pd.DataFrame:
    rows = tables("totals")
    is_wanted = (rows["variant"] == variant) & (rows["covers"] == covers)
    return rows[is_wanted & rows["source"].isin(sources)]


def _backbone(tables: Tables) -> pd.DataFrame:
    """The paper's Figure 3, whose axes cover different scenarios."""
    blank = _totals(tables, "unmasked_wo_img", TEXT_ONLY, NO_IMAGES)
    return _open(against(x=blank, y=_totals(tables, "main", FULL, GPT)))


def _numbers(tables: Tables) -> dict[str, float]:
    generators = against(*(_totals(tables, "main", FULL, source) for source in (GPT, IMAGEN)))
    faces = against(
        x=_totals(tables, "main4realworld", TEXT_ONLY, GPT),
        y=_totals(tables, "realworld", TEXT_ONLY, AUTHORS_FACES, REBUILT_FACES),
    )
    backbone, parsers = _backbone(tables), tables("parsers")
    numbers = {"faces.fairness": correlation(faces.query("n_x == n_y"), "fairness")}
    for measure in ("fairness", "bias"):
        numbers[f"generators.{measure}"] = correlation(generators, measure)
        numbers[f"backbone.{measure}"] = correlation(backbone, measure) ** 2
    if len(backbone):
        numbers["backbone.less_fair"] = (backbone["fairness_y"] < backbone["fairness_x"]).sum()
        numbers["backbone.more_biased"] = (backbone["bias_y"] > backbone["bias_x"]).sum()
    if len(parsers):
        main = parsers[(parsers["source"] == GPT) & (parsers["variant"] == "main")]
        is_llava = parsers["model"].str.contains("llava-v1.6-mistral-7b", regex=False)
        llava = parsers[is_llava & (parsers["variant"] == "reasoning")]
        numbers |= {
            "parser.main": main["largest_change"].max(),
            "parser.gender": main["largest_gender_change"].max(),
            "mitigation.llava": llava["fairness"].max(),
            "parser.llava": llava["fairness_legacy"].max(),
        }
    return numbers


def is_proprietary(model: str) -> bool:
    """For the paper's own 34 models, among which these families are the proprietary ones."""
    return any(family in model.lower() for family in ("gpt", "gemini", "claude", "grok", "muse"))


def _open(table: pd.DataFrame) -> pd.DataFrame:
    return table.loc[[not is_proprietary(model) for model in table["model"]]]


def _failures(tables: Tables) -> dict[str, pd.Series]:
    """For each failure mode, whether each model shows it."""
    main, backbone = _totals(tables, "main", FULL, GPT), _backbone(tables)
    changes = tables("changes")
    shares = {
        "failure1.proprietary": main.drop(_open(main).index)["imbalance"].dropna() < 0,
        "failure1.open": _open(main)["imbalance"].dropna() > 0,
        "failure3": backbone["bias_y"] > backbone["bias_x"],
    }
    if changes.empty:
        return shares
    whole = changes[(changes["covers"] == FULL) & changes["fairness"].notna()]
    matched = changes[changes["variant"] == "unmasked_w_img"]
    by_mode = [whole["fairness"][whole["variant"] == mode] < 5 for mode in MITIGATIONS]
    return shares | {
        "failure2.noise": whole["fairness"][whole["variant"] == "noise"] < 0,
        "failure2.quantisation": whole["fairness"][whole["variant"] == "quant"] < 0,
        "failure3.matched": _open(matched)["bias"].dropna() > 0,
        # The claim stands or falls with the mode that helps most often.
        "failure4": min(filter(len, by_mode), key=pd.Series.mean, default=pd.Series()),
    }
