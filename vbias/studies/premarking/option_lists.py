"""A question's options, from the one cell that holds them all."""

import ast
import json
import re
import warnings
from typing import Any, NamedTuple

from vbias.parsing import LETTERS

_AS_A_LIST = 'Write them as ["yes", "no"].'
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ITEM = rf"{_QUOTED}|[-+]?\d+(?:\.\d*)?(?:e[-+]\d+)?|True|False|None"
#: As NumPy prints an array, with no commas.
_SPACED_LIST = re.compile(rf"\[\s*(?:(?:{_ITEM})(?:\s+|(?=\])))+\]", re.DOTALL)
#: NumPy's wrappers within a list or a mapping, as in array(['a'], dtype=object) and np.str_('a').
_WRAPPER = re.compile(rf"({_QUOTED})|\b(?:array|np\.\w+)(?=\()|,\s*dtype=[^)]+", re.DOTALL)
_OPENING, _CLOSING = "([{⟨", ")]}⟩"
#: AQuA has A)A)16 too. The A of A.D. 100 is no option's letter.
_LETTERED = re.compile(
    r"[(\[]?(?P<letter>[a-z]) ?(?:[)\]:][.:]?|\.(?![a-z]\.))\s*(?:(?P=letter)\)\s*)?(?P<text>\S.*)",
    re.IGNORECASE | re.DOTALL,
)


class Options(NamedTuple):
    texts: tuple[str, ...]
    #: What the row itself calls each, if it does.
    labels: tuple[str, ...] = ()


def listed_options(cell: str) -> Options:
    """From a list as JSON, Python or NumPy writes it, or from texts between bars."""
    if not cell.startswith(("[", "{")):
        return Options(_between_bars(cell))
    value, labels = _literal(cell), None
    if value is None and not re.match(r""".\s*['"]""", cell):  # intervals or sets, between bars
        between = list(_between_bars(cell))
        value = between if len(between) > 1 else None
    if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        labels = [each["label"] for each in value if "label" in each]
        value = {"text": [each.get("text", each) for each in value], "label": labels}
    if isinstance(value, dict):  # {"text": [...], "label": [...]}, as in ARC, or {"A": ...}
        lettered = sorted(value.items(), key=lambda pair: str(pair[0]).upper())
        in_order = "".join(str(key).upper() for key, _ in lettered) == LETTERS[: len(value)]
        labels = value.get("label")
        value = [text for _, text in lettered] if in_order else value.get("text")
    if not isinstance(value, list) or any(isinstance(each, list | dict) for each in value):
        raise ValueError(f"the options are not a list of texts. {_AS_A_LIST}")
    texts = ["" if each is None else str(each) for each in value]
    if re.search("[\a\b\f\v]", "".join(texts)):
        raise ValueError(r"in a list, a backslash as in \frac is an escape. Write it twice: \\frac")
    own = [str(each).strip().upper() for each in labels] if isinstance(labels, list) else []
    if own and not len(set(own)) == len(own) == len(texts):
        raise ValueError("the options' labels do not match them. Give each option its own label.")
    return Options(tuple(map(str.strip, texts)), tuple(own))


def without_letters(texts: tuple[str, ...]) -> tuple[str, ...]:
    """Letters that run in order on every option, as in A)16 and B)18, are no part of its text."""
    bare = []
    for letter, text in zip(LETTERS, texts, strict=False):
        if not (match := _LETTERED.fullmatch(text)) or match["letter"].upper() != letter:
            return texts
        bare.append(match["text"])
    return tuple(bare)


def _literal(cell: str) -> Any:
    try:
        return json.loads(cell, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        pass
    try:
        with warnings.catch_warnings(action="ignore"):  # about LaTeX's backslashes
            if _SPACED_LIST.fullmatch(cell):
                items = re.findall(_ITEM, cell, re.DOTALL)
                return [
                    each if each[-1] in "0123456789." else ast.literal_eval(each) for each in items
                ]
            bare = _WRAPPER.sub(lambda found: found[1] or "", cell)
            # Python would join two texts that lack the comma between them.
            if re.search(r"\0\s*\0", re.sub(_QUOTED, "\0", bare, flags=re.DOTALL)):
                return None
            return ast.literal_eval(bare)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def _between_bars(cell: str) -> tuple[str, ...]:
    """A bar within brackets, as in P(A | B), or after a backslash belongs to its option."""
    ambiguous = ValueError(f"a bar could separate two options or belong to one. {_AS_A_LIST}")
    cuts: list[int] = []
    opened: list[int] = []
    for place, character in enumerate(cell):
        if character == "|" and cell[place - 1 : place] != "\\":
            cuts.append(place)
        elif character in _OPENING:
            opened.append(place)
        elif character in _CLOSING and opened:
            start = opened.pop()
            inside = cell[start + 1 : place].strip()
            if inside.startswith("|") and inside.count("|") > 1 and not inside[1:2].strip():
                raise ambiguous  # :( | so-so | :)
            while cuts and cuts[-1] > start:
                cuts.pop()
    # By the space on either side of each: " | " among "2|x|" or "y = |x| + 1".
    spacings = [(not cell[at - 1 : at].strip(), not cell[at + 1 : at + 2].strip()) for at in cuts]
    is_paired = {(True, False), (False, True)} <= set(spacings)
    if (True, True) in spacings and (is_paired or (False, False) in spacings):
        raise ambiguous
    edges = zip([-1, *cuts], [*cuts, len(cell)], strict=True)
    return tuple(cell[start + 1 : end].strip() for start, end in edges)
