# %% [markdown]
# # Does a rerun match?
#
# Do you get the replies and findings that we got? `make reproduce` asks some of the reference run's
# trials again, and this page compares the two. Every reply can match while a finding differs, since
# fewer items give wider intervals.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None

# %%
from copy import copy

import numpy as np
import pandas as pd

from vbias import claims
from vbias.forced import FORCED
from vbias.report import ReportPage, interval, profile, setting_text
from vbias.run import reference
from vbias.run.results import Results, latest_run
from vbias.rungs import rung_of
from vbias.studies import get as get_study
from vbias.trial import TOLERANCE

page = ReportPage("rerun", out, studies, models, width)
published_run = latest_run(reference.FOLDER)
published_studies = published_run["params"].get("studies", ())


def counterparts(own):
    """Each of a study's models that the reference has too, by its checkpoint or its name."""
    if page.is_reference or own.study.name not in published_studies:
        return
    designs = Results(reference.FOLDER, own.study.name).designs
    for model, design in own.designs.items():
        described = design["description"]
        for other, published in designs.items():
            is_alike = model == other or described.get("model") == published["description"]["model"]
            if is_alike and not described.get("adapter_revision"):
                trials = own.plain_trials[own.plain_trials["model"] == model]
                yield own, model, trials, Results(reference.FOLDER, own.study.name, [other])
                break


def stacked(tables):
    filled = [table for table in tables if len(table)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def titled(table):
    return table.assign(study=table["study"].map(lambda name: get_study(name).title).astype("str"))


shared_models = [each for own in page.results for each in counterparts(own)]
pairs = [
    (own, model, reference.with_hashes(trials), theirs)
    for own, model, trials, theirs in shared_models
    if len(trials)
]

# %%
SAME_PIXELS, OTHER_PIXELS = "same pixels", "other pixels"
OTHER_PROMPT, UNPUBLISHED = "other prompt", "not in the reference run"
# An item has several trials in one condition if it is repeated, or has several fields.
KEYS = ["rung", "item", "condition", "place"]
COMPARED = [*KEYS, "prompt_hash", "pixels", "seen", "reply_hash", "reply", "likelihoods"]


def numbered(trials):
    """With `likelihoods` where they are the reply: of continuations, or of forced options."""
    options = trials["option_logprobs"].where(rung_of(trials).str.endswith(FORCED))
    in_order = options.map(lambda each: [each[key] for key in sorted(each)], na_action="ignore")
    likelihoods = in_order.astype(object).fillna(trials["logprob_sums"])
    trials = trials.assign(rung=rung_of(trials), likelihoods=likelihoods)
    return trials.assign(place=trials.groupby(KEYS[:-1]).cumcount())


def matches(row):
    own, published = row.likelihoods, row.likelihoods_published
    if isinstance(own, list) and isinstance(published, list):
        return len(own) == len(published) and np.allclose(own, published, rtol=0, atol=TOLERANCE)
    return bool(row.reply_hash == row.reply_hash_published)


def replies_of(own, model, trials, theirs):
    """For each reply: how its `input` compares with the reference's, and whether it `matches`."""
    worded = numbered(trials).assign(words=own.study.described(trials)["condition_words"])
    answered = worded.query("status != 'error'")[[*COMPARED, "words"]]
    published = numbered(stacked([theirs.plain_trials, theirs.starter_examples]))[COMPARED]
    rows = answered.merge(published, "left", KEYS, suffixes=("", "_published"))
    pixels = rows[["pixels", "pixels_published"]].astype("str").fillna("")
    seen = rows[["seen", "seen_published"]].astype("str")
    processed_otherwise = seen.notna().all(axis=1) & (seen["seen"] != seen["seen_published"])
    kinds = {
        UNPUBLISHED: rows["prompt_hash_published"].isna(),
        OTHER_PROMPT: rows["prompt_hash"] != rows["prompt_hash_published"],
        OTHER_PIXELS: (pixels["pixels"] != pixels["pixels_published"]) | processed_otherwise,
    }
    return rows.assign(
        study=own.study.name,
        model=model,
        input=np.select(list(kinds.values()), list(kinds), SAME_PIXELS),
        matches=[matches(row) for row in rows.itertuples()],
    )


def counted(rows, by):
    """How many replies had each kind of input, and of the comparable ones, how many match."""
    same, other = (rows["input"] == kind for kind in (SAME_PIXELS, OTHER_PIXELS))
    flags = rows[by].assign(
        same_input=same,
        matched=same & rows["matches"],
        other_pixels=other,
        matched_anyway=other & rows["matches"],
        other_prompt=rows["input"] == OTHER_PROMPT,
        unpublished=rows["input"] == UNPUBLISHED,
    )
    return flags.groupby(by, sort=False).sum().astype(int).reset_index()


rows = stacked(replies_of(*pair) for pair in pairs)

# %%
AGREES, UNTESTED = "–", "the reference run did not test it"
SMALLER, STAGED = "your sample is smaller", "your run in stages needs more evidence"
OTHER_TRIALS, GAPS = "you asked other trials", "some of your calls failed"
OTHER_REPLIES = "your replies differ"
NUMBERS = ["value", "low", "high", "n", "verdict"]


def questions(trials):
    """Equal for two runs' trials that ask the same."""
    return pd.MultiIndex.from_frame(numbered(trials)[[*KEYS, "prompt_hash"]])


def tested_in(results, profiles):
    """Each measure, with its finding as `verdict`, and each paper's claim that was tested."""
    claimed = claims.ledger(results.study.name, results.verdicts).query("verdict != 'not run'")
    titles = {each.name: each.title for each in results.study.profiled}
    found = [
        profile.table_of([each])
        .query("group == 'all'")
        .rename(columns={"finding": "verdict"})
        .assign(rung=each.rung, primary=True, kind="measure")
        .assign(statement=lambda rows: rows["measure"].map(titles) + ". Task: " + rows["task"])
        .assign(claim=lambda rows: rows["statement"] + "/" + rows["rung"])
        for each in profiles
        if not each.lacking
    ]
    columns = ["study", "model", "kind", "claim", "statement", "rung", "primary", *NUMBERS]
    return stacked([*found, claimed.assign(kind="claim")]).reindex(columns=columns)


def cause(row, beyond, gaps):
    """`beyond` are the tasks with trials that the reference lacks, and `gaps` have failed calls."""
    if pd.isna(row.reference_verdict):
        return UNTESTED
    if row.verdict == row.reference_verdict:
        return AGREES
    if row.rung in beyond:
        return OTHER_TRIALS
    if row.verdict == row.shared_verdict:
        is_whole = (row.shared_n, row.shared_value) == (row.reference_n, row.reference_value)
        return STAGED if is_whole else SMALLER
    return GAPS if row.rung in gaps else OTHER_REPLIES


def verdicts_of(own, model, trials, theirs):
    """Each result, beside what the reference found on all its trials and on the `shared` ones.

    The second tells a smaller sample from other replies, and `drift` is the distance from it.
    """
    published, rungs = theirs.plain_trials, rung_of(trials)
    asked, known = questions(trials), questions(published)
    beyond, gaps = set(rungs[~asked.isin(known)]), set(rungs[trials["status"] == "error"])
    is_shared = known.isin(asked) & ~rung_of(published).isin(beyond)
    shared = copy(theirs)
    shared.plain_trials = published[is_shared].reset_index(drop=True)
    # At your level of confidence, which is stricter for a run in stages.
    look = {"look": own.designs[model].get("look")}
    shared.designs = {name: design | look for name, design in theirs.designs.items()}
    shared.models = theirs.models if is_shared.any() else []
    table = tested_in(own, [own.profiles[model]]).query("model == @model")
    for prefix, results in (("shared_", shared), ("reference_", theirs)):
        tasks = [each for name in results.models for each in results.on_each_task(name)]
        found = tested_in(results, tasks).astype({"claim": "str"}).set_index("claim")
        table = table.astype({"claim": "str"}).join(found[NUMBERS].add_prefix(prefix), on="claim")
    return table.assign(
        why=[cause(row, beyond, gaps) for row in table.itertuples()],
        drift=(table["value"] - table["shared_value"]).mask(table["rung"].isin(gaps)),
    )


run_in_both = [(*yours, theirs) for *yours, theirs in pairs if len(theirs.plain_trials)]
verdicts = stacked(verdicts_of(*pair) for pair in run_in_both)
tested = verdicts[verdicts["why"] != UNTESTED] if len(verdicts) else verdicts


# %%
def tally(flags):
    return f"{flags.sum():,} of {len(flags):,}" if len(flags) else None


def repeated(model):
    """How many of the trials that the reference asked of this model were asked again."""
    own = [(trials, theirs) for _, name, trials, theirs in run_in_both if name == model]
    if not own:
        return None
    count = sum(
        questions(theirs.plain_trials).isin(questions(trials)[trials["status"] != "error"]).sum()
        for trials, theirs in own
    )
    stored = (row for name in published_studies for row in reference.rows(reference.FOLDER, name))
    return f"{count:,} of {sum(row['model'] == own[0][1].models[0] for row in stored):,}"


def summary_of(model, replies):
    same, other = (replies["matches"][replies["input"] == x] for x in (SAME_PIXELS, OTHER_PIXELS))
    results = tested.reindex(columns=["model", "kind", "why", "drift"]).query("model == @model")
    measures, claimed = (results[results["kind"] == each] for each in ("measure", "claim"))
    drift = measures["drift"].abs().max()
    lines = {
        "Replies that match, given the same input": tally(same),
        "Replies that match, given other pixels": tally(other),
        "Findings that agree": tally(measures["why"] == AGREES),
        "Verdicts on the papers' claims that agree": tally(claimed["why"] == AGREES),
        "Largest gap in a measure, on the same trials": pd.notna(drift) and f"{drift:.1f} points",
        "The reference run's trials that were repeated": repeated(model),
    }
    return pd.DataFrame(
        {"model": model, "compared": line, "result": value}
        for line, value in lines.items()
        if value
    )


if page.is_reference:
    page.needs(
        "This book shows the reference run itself. To hold a run of yours against it:",
        "make reproduce",
    )
elif rows.empty:
    page.needs(
        f"This run has {', '.join(page.run['models']) or 'no model'}, and the reference run has "
        f"{', '.join(published_run['models'])}. They share no model in any study, so there are no "
        "replies to match. To check your set-up against the reference run:",
        "make reproduce",
    )
else:
    matching = rows["matches"][rows["input"] == SAME_PIXELS]
    if matching.empty:
        page.say("**We cannot tell.** No trial had the same input as one of the reference run.")
    elif matching.all():
        page.say("**Yes.** Given the same input, every reply matches the reference run's.")
    else:
        page.say(f"**No.** Replies that differ, given the same input: {tally(~matching)}.")
    page.table(
        stacked(summary_of(*each) for each in rows.groupby("model", sort=False)),
        "Your run against the reference run, leaving aside interventions and the screening.",
        "summary",
    )
    if others := [model for model in page.run["models"] if model not in set(rows["model"])]:
        page.say(f"There is nothing to compare for {', '.join(others)}.")

# %%
SIDES = {"": "yours", "reference_": "reference run", "shared_": "reference run, on your trials"}


def result(row, prefix):
    value, low, high, n, verdict = (row[prefix + key] for key in NUMBERS)
    if pd.isna(value):
        return verdict
    spec = "+.1f" if row["kind"] == "measure" else "+.2f"
    return f"{verdict}: {interval(value, low, high, spec)}, n = {n:,.0f}"


def compared(rows):
    """Those that differ come first."""
    rows = rows.sort_values("why", key=lambda why: why.isin([AGREES, UNTESTED]), kind="stable")
    sides = {
        name: [result(row, side) for _, row in rows.iterrows()] for side, name in SIDES.items()
    }
    names = ["model"] * int(verdicts["model"].nunique() > 1)
    return rows[[*names, "statement"]].assign(**sides, why=rows["why"])


if len(verdicts):
    page.heading("Findings and estimates", "verdicts")
    page.say(
        "The reference run is shown twice: on all its trials, and on only those that you asked. "
        "Where the second is the same as yours, your replies are not the cause of a difference."
    )
    page.table(
        compared(verdicts[verdicts["kind"] == "measure"]),
        "Each measure of the profile, in points, beside the reference run's on the same task.",
        "findings",
        {"statement": "Bias", "why": "Why they differ"},
    )
    page.table(
        compared(tested[tested["kind"] == "claim"]),
        "The papers' claims that both runs tested.",
        "verdicts",
        {"statement": "Claim", "why": "Why they differ"},
        folded=True,
    )

# %%
if len(rows):
    page.heading("Replies", "replies")
    page.say(
        "A written reply **matches** if it is the same to the character. Probabilities match if "
        f"their logarithms are within {TOLERANCE:g}.\n\nTrials with **other pixels** are counted "
        "apart. Another version of Pillow or FreeType can draw an image a little differently, and "
        "installing torchvision changes how it is resized."
    )
    counts = counted(rows, ["model", "study"])
    groups = [["other_pixels", "matched_anyway"], ["other_prompt"], ["unpublished"]]
    unused = [name for group in groups if not counts[group[0]].any() for name in group]
    page.table(
        titled(counts.drop(columns=unused)),
        "Your replies, by how their input compares with the reference run's.",
        headers={"matched": "Of those, match", "matched_anyway": "Of these, match"}
        | {"unpublished": "Not in the reference run"},
    )

# %%
# Each model's settings in both runs, and the versions of the packages that shape a reply.
settings = [
    (model, key, own.designs[model]["description"].get(key), value)
    for own, model, _, theirs in shared_models
    for key, value in theirs.designs[theirs.models[0]]["description"].items()
]
settings += [
    ("all", package, page.run.get("versions", {}).get(package, version), version)
    for package, version in published_run["versions"].items()
    if package in ("torch", "transformers", "pillow", "numpy")
]
differing = pd.DataFrame(
    [
        (model, key, *("not set" if each is None else setting_text(each) for each in both))
        for model, key, *both in settings
        if both[0] != both[1]
    ],
    columns=["model", "setting", "yours", "reference"],
).drop_duplicates()


def as_text(replies, likelihoods):
    """Where the likelihoods are the reply, they stand in its place."""
    listed = likelihoods.map(
        lambda own: "Log-probabilities: " + ", ".join(f"{each:.3f}" for each in own),
        na_action="ignore",
    )
    return listed.astype("str").fillna(replies.astype("str"))


if len(rows):
    page.table(
        differing,
        "Settings that differ from the reference run's, and can change a reply.",
        "settings",
        {"reference": "Reference run"},
    )
    is_comparable = rows["input"].isin([SAME_PIXELS, OTHER_PIXELS])
    unmatched = rows.assign(
        reply=as_text(rows["reply"], rows["likelihoods"]),
        reply_published=as_text(rows["reply_published"], rows["likelihoods_published"]),
    )[is_comparable & ~rows["matches"]]
    if len(unmatched) and differing.empty:
        page.say("The model's settings and the packages' versions are the reference run's.")
    shown = ["model", "study", "item", "words", "input", "reply", "reply_published"]
    page.table(
        titled(unmatched.head(200))[shown],
        f"The replies that do not match{' (the first 200)' * (len(unmatched) > 200)}. In the "
        "reference run's, […] stands for a quotation that was cut out.",
        "differences",
        headers={"words": "Condition", "reply": "Yours", "reply_published": "Reference run"},
        folded=True,
    )
