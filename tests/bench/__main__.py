"""`make bench`, or some parts of it: `make bench BENCH="judge api"`. Keep the machine idle."""

import argparse
from pathlib import Path

from tests.bench import api, local, reproduce, scale
from tests.bench.workloads import WORK

OTHERS = {
    "api": api.main,
    "scale": scale.main,
    "reproduce": lambda: reproduce.main(given.against, given.out),
}

parser = argparse.ArgumentParser("make bench BENCH=", description=__doc__)
parser.add_argument(
    "parts",
    nargs="*",
    help=f"workloads, by default all: {', '.join(WORK)}. With `tune`, find the peers' fastest "
    "settings for them, and with `profile`, where vbias's time goes. Or else `api`, `scale` "
    "or `reproduce`.",
)
parser.add_argument("--rounds", type=int, help="of each workload, in place of its own number")
parser.add_argument("--smoke", action="store_true", help="two short trials of each, as a test")
parser.add_argument("--against", default="249cad1", help="the commit that `reproduce` runs beside")
parser.add_argument("--out", type=Path, default=Path("out/bench"), help="for finished rounds")
given = parser.parse_args()
if unknown := set(given.parts) - {*WORK, *OTHERS, "tune", "profile"}:
    parser.error(f"there is no part '{unknown.pop()}'; see --help")
named, out = [part for part in given.parts if part in WORK], given.out / ("smoke" * given.smoke)

for part in given.parts:
    if part in OTHERS:
        OTHERS[part]()
if "tune" in given.parts:
    local.tune(named or list(WORK), out, given.smoke)
elif "profile" in given.parts:
    local.profile(named or list(WORK))
elif named or not given.parts:
    local.compare(named or list(WORK), out, given.rounds, given.smoke)
