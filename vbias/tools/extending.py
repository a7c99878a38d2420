"""Bringing the reference run up to its params: `python -m vbias.tools.extending [--ask-cut]`."""

import argparse
import sys
from dataclasses import fields
from pathlib import Path

from vbias.design import SCREENING, Data, Listing
from vbias.errors import UserError
from vbias.run import reference, runner
from vbias.run import store as stores
from vbias.run.asking import report_gaps
from vbias.run.params import Params, params_path, read_params
from vbias.tools import publishing
from vbias.trial import Reply, Request, Trial


def seed(params: Params, out: Path, folder: Path) -> int:
    """Store each published reply that is whole, dated to the run that asked it. Returns how many.

    Its prompt may be withheld. The run that lists its trial stores that.
    """
    identities = {spec.title: spec.resolve().identity for spec in params.every_model}
    record = reference.record(folder)
    with stores.writing(out) as store:
        stored = set().union(*map(store.stored_keys, identities.values()))
        whole = filter(reference.is_whole, reference.rows(folder))
        new = {
            row["key"]: row
            for row in whole
            if row["model"] in identities and row["key"] not in stored
        }
        for run in record["asked"] if new else ():
            store.begin_run(record["run"] | run)
        for key, row in new.items():
            trial = Trial(row["item"], row["condition"], row.get("prompt", ""), row.get("system"))
            asked = Request(key, trial), identities[row["model"]], row.get("pixels")
            at = record["asked"][row["asked_in"]]["started_at"]
            store.add_reply(*asked, _as_reply(row), row["seconds"], at)
    return len(new)


def _as_reply(row: Data) -> Reply:
    given = {field.name: row[field.name] for field in fields(Reply) if field.name in row}
    # A column with gaps is published as floats.
    for name in given.keys() & {"input_tokens", "output_tokens"}:
        given[name] = int(given[name])
    return Reply(row["reply"], **given)


def extend(params: Params, out: Path, folder: Path, ask_cut: bool = False) -> None:
    """A published reply with words cut out cannot be parsed again. `ask_cut` asks for it anew."""
    print(f"{seed(params, out, folder):,} replies were taken from the reference run.")
    cut = {row["key"] for row in reference.rows(folder) if not reference.is_whole(row)}
    # A screening needs its replies to choose a step.
    for study in params.studies:
        cut -= {row["key"] for row in reference.rows(folder, Listing(study, purpose=SCREENING))}
    report_gaps(runner.run(params, out, unasked=() if ask_cut else cut))
    publishing.publish(out, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=extend.__doc__)
    parser.add_argument("--ask-cut", action="store_true")
    ask_cut = parser.parse_args().ask_cut
    try:
        params = read_params(params_path("params/reference.yaml"))
        extend(params, Path("out/reference"), reference.FOLDER, ask_cut)
    except UserError as error:
        sys.exit(f"vbias: {error}")
