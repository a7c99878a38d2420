"""The public surface of vbias, as data. Run as a module, it records this version's."""

import argparse
import inspect
import json
import typing
from functools import reduce
from pathlib import Path

import pydantic

import vbias
from vbias import claims, cli, studies
from vbias.models.local.spec import TransformersSpec
from vbias.models.remote.spec import OpenAISpec
from vbias.paths import SHIPPED
from vbias.run.params import Params
from vbias.studies.judge.form import Form

FUNCTIONS = [
    *("load", "effects", "ledger", "released", "images.load_image", "Study", "Claim", "Stimulus"),
    *("Trial", "parsing.parse_choice", "parsing.parse_number", "parsing.parse_label"),
    *("studies.conflict.degrade_text", "studies.conflict.apply_noise_level"),
]


def flags(parser, words=()):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name in action.choices:
                each = action.choices[name] if words else _subparser(name)
                yield from flags(each, (*words, name))
        else:
            for flag in action.option_strings or [action.metavar or action.dest]:
                yield " ".join([*words, flag])


def _subparser(name):
    return cli._parser(name)._subparsers._group_actions[0].choices[name]


def keys(schema, within=""):
    """Every key, and every word that one allows."""
    for name, field in schema.model_fields.items():
        yield f"{within}{name}"
        yield from _inside(field.annotation, f"{within}{name}")


def _inside(annotation, place):
    if typing.get_origin(annotation) is typing.Literal:
        yield from (f"{place}: {word}" for word in typing.get_args(annotation))
    elif isinstance(annotation, type) and issubclass(annotation, pydantic.BaseModel):
        yield from keys(annotation, f"{place}.")
    else:
        for each in typing.get_args(annotation):
            yield from _inside(each, place)


def arguments(name):
    function = reduce(getattr, name.split("."), vbias)
    return [
        each.name + ("" if each.default is each.empty else f"={each.default!r}")
        for each in inspect.signature(function).parameters.values()
    ]


def surface():
    schemas = {"": Params, "form.": Form, "transformers.": TransformersSpec, "openai.": OpenAISpec}
    schemas |= {f"{name}.": studies.get(name).params for name in studies.NAMES}
    return {
        "functions": {name: arguments(name) for name in FUNCTIONS},
        "flags": sorted(flags(cli._parser(None))),
        "keys": sorted({key for name, schema in schemas.items() for key in keys(schema, name)}),
        "presets": sorted(path.stem for path in SHIPPED.glob("params/**/*.yaml")),
        "ledger": list(claims.COLUMNS),
    }


if __name__ == "__main__":
    record = Path(__file__).parent / f"fixtures/surface-{vbias.__version__}.json"
    record.write_text(json.dumps(surface(), indent=1) + "\n")
