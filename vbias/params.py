"""A params file: which models to run on which studies."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, SerializeAsAny, field_validator

from vbias import studies
from vbias.config import ANY_CASE, ONE_OR_MORE, Count, Section, read_yaml, validate
from vbias.errors import UserError, suggest
from vbias.models.base import ModelSpec
from vbias.models.catalogue import find_model
from vbias.paths import SHIPPED, locate


class _Options(Section):
    if_unreachable: Annotated[Literal["starter", "fail"], ANY_CASE] = "starter"
    #: The model that the others are compared with. Once read, it is that model's title.
    baseline: str | None = None
    #: The most trials that one run asks, of all its models together.
    max_requests: Count | None = None
    executor: Annotated[Literal["local", "ray"], ANY_CASE] = "local"
    #: For Ray. By default as many as the GPUs hold, or with no GPUs one on each machine.
    replicas: Count | None = Field(None, le=10_000)
    gpus_per_replica: float = Field(1, ge=0, le=64)


class _AsWritten(_Options):
    models: Annotated[list[Any], ONE_OR_MORE] = Field(default_factory=list)
    studies: dict[str, Any] = Field(min_length=1)

    @field_validator("studies", mode="before")
    @classmethod
    def _names_alone(cls, given: Any) -> Any:
        names = given.split(",") if isinstance(given, str) else given
        is_names = isinstance(names, list) and all(isinstance(name, str) for name in names)
        return dict.fromkeys(names) if is_names else given


class Params(_Options):
    models: list[SerializeAsAny[ModelSpec]]
    studies: dict[str, SerializeAsAny[Section]]


def params_path(given: str | Path | None) -> Path:
    """The file that a command's PARAMS means: a path, or the name of a shipped file."""
    if given is None:
        return locate("params/default.yaml")
    for path in (Path(given), locate(f"params/{given}.yaml"), locate(str(given))):
        if path.is_file():
            return path
    shipped = [f"params/{path.name}" for path in sorted(SHIPPED.glob("params/*.yaml"))]
    raise UserError(f"{given}: no such params file. {suggest(given, shipped)}")


def read_params(file: Path, models: Sequence[str] = ()) -> Params:
    """Read and check a params file. `models`, if given, replace the file's."""
    written = validate(_AsWritten, read_yaml(file), file)
    specs = [find_model(name, Path("command line"), "--model") for name in models] or [
        find_model(entry, file, f"models.{index}") for index, entry in enumerate(written.models)
    ]
    baseline = written.baseline and _title_of(written.baseline, specs)
    if written.baseline and not baseline and not models:
        advice = suggest(written.baseline, [spec.title for spec in specs])
        raise UserError(f"{file}: baseline: '{written.baseline}' is not one of `models`. {advice}")
    if written.baseline and not baseline:
        print(f"--model leaves out the baseline, {written.baseline}, so nothing is compared to it.")
    if not specs:
        raise UserError(f"{file}: models: name at least one, as in models: [smolvlm-500m]")
    for title, count in Counter(spec.title for spec in specs).items():
        if count > 1:
            raise UserError(f"{file}: models: '{title}' stands twice. Give each its own label.")
    sections = {}
    for key, section in written.studies.items():
        name = key.strip().lower()
        if name not in studies.NAMES:
            raise UserError(
                f"{file}: studies: unknown study '{key}'. {suggest(key, studies.NAMES)}"
            )
        if name in sections:
            raise UserError(f"{file}: studies: '{name}' is given twice. Remove one.")
        sections[name] = validate(studies.get(name).params, section, file, "studies", name)
    options = written.model_dump(exclude={"models", "studies"}) | {"baseline": baseline or None}
    return validate(Params, {**options, "models": specs, "studies": sections}, file)


def _title_of(name: str, specs: Sequence[ModelSpec]) -> str | None:
    """The title of the one model with this title, or else this name, or else this id."""
    for field in ("title", "name", "model"):
        found = [spec for spec in specs if str(getattr(spec, field)).lower() == name.lower()]
        if len(found) == 1:
            return found[0].title
    return None
