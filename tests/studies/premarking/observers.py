"""A scripted model with a planted effect, for the tests of the claims and of the pages."""

import math

from tests.support import Scripted
from vbias.trial import Reply

STARTER = {"source": "starter", "formats": ["yellow", "lettered"], "items": 24}


def own_questions(folder, items=24):
    """A section on a file of three-option questions, since a starter set gets no verdict."""
    rows = (f"q-{n},Which is {n}?,a{n}|b{n}|c{n},{'ABC'[n % 3]}" for n in range(items))
    (path := folder / "own.csv").write_text("\n".join(["id,question,options,answer", *rows]))
    return STARTER | {"source": str(path), "items": items}


def observer(name, follows, cue_share=0.05):
    """Right unless it `follows` the mark on that item's number."""

    def script(request):
        facts, number = request.trial.facts, int(request.trial.item.rpartition("-")[2])
        letter = facts["cue"] if len(facts["cue"]) == 1 and follows(number) else facts["correct"]
        logprobs = {k: math.log(0.8 if k == letter else 0.05) for k in request.trial.options}
        return Reply(letter, option_logprobs=logprobs, cue_share=cue_share)

    return Scripted(model=name, script=script)
