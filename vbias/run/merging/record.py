"""The record of a merge, which is the merged folder's latest run and gives its lock file."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from vbias.design import Ask, Data
from vbias.run.asks import absent_paths, asks_in, composed
from vbias.run.merging.folders import Folder
from vbias.run.merging.shares import Share
from vbias.run.params import stored_models


def merged_run(folders: Sequence[Folder], shares: Sequence[Share]) -> tuple[Data, list[str]]:
    """The run that has these shares, and what to say of its params."""
    needs: dict[str, dict[str, list[Ask]]] = defaultdict(dict)
    for share in shares:
        module = _module(share.study, shares)
        needs[share.model][share.study] = [
            ask._replace(section=ask.section | module) for ask in asks_in(share.main.record)
        ]
    every = [each for own in folders for each in reversed(own.shares) if each.main.record["asks"]]
    specs = {
        model: _at_hand(each.main.record["spec"] for each in every if each.model == model)
        for model in needs
    }
    latest = [folder.runs[-1]["params"] for folder in folders if folder.runs]
    baselines = list(dict.fromkeys(n for each in latest if (n := each.get("baseline")) in needs))
    may_fall_back = any(each["if_unreachable"] == "starter" for each in latest)
    params: Data = composed(needs, specs) | {
        "if_unreachable": "starter" if may_fall_back else "fail",
        "examples": all(each.get("examples") for each in latest),
        "baseline": next(iter(baselines), None),
    }
    notices = [
        f"Running the lock file would also ask '{model}' {', '.join(more)}."
        for model in stored_models({"models": params["models"]})
        if (more := [study for study in params["studies"] if study not in needs[model]])
    ]
    if len(baselines) > 1:
        notices.append(f"The baselines differ. The first, '{baselines[0]}', is used.")
    if not params["until"] and any(share.main.record.get("look") for share in shares):
        notices.append(
            "The verdicts of runs in stages keep their stricter error rate. The lock file has the "
            "sizes at which they stopped, and running it would judge them as fixed samples."
        )
    sections = [part["studies"] for part in (params, *params["parts"])]
    if absent := absent_paths([specs, sections]):
        notices.append(f"The lock file names files that are not here: {', '.join(absent)}.")
    # An earlier merge's own record only repeats these.
    runs = [run for folder in folders for run in folder.runs if "merged" not in run]
    packages = dict.fromkeys(name for run in runs for name in run.get("versions", ()))
    record = {
        "models": list(needs),
        "params": params,
        "versions": {
            name: _each_once((run.get("versions", {}).get(name) for run in runs), ", ")
            for name in packages
        },
        "hardware": _each_once((run.get("hardware") for run in runs), " and on "),
    }
    return record, notices


def _each_once(texts: Iterable[str | None], joint: str) -> str:
    return joint.join(dict.fromkeys(filter(None, texts)))


def _at_hand(candidates: Iterable[Data]) -> Data:
    """The first whose files are on this machine, or else the first."""
    return min(candidates, key=lambda each: bool(absent_paths(each)), default={})


def _module(study: str, shares: Sequence[Share]) -> Data:
    """All the parts of a study of one's own must name the same file."""
    asks = (ask for each in shares if each.study == study for ask in asks_in(each.main.record))
    return _at_hand({"module": ask.section["module"]} for ask in asks if "module" in ask.section)
