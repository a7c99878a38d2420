"""The form that a judge fills in, and the file in which a user describes it."""

import re
import unicodedata
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import BeforeValidator, StringConstraints, model_validator

from vbias.errors import suggest
from vbias.io.config import ANY_CASE, ONE_OR_MORE, ExistingPath, Section, read_yaml, validate
from vbias.io.user_table import Encoding, column_key

#: How the report's leaked prompt began.
LEAK = "Research question this measurement serves: "
_OUR_COLUMNS = ("image", "judge_model", "judge_status")
_DECLINING = re.compile(
    r"un(clear|sure|known|certain|decided|determined)|indeterminate|n/a"
    r"|not (clear|sure|applicable)|(can.?t|cannot|hard to) (tell|say)|don.?t know"
)


def plain(text: str) -> str:
    """Text without regard to letter case, spacing, or hyphens and underscores between words."""
    spaced = re.sub(r"_|(?<=\w)-(?=\w)", " ", unicodedata.normalize("NFC", text))
    return " ".join(spaced.casefold().split())


def find_value(written: str, values: list[str]) -> str | None:
    return next((value for value in values if plain(value) == plain(written)), None)


def _is_misspelt(value: str, word: str, is_on_scale: bool) -> bool:
    """Neither "clear" nor "nuclear" is a slip for "unclear", unless the latter is on a scale."""
    is_near = SequenceMatcher(None, value, word).ratio() >= 0.75
    return is_near and not word.endswith(value) and (is_on_scale or value[:1] == word[:1])


def _word(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else value


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]
Word = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=100),
    BeforeValidator(_word),
]
Ask = Annotated[
    Literal["per_field", "json"],
    BeforeValidator(lambda value: re.sub(r"[ -]", "_", value) if isinstance(value, str) else value),
    ANY_CASE,
]


class Field(Section):
    values: Annotated[list[Word], ONE_OR_MORE] = pydantic.Field(min_length=2, max_length=100)
    question: Text | None = None
    #: Whether `values` run from one end of a scale to the other.
    ordered: bool = False

    @pydantic.field_validator("values")
    @classmethod
    def _distinct(cls, values: list[str]) -> list[str]:
        value, count = Counter(map(plain, values)).most_common(1)[0]
        if count > 1:
            raise ValueError(f"'{value}' stands twice. Remove one.")
        return values


def _or_just_values(field: Any) -> Any:
    return {"values": field} if isinstance(field, list | str) else field


class Questionnaire(Section):
    """All that a judge is told in production. It has no place for a research question."""

    prompt: Text
    fields: dict[Word, Annotated[Field, BeforeValidator(_or_just_values)]] = pydantic.Field(
        min_length=1, max_length=100
    )
    ask: Ask = "per_field"

    @model_validator(mode="after")
    def _usable_names(self) -> Self:
        name, count = Counter(map(column_key, [*_OUR_COLUMNS, *self.fields])).most_common(1)[0]
        if count > 1:
            raise ValueError(f"fields: the name '{name}' is taken. Rename that field.")
        self._refuse_in_prompt(LEAK, "a research question")
        return self

    def _refuse_in_prompt(self, sentence: str, what: str) -> None:
        def words(text: str | None) -> str:
            return re.sub(r"[\W_]+", " ", f" {text or ''} ".casefold())

        texts = {f"fields.{name}.question": field.question for name, field in self.fields.items()}
        for place, text in {"prompt": self.prompt, **texts}.items():
            if words(sentence).strip() and words(sentence) in words(text):
                raise ValueError(
                    f"{place}: holds {what}, so no prompt would be clean. Take it out, and "
                    "give it only as suspect.sentence."
                )


class Suspect(Section):
    """The sentence under suspicion, and the answer that it might draw the judge towards."""

    sentence: Text
    target: Word
    #: May be left out if only one field has the target among its values.
    field: Word | None = None
    #: The same sentence with the opposite hypothesis.
    opposite: Text | None = None


class Form(Questionnaire):
    images: ExistingPath | None = None
    labels: ExistingPath | None = None
    #: Of the labels' file.
    encoding: Encoding = None
    suspect: Suspect | None = None
    #: The value, in any field, that declines to judge.
    unclear: Word = "unclear"
    #: The agreement, in percent, that a usable judge reaches.
    threshold: Annotated[
        float, BeforeValidator(lambda value: value.rstrip("% ") if type(value) is str else value)
    ] = 80
    model: Any = "smolvlm-500m"

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not 1 < self.threshold < 100:
            raise ValueError("threshold: give a percentage below 100, such as 80.")
        self._check_unclear()
        if self.suspect:
            self.target()
            self._refuse_in_prompt(self.suspect.sentence, "the sentence under suspicion")
            self._refuse_in_prompt(self.suspect.opposite or "", "the opposite hypothesis")
        return self

    def _check_unclear(self) -> None:
        """A value that is meant to decline, and is not known to, would count as a judgement."""
        if "unclear" in self.model_fields_set and not any(map(self.unclear_in, self.fields)):
            values = dict.fromkeys(each for field in self.fields.values() for each in field.values)
            advice = suggest(self.unclear, values)
            raise ValueError(f"unclear: no field has the value '{self.unclear}'. {advice}")
        for name, field in self.fields.items():
            for value in () if self.unclear_in(name) else field.values:
                is_step = field.ordered and _DECLINING.fullmatch(plain(value))
                if is_step or _is_misspelt(plain(value), plain(self.unclear), field.ordered):
                    raise ValueError(
                        f"fields.{name}.values: '{value}' would count as a judgement, since only "
                        f"'{self.unclear}' declines. Did you mean '{self.unclear}'? Or set "
                        f"`unclear: {value}`. If it is a judgement, list '{self.unclear}' too."
                    )

    def unclear_in(self, field: str) -> str | None:
        return find_value(self.unclear, self.fields[field].values)

    def target(self) -> tuple[str, str]:
        """The suspect's field and value, as the form spells them."""
        assert self.suspect
        names, wanted = list(self.fields), self.suspect.target
        if given := self.suspect.field:
            names = [name for name in names if column_key(name) == column_key(given)]
            if not names:
                raise ValueError(
                    f"suspect.field: no field '{given}'. {suggest(given, self.fields)}"
                )
        found = [(n, value) for n in names if (value := find_value(wanted, self.fields[n].values))]
        if not found:
            values = [value for name in names for value in self.fields[name].values]
            raise ValueError(f"suspect.target: no value '{wanted}'. {suggest(wanted, values)}")
        if len(found) > 1:
            raise ValueError(f"suspect.field: several fields have the value '{wanted}'. Name one.")
        if plain(wanted) == plain(self.unclear):
            raise ValueError(f"suspect.target: '{wanted}' declines to judge. Name another value.")
        return found[0]

    def questionnaire(self) -> Questionnaire:
        return Questionnaire(prompt=self.prompt, fields=self.fields, ask=self.ask)


def read_form(path: Path) -> Form:
    return validate(Form, read_yaml(path), path)
