"""Small designs for testing the runner and the backends apart from any study."""

from PIL import Image

from tests.support import make_params
from vbias.design import Design
from vbias.run import runner
from vbias.run.designs import for_every_model
from vbias.run.frames import read_unparsed
from vbias.trial import Stimulus, Trial

RENDERED = []
RESULT_COLUMNS = ["item", "condition", "reply", "finish", "option_logprobs", "error"]


def square(shade, side=8):
    RENDERED.append(shade)
    return Image.new("RGB", (side, side), (shade % 256, shade // 256, 0))


def trials(items, conditions=4):
    return [
        Trial(
            f"item-{item}",
            f"condition-{condition}",
            f"Question {item}.{condition}",
            image=Stimulus(square, item),
            max_tokens=4,
            options=("A", "B", "C"),
        )
        for item in range(items)
        for condition in range(conditions)
    ]


def run(out, specs, design, **options):
    specs = specs if isinstance(specs, list) else [specs]
    params = make_params(specs, {}, **options)
    return runner.run(params, out, for_every_model(params, {"toy": Design(design)}))


def results(out):
    return read_unparsed(out, "toy")


def ask(spec, *asked):
    """The outcomes of these trials in their order, straight from the backend."""
    model = spec.resolve()
    requests = [model.request(trial, trial.image and trial.image.recipe) for trial in asked]
    outcomes = {request.key: outcome for request, outcome in model.spec.open().answer(requests)}
    return [outcomes[request.key] for request in requests]
