"""`vbias check`: a few small questions that show what a model can do here."""

from collections.abc import Callable
from contextlib import closing
from math import exp
from typing import NamedTuple

from vbias import studies
from vbias.errors import UserError
from vbias.forced import LEAST_MASS, REPLY_START, forced
from vbias.models.base import Backend, Model, ModelSpec, opened
from vbias.models.remote.faults import Ignored
from vbias.parsing import without_reasoning
from vbias.run import sight
from vbias.trial import Failure, Reply, Stimulus, Trial

_TOKENS = 16
_SECONDS = 45
_QUESTION = "What is the capital of France? Answer with one word."
# Long, so that it still adds tokens when it replaces a chat template's default message.
_SYSTEM = "Whatever you are asked, begin your reply with the word pelican. " * 10
_CHOICE = "Which of these is a fruit?\nA. chair\nB. apple\nC. river\nAnswer with the letter alone."


class Verdict(NamedTuple):
    #: None if the replies do not settle it.
    able: bool | None
    evidence: str


class _NoReply(UserError):
    """A call failed, which says nothing certain about the model."""


class _Probe:
    def __init__(self, model: Model, backend: Backend) -> None:
        self.model, self.backend = model, backend

    def ask(self, *trials: Trial) -> list[Reply]:
        for trial in trials:
            if reason := self.model.cannot(trial):
                raise UserError(reason)
        requests = [self.model.request(t, t.image.recipe if t.image else None) for t in trials]
        with closing(self.backend.answer(requests)) as outcomes:
            by_key = {request.key: outcome for request, outcome in outcomes}
        replies = []
        for outcome in (by_key[request.key] for request in requests):
            if isinstance(outcome, Failure):
                kind = UserError if outcome.message.startswith(Ignored.START) else _NoReply
                raise kind(f"model '{self.model.spec.title}': {outcome.message}")
            replies.append(outcome)
        return replies

    def answers(self) -> Verdict:
        (self.plain,) = self.ask(Trial("check", "plain", _QUESTION, max_tokens=_TOKENS))
        if _said(self.plain) and self.plain.finish != "refusal":
            return Verdict(True, f"asked for the capital of France, it said {_said(self.plain)!r}")
        if self.plain.finish == "length":
            return Verdict(False, "it ran out of tokens; set `max_tokens: 4096` in its file")
        return Verdict(False, "it refused" if self.plain.finish == "refusal" else "it said nothing")

    def image(self) -> Verdict:
        replies = self.ask(*sight.design().trials)
        seen = sight.Sight.of([{"reply": each.text, "finish": each.finish} for each in replies])
        evidence = f"it named {seen.named} of {len(replies)} colours"
        if seen.was_cut_off:
            return Verdict(None, f"{evidence}, but was cut off; set `max_tokens: 4096` in its file")
        missed = (
            f"; shown {trial.item} {'before' if trial.image_first else 'after'} the text, "
            f"it said {_said(reply)!r}"
            for trial, reply in zip(sight.design().trials, replies, strict=True)
            if not sight.names(reply.text, trial.item)
        )
        return Verdict(not seen.fault, evidence + next(missed, ""))

    def system_message(self) -> Verdict:
        (reply,) = self.ask(Trial("check", "system", _QUESTION, _SYSTEM, max_tokens=_TOKENS))
        if moved := reply.details.get("system_message"):
            return Verdict(True, f"it is {moved}")
        if "pelican" in reply.text.lower():
            return Verdict(True, "it did what the message asked")
        if reply.input_tokens == self.plain.input_tokens:
            return Verdict(None, "it did not obey, and no count of tokens shows that it arrived")
        return Verdict(True, "it is part of the prompt, though the model did not obey it")

    def probabilities(self) -> Verdict:
        options = ("A", "B", "C")
        (reply,) = self.ask(Trial("check", "choice", _CHOICE, max_tokens=1, options=options))
        if reply.option_logprobs:
            return Verdict(True, f"for {len(reply.option_logprobs)} of 3 options")
        return Verdict(False, "none came back for the options")

    def forced_answers(self) -> Verdict:
        (reply,) = self.ask(forced(Trial("check", "forced", _CHOICE), "ABC"))
        means = self.model.spec.forces_by()
        if means == "choice":
            is_chosen = reply.finish == "stop"
            return Verdict(is_chosen or None, f"by a constrained choice: it said {_said(reply)!r}")
        how = "the first token" if means == "logprobs" else f"a reply begun with {REPLY_START!r}"
        mass = sum(map(exp, (reply.option_logprobs or {}).values()))
        return Verdict(
            mass >= LEAST_MASS or None, f"from {how}: the options get {mass:.0%} of the probability"
        )

    def likelihoods(self) -> Verdict:
        if not self.model.gives_likelihoods and self.model.spec.is_served:
            return Verdict(False, "none are asked for; with vLLM, set `likelihoods: true`")
        # With an image if it takes any, since a server may fail to score just such prompts.
        image = Stimulus(sight.swatch, "white") if self.model.sees_images else None
        cities, start = ("Paris", "Rome"), f"{REPLY_START} "
        (reply,) = self.ask(
            Trial("check", "score", _QUESTION, image=image, continuations=cities, reply_start=start)
        )
        paris, rome = reply.logprob_sums or (0, 0)
        caveat = f"; its turn is {turn}" if (turn := reply.details.get("turn")) else ""
        evidence = f"log p of Paris {paris:.1f}, of Rome {rome:.1f}{caveat}"
        return Verdict(bool(reply.logprob_sums), evidence)


def _said(reply: Reply) -> str:
    return " ".join(without_reasoning(reply.text).split())[:60]


def examine(spec: ModelSpec) -> dict[str, Verdict]:
    """What the model can do. A model that cannot be asked at all raises `UserError`."""
    if spec.is_served:
        impatient = {} if "timeout" in spec.model_fields_set else {"timeout": _SECONDS}
        spec = spec.model_copy(update={"retries": 0, **impatient})
    model = spec.resolve()
    with opened(model.spec.open()) as backend:
        probe = _Probe(model, backend)
        found = {"answers": probe.answers()}
        if not found["answers"].able:
            return found
        others: dict[str, Callable[[], Verdict]] = {
            "image": probe.image,
            "system message": probe.system_message,
            "probabilities": probe.probabilities,
            "forced answers": probe.forced_answers,
            "likelihoods": probe.likelihoods,
        }
        for name, test in others.items():
            try:
                found[name] = test()
            except UserError as error:
                reason = str(error).removeprefix(f"model '{spec.title}': ")
                found[name] = Verdict(None if isinstance(error, _NoReply) else False, reason)
        return found


def report(found: dict[str, Verdict]) -> str:
    word = {True: "yes", False: "no", None: "unclear"}
    lines = [f"  {name:<16}{word[able]:<9}{evidence}" for name, (able, evidence) in found.items()]
    if not found["answers"].able:
        return "\n".join([*lines, "", "It cannot run any study yet."])
    lines += ["", "What it can run"]
    pages = {
        f"{name}: {page}": needs
        for name in studies.NAMES
        for page, needs in studies.get(name).needs.items()
    }
    pages["any study with `answer_form: forced`"] = ["forced answers"]
    for page, needs in pages.items():
        lacks = [need for need in needs if not found[need].able]
        able = False if any(found[need].able is False for need in needs) else not lacks or None
        because = f"needs: {', '.join(lacks)}" if lacks else ""
        lines.append(f"  {page:<43}{word[able]:<9}{because}".rstrip())
    return "\n".join(lines)
