"""The files that a run reads, which no command may write over."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from vbias import studies
from vbias.errors import UserError
from vbias.paths import STORE_FILE
from vbias.run.asks import paths_in
from vbias.run.frames import stored_runs


def named_in(params: Mapping[str, Any]) -> list[Path]:
    """The paths in params as they are stored, and those that their files name."""
    paths = [Path(each) for each in paths_in(params) if os.path.lexists(each)]
    for part in (params, *params.get("parts", ())):
        for name in part.get("studies", {}).keys() & set(studies.NAMES):
            with suppress(UserError):  # the file of an earlier run may be gone
                paths += studies.get(name).params.files_behind(part["studies"][name])
    return paths


def of_stored_runs(out: Path) -> list[Path]:
    named = (path for run in stored_runs(out) for path in named_in(run["params"]))
    return [out / STORE_FILE, *named]
