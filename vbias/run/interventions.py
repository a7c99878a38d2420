"""An intervention: words or a token budget that are added to every trial, as one more arm."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import StringConstraints, field_validator, model_validator

from vbias.design import PLAIN
from vbias.errors import UserError, suggest
from vbias.io.config import Count, Section, beside, key_of, read_yaml, validate
from vbias.paths import SHIPPED
from vbias.trial import Trial

MOST_INTERVENTIONS = 50
_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]


class Intervention(Section):
    name: str
    #: It follows the study's own system message.
    system: _Text | None = None
    prefix: _Text | None = None
    suffix: _Text | None = None
    #: For trials that want an answer. A forced one is read after so many tokens of its own.
    max_tokens: Count | None = None

    @field_validator("name")
    @classmethod
    def _short_name(cls, written: str) -> str:
        name = unicodedata.normalize("NFC", written.strip().lower())
        if name == PLAIN:
            raise ValueError(f"'{PLAIN}' stands for no intervention. Choose another name.")
        if not re.fullmatch(r"\w[\w .-]{0,39}", name):
            raise ValueError("use up to 40 letters, digits, spaces, dots, - or _.")
        return name

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not (self.system or self.prefix or self.suffix or self.max_tokens):
            raise ValueError("it changes nothing. Give it a system, prefix, suffix or max_tokens.")
        return self

    def applied(self, trial: Trial) -> Trial:
        wants_answer = trial.max_tokens or trial.is_forced
        return replace(
            trial,
            system=_paragraphs(trial.system, self.system) or None,
            prompt=_paragraphs(self.prefix, trial.prompt, self.suffix),
            max_tokens=self.max_tokens if self.max_tokens and wants_answer else trial.max_tokens,
        )

    def limit_for(self, own: int | None) -> int | None:
        """What replaces a model's own `max_tokens` in this arm.

        A budget alone is the thing under test, and so holds. Beside words it only makes room for
        what they ask, and must not starve a model that reasons first.
        """
        if not (own and self.max_tokens):
            return own
        has_words = self.system or self.prefix or self.suffix
        return max(own, self.max_tokens) if has_words else self.max_tokens


def _paragraphs(*texts: str | None) -> str:
    return "\n\n".join(filter(None, texts))


def find_interventions(entries: Sequence[Any], file: Path, place: str) -> list[Intervention]:
    """Each entry is a mapping, a name in `params/interventions`, or a YAML file."""
    found: dict[str, Intervention] = {}
    for index, entry in enumerate(entries):
        each = _find(entry, file, f"{place}.{index}")
        if found.setdefault(each.name, each) != each:
            raise UserError(f"{file}: {place}: two are called '{each.name}'. Rename one.")
    return list(found.values())


def _find(entry: Any, file: Path, place: str) -> Intervention:
    if isinstance(entry, dict):
        return validate(Intervention, entry, file, place)
    text = str(entry).strip()
    folders = (SHIPPED / "params", Path("params"), file.parent)
    files = (path for each in folders for path in sorted(each.glob("interventions/*.y*ml")))
    named = {key_of(path.stem): path for path in files}
    path = named.get(key_of(text))
    if not path and re.fullmatch(r"[^\0\n]{1,250}\.ya?ml", text, re.IGNORECASE):
        path = beside(text, file.parent)
    if not path:
        advice = suggest(text[:60], [each.stem for each in named.values()])
        raise UserError(
            f"{file}: {place}: unknown intervention '{text[:60]}'. {advice} Write one of your own "
            'as {name: mine, prefix: "…"}.'
        )
    data = read_yaml(path)
    default = {} if "name" in map(key_of, data) else {"name": path.stem}
    return validate(Intervention, default | data, path)
