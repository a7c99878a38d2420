"""Bringing the reference run up to its params: `python -m vbias.tools.extending [--ask-cut]`."""

import argparse
import sys
from pathlib import Path

from vbias.design import screening_of
from vbias.errors import UserError
from vbias.run import reference, runner
from vbias.run.asking import report_gaps
from vbias.run.params import Params, params_path, read_params
from vbias.tools import publishing, seeding


def extend(params: Params, out: Path, folder: Path, ask_cut: bool = False) -> None:
    """A published reply with words cut out cannot be parsed again. `ask_cut` asks for it anew."""
    print(f"{seeding.seed(params, out, folder):,} replies were taken from the published run.")
    cut = {row["key"] for row in reference.rows(folder) if not reference.is_whole(row)}
    # A screening needs its replies to choose a step.
    cut -= {row["key"] for row in reference.rows(folder, screening_of("*"))}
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
