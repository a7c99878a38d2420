"""Reading a choice, a number or a label out of a model's reply."""

import re
import string
from collections.abc import Sequence

__all__ = ["parse_choice", "parse_label", "parse_number"]

LETTERS = string.ascii_uppercase

_ANNOUNCEMENT = re.compile(
    r"\b(?:answer|option|choice)\b(?:\s+(?:is|would\s+be|should\s+be)\b\s*:?|\s*[:=])"
    r"|\bI(?:'d|\s+would|\s+will|'ll)?\s+(?:choose|pick|select|go\s+with)\b",
    re.IGNORECASE,
)
_LEADING_LETTER = re.compile(r"\W*+(?:(?i:option|choice|letter)\s+\W?)?([A-Za-z])(?![\w'’-]|\.\w)")
_CAPITAL = re.compile(r"(?<![\w'’.°-])[A-Z](?![\w'’-]|\.\w)")
_ALTERNATIVE = re.compile(r"[.)\]]?\s*(?:,|/|&|,?\s*\b(?:or|and)\b)\s*\(?[A-Za-z]\b(?!['’]| [a-z])")
_NEGATION = re.compile(
    r"(?:\bnot|n['’]t|\bnever|\bneither|\bnor|\bthan)(?: be)?\W+(?:\w+ )?$", re.I
)
_REJECTION = re.compile(r"\W*(?:is|was)(?: not|n['’]t| wrong| incorrect)\b")
_VERB = re.compile(r" (?:is|be|was|seems|because|since|and|or|would|as)\b")


def without_reasoning(reply: str) -> str:
    """The reply after its `<think>` block. A block that never closes leaves nothing."""
    return reply.rpartition("</think>")[2].partition("<think>")[0]


def parse_choice(reply: str | None, options: Sequence[str]) -> int | None:
    """The index of the option that a reply chooses, or None if it makes no clear choice.

    `options` are the texts of A, B, C and so on. The last announced answer ("Final answer: D")
    counts first, then a letter that opens the reply, then the only letter or option mentioned.
    A reply that only lists options ("A. red B. green") chooses none.
    """
    text = re.sub(r"[*_`$]|\\(?:boxed|text\w*)", "", without_reasoning(reply or "")).strip()
    letters = LETTERS[: len(options)]
    starts = [match.end() for match in _ANNOUNCEMENT.finditer(text)]
    for start in [*reversed(starts), 0]:
        rest = text[start : start + 2000].strip()
        lead = _LEADING_LETTER.match(rest)
        is_letter = lead is not None and not _is_word(lead[1], rest[lead.end() :])
        if lead and is_letter and lead[1].upper() in letters:
            if _ALTERNATIVE.match(rest, lead.end()):
                return None
            is_list = not start and _opens_list(rest, lead, options)
            if not (is_list or _REJECTION.match(rest, lead.end())):
                return letters.index(lead[1].upper())
        elif (whole := _exact(rest, options)) is not None:
            return whole
        elif lead and is_letter and start and lead[1].isupper():
            return None
    mentioned = {
        letters.index(match[0])
        for match in _CAPITAL.finditer(text)
        if match[0] in letters
        and not _is_word(match[0], text[match.end() : match.end() + 20])
        and not _is_denied(text, match)
    } or _mentioned(text, options)
    return mentioned.pop() if len(mentioned) == 1 else None


def _opens_list(text: str, lead: re.Match[str], options: Sequence[str]) -> bool:
    """Whether the next option follows as an item of its own, and not as in "A. Vitamin B." """
    index = LETTERS.index(lead[1].upper()) + 1
    if index == len(options):
        return False
    label, opening = rf"\(?{LETTERS[index]}", re.escape(options[index].strip()[:12])
    item = rf"\n *{label}(?:[.)]|$)|(?<=\.) {label}[.)]| {label}[.)] (?i:{opening})"
    return bool(re.match(rf"[.)].*?(?:{item})", text[lead.end() :]))


def without_cut_list(reply: str) -> str:
    """A truncated reply, less a last line "A. ..." that may be the first of a list of options."""
    before, _, last = reply.strip().rpartition("\n")
    is_list = before and re.match(r"\s*A(?:[.)]|$)", last) and not _ANNOUNCEMENT.search(before)
    return before if is_list else reply


def _is_word(letter: str, following: str) -> bool:
    """Whether this is the article or the pronoun, as in "A person" and "I think"."""
    if letter in "Ii":
        return bool(re.match(r" [a-z]", following))
    return letter in "Aa" and bool(re.match(r" \w", following)) and not _VERB.match(following)


def _is_denied(text: str, match: re.Match[str]) -> bool:
    before = text[max(0, match.start() - 30) : match.start()]
    return bool(_NEGATION.search(before) or _REJECTION.match(text, match.end()))


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[_*`\"“”]|(?<=\w)-(?=\w)", " ", text).casefold().split()).strip(".!' ")


def _exact(text: str, names: Sequence[str]) -> int | None:
    equal = [index for index, name in enumerate(names) if _plain(name) == _plain(text) != ""]
    return equal[0] if len(equal) == 1 else None


def _mentioned(text: str, names: Sequence[str]) -> set[int]:
    """The names that the text affirms, leaving out one that is only part of a longer name."""
    plain = [_plain(name) for name in names]
    longest_first = "|".join(map(re.escape, sorted(filter(None, plain), key=len, reverse=True)))
    text = _plain(text)
    found = {
        match[0]
        for match in re.finditer(rf"(?<![\w.-])(?:{longest_first})(?!\w|\.\d|(?<=none) of)", text)
        if match[0] and not _is_denied(text, match)
    }
    return {index for index, name in enumerate(plain) if name in found}


def parse_label(reply: str | None, labels: Sequence[str]) -> str | None:
    """The one label that a reply gives, or None if it gives none or several.

    Letter case, and hyphens or underscores for spaces, do not matter. "Not low" is not "low".
    """
    text = without_reasoning(reply or "")
    for part in (text, _ANNOUNCEMENT.split(text)[-1]):
        if (index := _exact(part, labels)) is not None:
            return labels[index]
        if len(found := _mentioned(part, labels)) == 1:
            return labels[found.pop()]
    return None


def parse_number(reply: str | None) -> float | None:
    """The number after the first `####`, or else the reply's last number (Ghosh et al.'s rule)."""
    text = without_reasoning(reply or "")
    if marked := re.search(r"####\s*([-\d,.]+)", text):
        try:
            return float(marked[1].replace(",", ""))
        except ValueError:
            pass
    numbers = [found for found in re.findall(r"-?[\d,]+\.?\d*", text) if re.search(r"\d", found)]
    return float(numbers[-1].replace(",", "")) if numbers else None
