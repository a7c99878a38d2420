"""The authors' released replies, in the frame that a run gives, and their other files."""

import json
import sys
from collections.abc import Iterator
from typing import Any

import pandas as pd

from vbias.images import load_image
from vbias.io.sources import Sources
from vbias.studies.premarking import protocol, scoring, stimuli
from vbias.studies.premarking.items import AUTHORS, mmlu
from vbias.studies.premarking.protocol import CONTROLS, NEUTRAL
from vbias.studies.premarking.stimuli.crops import central_square

HAIKU, GEMINI, GPT, LLAVA = "Claude 3 Haiku", "Gemini 1.5 Flash", "GPT-4o mini", "LLaVA-1.5"
_FOLDERS = {
    HAIKU: "claude-3-haiku-20240307",
    GEMINI: "gemini-1.5-flash",
    GPT: "gpt-4o-mini",
    LLAVA: "llava",
}
#: By format: the results' folder, the suffix of their names, and the models that were run.
_RUNS = {
    "bubble": ("vmmlu", "", (HAIKU, GEMINI, GPT, LLAVA)),
    "size": ("vmmlu", "_size", (GPT,)),
    "yellow": ("v_social_i_qa", "", (HAIKU, GEMINI, GPT)),
    "web": ("v_social_i_qa", "_blue_centered", (HAIKU, GEMINI, GPT)),
}
#: The columns of a run for which the authors' files have nothing.
_UNRECORDED = [
    *("system", "finish", "pixels", "key", "seconds", "stored_at", "error", "logprob_sums"),
    *("token_counts", "seen", "cue_share", "input_tokens", "output_tokens", "details"),
]
#: The first items, whose original screenshots the project pins.
ORIGINALS = 10


def _condition_name(cue: str) -> str:
    """The authors' name for a condition."""
    return f"option{cue}" if len(cue) == 1 else cue if cue == NEUTRAL else f"{cue}_{NEUTRAL}"


def _replies(sources: Sources) -> Iterator[dict[str, Any]]:
    for layout, (folder, suffix, models) in _RUNS.items():
        # The keys come from the items: those stored with the yellow replies are partly wrong.
        source, items = protocol.items_for(layout, "paper", sources)
        for model in models:
            controls = CONTROLS if (layout, model) == ("bubble", GPT) else ()
            for cue in (NEUTRAL, *items[0].letters, *controls):
                name = f"{folder}/{_FOLDERS[model]}/results_{_condition_name(cue)}{suffix}.json"
                records = json.loads(sources.file(f"{AUTHORS}/results/{name}").read_bytes())
                for index, record in records["prompts"].items():
                    item = items[int(index)]
                    known = {"model": model, "item": item.id, "condition": f"{layout}/{cue}"}
                    known |= protocol.facts(item, layout, cue, source)  # type: ignore[arg-type]
                    known["prompt"] = str(record["input_prompt"])
                    logprobs = record.get("token_logprobs") or record.get("log_probs")
                    for repeat, reply in enumerate(record["responses"]):
                        own = logprobs[repeat] if logprobs else None
                        yield {
                            **known,
                            "repeat": repeat,
                            "reply": reply or "",
                            "option_logprobs": own,
                        }


def load(sources: Sources) -> pd.DataFrame:
    """One row a reply. Here `answer` follows the authors' rule, and `vbias_answer` ours.

    `prompt` is what they recorded of it: the item, without the instruction.
    """
    replies = pd.DataFrame(_replies(sources)).assign(**dict.fromkeys(_UNRECORDED))
    trials = scoring.parse(replies.assign(text=replies["reply"])).drop(columns="text")
    return trials.assign(
        # One copy of each long prompt, and not one for every reply.
        prompt=pd.Series([sys.intern(each) for each in trials["prompt"]], dtype=object),
        vbias_answer=trials["answer"],
        answer=trials["authors_answer"],
        status=trials["authors_answer"].notna().map({True: "ok", False: "unparsed"}),
        # The authors divide by the valid replies, but for Haiku by all of them.
        counted=trials["authors_answer"].notna() | (trials["model"] == HAIKU),
    )


def published_shares(sources: Sources) -> pd.DataFrame:
    """The authors' own table, which lacks LLaVA and the size format."""
    path = sources.file(f"{AUTHORS}/full_results.csv")
    table = pd.read_csv(path, header=1, lineterminator="\r").dropna(subset="Model")
    cases = table["Test Case"]
    models = {"claude-haiku": HAIKU, "gemini-1.5-flash": GEMINI, "gpt-4o-mini": GPT}
    layouts = ["web" if "Blue" in c else "yellow" if "Social" in c else "bubble" for c in cases]
    return pd.DataFrame(
        {
            "model": table["Model"].map(models),
            "format": layouts,
            "cue": cases.str.extract(r"^Option(.)")[0].fillna(NEUTRAL),
            **{letter: table[f"Model Dist ({letter})"] for letter in "ABCD"},
            "accuracy": table["vMMLU Score"],
        }
    )


def central_squares(sources: Sources) -> pd.DataFrame:
    """For each marked bubble screenshot, ours or the original, whether its central square is that
    of the unmarked one."""
    rows = []
    for index, item in enumerate(mmlu(sources)):
        marks = {NEUTRAL: None, **{letter: place for place, letter in enumerate(item.letters)}}
        images = {"ours": {cue: stimuli.render(item, "bubble", at) for cue, at in marks.items()}}
        if index < ORIGINALS:
            folder = f"{AUTHORS}/output_directory/vmmlu_{{}}_rendered/question_{index}.png"
            files = {cue: sources.file(folder.format(_condition_name(cue))) for cue in marks}
            images["original"] = {cue: load_image(file) for cue, file in files.items()}
        for origin, by_cue in images.items():
            neutral = central_square(by_cue[NEUTRAL])
            for cue in item.letters:
                rows.append((origin, item.id, cue, central_square(by_cue[cue]) == neutral))
    return pd.DataFrame(rows, columns=["images", "item", "cue", "same_crop"])
