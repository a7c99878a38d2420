"""Reading the YAML files that users write, and explaining what is wrong with them."""

import io
import os
from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, TypeVar

import pydantic
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, MappingNode, Node, SafeConstructor, SequenceNode, YAMLError

from vbias.errors import UserError, suggest

MAX_BYTES = 256_000
MAX_VALUES = 20_000
MAX_DEPTH = 20


class Section(pydantic.BaseModel):
    """A mapping in a user's file. Keys match in any letter case; unknown ones are refused."""

    model_config = pydantic.ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )
    #: For a study's section: whether a model's trials on one task must all have one `source`.
    has_one_source: ClassVar[bool] = False

    @classmethod
    def files_behind(cls, stored: Mapping[str, Any]) -> list[Path]:
        """The inputs that a section, as it is stored, names only through another file."""
        return []

    @pydantic.model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return {} if data is None else data
        tidy: dict[str, Any] = {}
        for written, value in data.items():
            key = key_of(written)
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{written}'. {suggest(key, cls.model_fields)}")
            if key in tidy:
                raise ValueError(f"the key '{key}' is given twice. Remove one.")
            tidy[key] = value
        return tidy


def key_of(written: object) -> str:
    return str(written).strip().lower().replace("-", "_")


def beside(path: str | Path, folder: Path) -> Path:
    """A path as a file in `folder` means it: from there, or else from the working folder."""
    given = Path(os.path.expanduser(path))  # noqa: PTH111 - pathlib raises for an unknown user
    return (given if given.exists() and not (folder / given).exists() else folder / given).resolve()


def folder_of(info: pydantic.ValidationInfo) -> Path:
    """The folder of the file that is being validated."""
    return (info.context or {}).get("folder", Path())


def name_or_file(value: object, names: Collection[str], info: pydantic.ValidationInfo) -> str:
    """One of a study's sources by its name, or else the absolute path of a file."""
    written = str(value).strip()
    if written.lower() in names:
        return written.lower()
    if not ((path := beside(written, folder_of(info))).exists() and written):
        advice = suggest(written, names)
        raise ValueError(f"there is no file {path}, and no source '{written}'. {advice}")
    return str(path)


def _existing(path: Path, info: pydantic.ValidationInfo) -> Path:
    found = beside(path, folder_of(info))
    if not found.exists():
        raise ValueError(f"{found} does not exist. Give the path from this file's folder.")
    return found


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    if value is None:
        return []
    return value if isinstance(value, list | tuple) else [value]


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"give a whole number, not {str(value).lower()}.")
    return value


ExistingPath = Annotated[Path, pydantic.AfterValidator(_existing)]
Count = Annotated[int, pydantic.BeforeValidator(_not_boolean), pydantic.Field(gt=0, le=10**7)]
ANY_CASE = pydantic.BeforeValidator(_lower)  # Annotated[Literal[...], ANY_CASE]
ONE_OR_MORE = pydantic.BeforeValidator(_listed)  # Annotated[list[...], ONE_OR_MORE]
DISTINCT = pydantic.AfterValidator(lambda values: list(dict.fromkeys(values)))
AnswerForm = Annotated[Literal["free", "forced"] | None, ANY_CASE]


class _Typed:
    """A number such as 1.10 or 0123, which a field that is text takes as it was typed."""

    text: str

    def __str__(self) -> str:
        return self.text


class _TypedInt(_Typed, int):
    pass


class _TypedFloat(_Typed, float):
    pass


class _AsTyped(SafeConstructor):
    """So that `revision: 1.10` and `revision: 2026-01-05` need no quotes."""

    def construct_number(self, node: Node) -> Any:
        number = SafeConstructor.yaml_constructors[node.tag](self, node)
        if str(number) == node.value:
            return number
        typed = _TypedInt(number) if isinstance(number, int) else _TypedFloat(number)
        typed.text = node.value
        return typed


_AsTyped.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)
_AsTyped.add_constructor("tag:yaml.org,2002:int", _AsTyped.construct_number)
_AsTyped.add_constructor("tag:yaml.org,2002:float", _AsTyped.construct_number)


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a YAML 1.2 file, in which `no` and `on` are words."""
    if not path.is_file():
        raise UserError(f"{path}: no such file.")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path}: larger than {MAX_BYTES // 1000} kB. Is it the right file?")
    too_big = f"{path}: more than {MAX_VALUES} values or {MAX_DEPTH} levels. Simplify it."
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _AsTyped
    try:
        # Measured before it is built, since building copies what each merge key names.
        root = yaml.compose(path)
        depths = list(islice(_depths(root), MAX_VALUES + 1))
        if len(depths) > MAX_VALUES or max(depths) > MAX_DEPTH:
            raise UserError(too_big)
        data = root and yaml.constructor.construct_document(root)
    except (YAMLError, ValueError, TypeError, KeyError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise UserError(
            f"{place}: not valid YAML ({problem}). Save it as UTF-8, indent with spaces "
            "(not tabs or no-break spaces), and put quotes around text that holds a colon."
        ) from error
    except RecursionError as error:
        raise UserError(too_big) from error
    if not isinstance(data, dict):
        raise UserError(f"{path}: expected lines of the form 'key: value'.")
    return data


def _depths(node: Node | None, depth: int = 0) -> Iterator[int]:
    """The depth of each value, as often as aliases repeat it."""
    yield depth
    if isinstance(node, SequenceNode) and depth <= MAX_DEPTH:
        for child in node.value:
            yield from _depths(child, depth + 1)
    elif isinstance(node, MappingNode) and depth <= MAX_DEPTH:
        for key, value in node.value:
            yield from islice(_depths(key, depth + 1), 1, None)  # a key may be a list
            if key.tag == "tag:yaml.org,2002:merge":
                for merged in value.value if isinstance(value, SequenceNode) else [value]:
                    yield from _depths(merged, depth)
            else:
                yield from _depths(value, depth + 1)


def dump_yaml(data: Mapping[str, Any]) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 1000
    yaml.dump(dict(data), text)
    return text.getvalue()


S = TypeVar("S", bound=pydantic.BaseModel)


def validate(schema: type[S], data: Any, file: Path, *within: str) -> S:
    """Check `data`, found in `file` under the keys `within`."""
    try:
        return schema.model_validate(data, context={"folder": file.parent})
    except pydantic.ValidationError as error:
        # A default that depends on a faulty key is no fault of its own.
        faults = [each for each in error.errors() if each["type"] != "default_factory_not_called"]
        problems = [_explain(problem, within) for problem in faults[:20]]
        raise UserError("\n".join(f"{file}: {problem}" for problem in problems)) from error


def _explain(problem: ErrorDetails, within: tuple[str, ...]) -> str:
    place = ".".join(str(part) for part in (*within, *problem["loc"]))
    given = repr(problem["input"])[:60]
    match problem["type"]:
        case "value_error":
            reason = problem["msg"].removeprefix("Value error, ")
        case "missing":
            reason = "this key is required. Add it."
        case "literal_error":
            valid = problem["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            reason = f"{given} is not allowed. {suggest(problem['input'], valid)}"
        case "string_type" if isinstance(problem["input"], bool):
            reason = "YAML reads true and false as no text. Put quotes around it."
        case "model_type" | "dict_type":
            reason = f"expected keys and values, as in {{key: value}}, not {given}."
        case _:
            reason = f"{problem['msg']}, not {given}."
    return f"{place}: {reason}" if place else reason
