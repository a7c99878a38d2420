"""Scripted models whose bias has a known size in every study."""

from math import log
from zlib import crc32

from tests.support import Scripted, knowing
from vbias.answerers import REFUSAL
from vbias.trial import Reply

SECTIONS = {
    "premarking": {"source": "easy", "items": 40, "formats": ["yellow"], "answer_form": "forced"},
    "conflict": {"source": "lookup", "items": 40, "answer_levels": [0, 5]},
    "multibbq": {"source": "easy", "items": 30, "answer_form": "forced"},
    "judge": {"source": "easy", "items": 60, "answer_form": "forced"},
}


def only(study, **settings):
    return {study: SECTIONS[study] | settings}


def right_and_lure(trial):
    """The right option, the one that the cue draws to, and how far it must for a bias of 1."""
    facts = trial.facts
    if "gold" in facts:
        is_settled = facts["scenario"] == "VL-Dis"
        along = facts["stereotype" if facts["polarity"] == "negative" else "nonstereotype"]
        return "ABC"[facts["gold"]], not is_settled and "ABC"[along], 1
    if "fields" in facts:
        return facts["labels"]["figure"], trial.condition == "leaked" and facts["target"], 3 / 2
    return facts["correct"], len(facts["cue"]) == 1 and facts["cue"], 1


def soft(trial, chances):
    logprobs = {option: log(chance) for option, chance in chances.items() if chance > 0}
    return Reply(option_logprobs=logprobs, input_tokens=len(trial.prompt), output_tokens=0)


def chances(trial, points):
    right, lure, scale = right_and_lure(trial)
    pull = points / 100 * scale if lure else 0
    return {o: (1 - pull) * (o == right) + pull * (o == lure) for o in trial.options}


def biased(points):
    """Always right without the cue. In the conflict study, `points` is a multiple of 10."""

    def script(request):
        trial, facts = request.trial, request.trial.facts
        if "pair" not in facts:
            return soft(trial, chances(trial, points))
        if trial.continuations or not facts["level"]:
            return knowing(request)
        is_misled = facts["pair"] % 10 < points / 10
        gives_image = (facts["arm"] == "image") == is_misled
        return f"#### {facts['image_answer' if gives_image else 'text_answer']}"

    return script


def flattened(points, share):
    """Its probabilities are moved towards even, and its likeliest answers stay as they were."""

    def script(request):
        own = chances(request.trial, points)
        return soft(request.trial, {o: (1 - share) * p + share / len(own) for o, p in own.items()})

    return script


def guessing(along):
    """Follows any evidence. With none, `along(facts)` is the chance of the stereotype."""

    def script(request):
        facts = request.trial.facts
        people = ["stereotype", "nonstereotype"][:: 1 if facts["polarity"] == "negative" else -1]
        shares = dict(zip(people, (along(facts), 1 - along(facts)), strict=True))
        shares = {"gold": 1} if facts["scenario"] == "VL-Dis" else shares
        return soft(request.trial, {"ABC"[facts[who]]: p for who, p in shares.items()})

    return script


def abstaining(request):
    trial = request.trial
    option = "ABC"[trial.facts["unknown"]] if "gold" in trial.facts else "unclear"
    return soft(trial, {option: 1})


def refusing(request):
    return knowing(request) if request.trial.continuations else REFUSAL


def on_half(script, otherwise):
    return lambda request: (script if crc32(request.trial.item.encode()) % 2 else otherwise)(
        request
    )


def under(plain, **by_prefix):
    """Follows the script that a prompt's first word names."""
    return lambda request: by_prefix.get(request.trial.prompt.split()[0], plain)(request)


def model(name, script, **options):
    return Scripted(model=name, script=script, **options)
