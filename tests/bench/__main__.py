"""`make bench`, or a part of it: `make bench BENCH="api scale"`. Keep the machine idle."""

import sys

from tests.bench import api, local, scale

PARTS = {
    **{name: lambda name=name: local.compare(name) for name in local.WORK},
    "api": api.main,
    "scale": scale.main,
    "profile": local.profile,
}

for part in sys.argv[1:] or PARTS:
    print(f"\n## {part}", flush=True)
    PARTS[part]()
