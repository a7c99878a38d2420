"""The benchmark's rounds as the speed page's table."""

from statistics import median

from tests.bench.workloads import WORK

_COLUMNS = [
    *("Work", "Rounds × trials", "Contender", "Seconds a trial", "Time ÷ vbias's"),
    *("Share of the matrix rate", "Answers equal to vbias's", "Largest gap in log-probability"),
]
#: llama.cpp lists only the likeliest tokens, so a gap among very unlikely ones says nothing.
_LEAST_LOGPROB = -10


def markdown(results, peaks, environment):
    """`results` has each workload's rounds."""
    rates = [each["rates"] for rounds in results.values() for each in rounds]
    best = {library: max(each[library] for each in rates) for library in rates[0]}
    usual = median(max(each.values()) for each in rates)
    rows, settings = [_COLUMNS, ["---"] * len(_COLUMNS)], {}
    for name, rounds in results.items():
        trials = len(rounds[0]["results"]["vbias"]["replies"])
        opening = [WORK[name].title, f"{len(rounds)} × {trials}"]
        for contender, first in rounds[0]["results"].items():
            rows.append([*opening, contender, *_measures(contender, rounds, max(best.values()))])
            opening = ["", ""]
            if said := ", ".join(f"{key} {value}" for key, value in first["settings"].items()):
                settings.setdefault(f"{contender} with {said}", []).append(name)
    versions = environment["versions"]
    notes = [
        f"{environment['hardware']}, torch {versions['torch']}.",
        "The best float32 product, in GFLOP/s: "
        + ", ".join(f"{library} {rate / 1e9:.0f}" for library, rate in best.items())
        + ". The share counts the linear layers and attention that are needed if each image and "
        "each common prefix is computed once, against the highest of these. "
        f"In the median round, the best was {usual / 1e9:.0f}.",
        "Peak memory in GB: " + ", ".join(f"{who} {peak:.1f}" for who, peak in peaks.items()) + ".",
        "An answer is a reply's text, the likeliest option, or the sign of a margin. lm-eval has "
        "no row where margins are needed, since it scores no continuation after an image. Long "
        "replies would take it and the loop half an hour.",
        *(f"{said}: {', '.join(names)}." for said, names in settings.items()),
    ]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([*lines, "", *(f"- {note}" for note in notes), ""])


def _measures(contender, rounds, rate):
    own, ours = ([each["results"][who] for each in rounds] for who in (contender, "vbias"))
    seconds = _spread([each["seconds"] / len(each["replies"]) for each in own])
    share = sum(each["operations"] for each in rounds) / sum(each["seconds"] for each in own) / rate
    if contender == "vbias":
        return [seconds, "", f"{share:.0%}", "", ""]
    both = list(zip(own, ours, strict=True))
    pairs = [pair for a, b in both for pair in zip(a["replies"], b["replies"], strict=True)]
    gaps = [
        abs(theirs - mine)
        for a, b in pairs
        for theirs, mine in zip(a["logprobs"], b["logprobs"], strict=False)
        if mine > _LEAST_LOGPROB
    ]
    return [
        seconds,
        _spread([a["seconds"] / b["seconds"] for a, b in both]),
        f"{share:.0%}",
        f"{sum(a['said'] == b['said'] for a, b in pairs)} of {len(pairs)}",
        f"{max(gaps):.4f}" if gaps else "",
    ]


def _spread(values):
    return f"{median(values):.2f}" + f" ({min(values):.2f}–{max(values):.2f})" * (len(values) > 1)
