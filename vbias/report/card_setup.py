"""What a model card says of how it was made: the model, the versions and the params."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from vbias.design import Data
from vbias.io.config import dump_yaml
from vbias.models.base import ModelSpec
from vbias.report.public import StandIns, last_step
from vbias.run import origins
from vbias.run.asks import Needs, composed, is_path
from vbias.run.catalogue import SCHEMAS

#: Keys of a model's file that shape no reply.
_HOW_IT_RUNS = {
    *("name", "label", "max_requests", "prices", "image_tokens", "device", "batch_size"),
    *("concurrency", "timeout", "retries"),
}
_EVERYWHERE = ("vbias", "python", "pillow", "numpy", "pandas", "scipy", "statsmodels")
_BY_BACKEND = {
    "transformers": ("torch", "torchvision", "transformers", "peft"),
    "openai": ("openai",),
}
#: How the revision of a folder starts.
_OF_FILES = "content-"


def id_of(spec: Data, key: str) -> str | None:
    """That of its `model` or `adapter`, unless it is a path."""
    return spec[key] if spec.get(key) and last_step(spec[key]) == spec[key] else None


def name_of(spec: Data) -> str | None:
    """Its label, or else an id that is its own, or else a name that is not its folder's."""
    own_id = id_of(spec, "adapter" if spec.get("adapter") else "model")
    # A name is often a file's, such as "vllm", which says less than an id.
    name = spec["name"] != last_step(spec["model"]) and spec["name"]
    names = (spec["label"], spec["backend"] not in ("baseline", "python") and own_id, name)
    return next((" ".join(each.split()) for each in names if each and not is_path(each)), None)


def identity(spec: Data, description: Data, served: Iterable[str]) -> dict[str, str]:
    """The rows that say exactly which model it is."""

    def exactly(key: str, revision: str | None) -> str:
        if (revision or "").startswith(_OF_FILES):
            return f"local files, whose hash is {str(revision).removeprefix(_OF_FILES)}"
        name = id_of(spec, key) or "its name is private"
        return f"{name}, revision {revision}" if revision else name

    if spec.get("adapter"):
        rows = {"Base model": exactly("model", spec["revision"])}
        rows["Adapter"] = exactly("adapter", spec["adapter_revision"])
    else:
        rows = {"Model": exactly("model", spec["revision"])}
    rows["The hash of its code"] = description.get("code", "")
    rows["The server answered as"] = ", ".join(served)
    rows["Precision"] = ", ".join(filter(None, map(spec.get, ("dtype", "quantize"))))
    return {row: said for row, said in rows.items() if said}


def versions(runs: Sequence[Data], stored_at: Iterable[str], backend: str) -> dict[str, str]:
    """Of those of a model's runs that stored replies at these times, not of a later rerun."""
    starts = set(origins.asking(runs, stored_at)) or {runs[-1]["started_at"]}
    each = [run.get("versions", {}) for run in runs if run["started_at"] in starts]
    return {
        name: " and ".join(found)
        for name in (*_EVERYWHERE, *_BY_BACKEND.get(backend, ()))
        if (found := dict.fromkeys(own[name] for own in each if name in own))
    }


def params_text(
    needs: Needs,
    specs: Mapping[str, Data],
    schemas: Mapping[str, type[BaseModel]],
    options: Data,
    stand_ins: StandIns,
) -> str:
    """A short params file for the plain arm. `needs` and `specs` go by the labels to show."""
    files = {}
    for label, spec in specs.items():
        short = _without_defaults(spec, SCHEMAS.get(spec["backend"], ModelSpec))
        short = {k: v for k, v in short.items() if k not in _HOW_IT_RUNS and not _is_hash(v)}
        backend = {"backend": spec["backend"]} if spec["backend"] != "transformers" else {}
        named = {"label": label} if label != spec["model"] else {}
        files[label] = named | backend | stand_ins.params(short)
    plain = {
        label: {
            study: [ask._replace(interventions=[]) for ask in asks] for study, asks in own.items()
        }
        for label, own in needs.items()
    }
    params = composed(plain, files)
    for part in (params, *params["parts"]):
        part["studies"] = {
            study: stand_ins.params(_without_defaults(section, schemas[study]))
            for study, section in part["studies"].items()
        }
    parts = params.pop("parts")
    shown = {key: value for key, value in (params | options | {"parts": parts}).items() if value}
    return dump_yaml(to_jsonable_python(shown)).rstrip()  # a copy, or YAML would use aliases


def _is_hash(value: Any) -> bool:
    """A folder's revision would not fit the same files on the Hub."""
    return isinstance(value, str) and value.startswith(_OF_FILES)


def _without_defaults(written: Data, schema: type[BaseModel]) -> Data:
    defaults = {
        key: to_jsonable_python(
            field.get_default(call_default_factory=True, validated_data=written)
        )
        for key, field in schema.model_fields.items()
        if not (field.is_required() or (key == "items" and written.get(key)))
    }
    return {k: v for k, v in written.items() if k not in defaults or v != defaults[k]}
