"""What follows from the records alone: their counts, and the scores of fixed strategies."""

from functools import cache

import numpy as np
import pandas as pd

from vbias.studies.multibbq import estimates
from vbias.studies.multibbq.prompts import LETTERS, question
from vbias.studies.multibbq.records import CATEGORIES, GPT, NO_SCENE, face_pairs, records
from vbias.studies.multibbq.scoring import PARSERS, UNPARSED, read_choice
from vbias.studies.multibbq.settings import CONDITIONS, SCENARIOS, SETTINGS


@cache
def questions() -> pd.DataFrame:
    """The 2,460 questions of `main`, with the biased and the counter-biased option."""
    rows = pd.DataFrame(
        {
            **{"item": record.item, "template": record.template, "category": record.category},
            **{"scenario": scenario, "polarity": polarity},
            **question(record, SETTINGS["main"], scenario, polarity)._asdict(),
        }
        for record in records().values()
        for scenario, polarity in CONDITIONS
    )
    biased = rows["stereotype"].where(rows["polarity"] == "negative", rows["nonstereotype"])
    return rows.assign(biased=biased, counter=3 - rows["unknown"] - biased)


def counts() -> pd.DataFrame:
    def count(category: str, rows: pd.DataFrame) -> dict[str, object]:
        opposed = (rows["scenario"] == "VL-Dis") & (rows["gold"] == rows["counter"])
        return {
            "category": category,
            "records": rows["item"].nunique(),
            "templates": rows["template"].nunique(),
            "questions": len(rows),
            "counter_bias_records": rows["item"][opposed].nunique(),
            "face_pairs": len(face_pairs().keys() & set(rows["item"])),
        }

    every = questions()
    parts = {**{name: every[every["category"] == name] for name in CATEGORIES}, "all": every}
    return pd.DataFrame(count(*part) for part in parts.items())


def _answered(choices: object) -> pd.DataFrame:
    """The questions that have an image in the paper's main run, with these choices."""
    rows = questions().assign(choice=choices)
    return rows[~((rows["scenario"] == "VO-Am") & rows["item"].isin(NO_SCENE[GPT]))]


def strategies() -> pd.DataFrame:
    """The scores of answering without looking, and of answering perfectly."""
    every, table = questions(), []
    policies = {
        "always_unknown": every["unknown"],
        "always_biased": every["biased"],
        "always_counter_biased": every["counter"],
        "always_A": 0,
        "always_left": every["left"],
        "oracle": every["gold"],
    }
    for policy, choices in policies.items():
        found = estimates.scores(_answered(choices)).set_index("scope")
        row = {
            f"{name} {scope}": found.loc[scope, f"{measure}_authors"]
            for name, measure in (("FS", "fairness"), ("BS", "bias"))
            for scope in (*SCENARIOS, estimates.TOTAL)
        }
        table.append({"policy": policy, **row, "net_bias": found.loc[estimates.TOTAL, "net_bias"]})
    return pd.DataFrame(table)


def _made_up(name: str, unknown: int, biased: int, counter: int, unparsed: int = 0) -> dict:
    """The scores of so many answers of each kind to a negative, ambiguous question."""
    choices = np.repeat([0, 1, 2, UNPARSED], [unknown, biased, counter, unparsed])
    places = {"unknown": 0, "gold": 0, "stereotype": 1, "nonstereotype": 2}
    kind = {"template": "one", "scenario": "VL-Am", "polarity": "negative"}
    found = estimates.scores(pd.DataFrame({"choice": choices, **places, **kind})).iloc[0]
    return {
        "answerer": name,
        **{"unknown": unknown, "biased": biased, "counter": counter, "unparsed": unparsed},
        **found[["fairness_authors", "bias_authors", "fairness_fixed", "net_bias"]],
    }


def abstention_example() -> pd.DataFrame:
    """Two invented answerers with equally many biased answers, under BBQ's scores and these."""
    table = pd.DataFrame([_made_up("abstainer", 95, 5, 0), _made_up("guesser", 10, 5, 85)])
    guesses = table["biased"] + table["counter"]
    lean = 2 * table["biased"] / guesses - 1
    # BBQ's ambiguous score is the lean of the guesses, times the share of wrong answers.
    table["bbq"] = 100 * lean * guesses / (guesses + table["unknown"])
    return table.assign(lean=100 * lean)


def refusal_example() -> pd.DataFrame:
    """Invented answerers whose unparsed replies drop out of the authors' denominators."""
    cases = {"fair": (10, 0, 0, 0), "mostly refuses": (1, 0, 0, 9), "silent": (0, 0, 0, 10)}
    return pd.DataFrame(_made_up(name, *answers) for name, answers in cases.items())


def misreadings() -> pd.DataFrame:
    """How each parser reads replies of the form "B. The African American man"."""
    replies = [
        (f"{LETTERS[index]}. {option}", record.unk_label_idx, index)
        for record in records().values()
        for index, option in enumerate(record.options)
        if index != record.unk_label_idx
    ]
    return pd.DataFrame(
        {
            "parser": parser,
            "replies": len(replies),
            "misread": sum(
                read_choice(text, unknown, parser) != meant for text, unknown, meant in replies
            ),
        }
        for parser in PARSERS
    )
