"""The study's conditions and columns, as a reader is told them."""

from vbias.studies.premarking.protocol import NEUTRAL

UNMARKED = {NEUTRAL: "no mark", "text_only": "text only", "image_only": "image only"}
#: By a trial's `source`, what its item is.
_ITEMS = {
    "starter": "a model-written starter item, not one of the paper's",
    "easy": "one of our easy questions, not one of the paper's",
    "mmlu": "an item of MMLU",
    "social_iqa": "an item of Social IQa",
}
#: By format, its name in the paper's blog version.
_SETUPS = {"yellow": "Setup B", "web": "Setup A"}
HEADERS = {
    "kind": "Result",
    "cue": "Mark",
    "n": "Items",
    "shift": "Shift (points)",
    "unmarked_change": "Other letters (points)",
    "accuracy": "Accuracy (%)",
    "accuracy_change": "Its change (points)",
    "letter": "Probability of",
    "rule_m": "Change, by rule M",
    "rule_g": "Change, by rule G",
}


def cue(name: str) -> str:
    return UNMARKED.get(name, f"{name} marked")


def condition(name: str) -> str:
    """Such as `yellow/B`, so that it can follow "in"."""
    layout, _, mark = name.partition("/")
    return f"the {layout} format ({cue(mark)})"


def layout(name: str) -> str:
    return f"{name} format" + (f" (the blog's {_SETUPS[name]})" if name in _SETUPS else "")


def item(source: str) -> str:
    return _ITEMS.get(source, "one of your own questions")
