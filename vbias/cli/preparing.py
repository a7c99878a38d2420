"""The commands that prepare for a run, and need no output folder."""

import os
import shutil
from argparse import Namespace
from pathlib import Path

from vbias.cli.commands import params_to_run
from vbias.errors import Unreachable, UserError
from vbias.io.files import replacing
from vbias.io.sources import pins
from vbias.paths import SHIPPED, program
from vbias.progress import Progress
from vbias.run import planning
from vbias.run.catalogue import find_model
from vbias.run.check import examine, report
from vbias.run.designs import design_run
from vbias.words import counted


def fetch(arguments: Namespace) -> int:
    params = params_to_run(arguments)
    sources = params.sources(fill_mirror=True)
    try:
        for path in Progress([path for name in params.studies for path in pins(name)], "Data"):
            sources.file(path)
    except Unreachable as error:
        raise UserError(f"Cannot fetch: {error}. Check the network and try again.") from error
    designs = design_run(params, sources)
    for _, design in planning.each_design(designs):
        design.download()
    for spec in params.every_model:
        spec.resolve().spec.download()
    print(*planning.notices(designs, []), f"The data is in {sources.folder}.", sep="\n")
    return 0


def check(arguments: Namespace) -> int:
    spec = find_model(arguments.model, Path("command line"), "MODEL")
    print(f"Checking {spec.title}", flush=True)
    found = examine(spec)
    print(report(found))
    return 0 if found["answers"].able else 1


def init(arguments: Namespace) -> int:
    files = [
        file.relative_to(SHIPPED)
        for folder in ("params", "notebooks", "examples")
        for file in sorted((SHIPPED / folder).rglob("*"))
        if file.is_file() and not {"__pycache__", ".ipynb_checkpoints"} & set(file.parts)
    ]
    new = [file for file in files if not os.path.lexists(arguments.folder / file)]
    for file in new:
        with replacing(arguments.folder / file) as draft:  # or a part would stay for good
            shutil.copyfile(SHIPPED / file, draft)
    kept = f", and left {len(files) - len(new)} that were there" if len(new) < len(files) else ""
    print(f"Copied {counted(len(new), 'file')} to {arguments.folder.resolve()}{kept}.")
    command = f"{program(folder=arguments.folder)} reproduce"
    print(f"In that folder, edit params/default.yaml and run `{command}`.")
    return 0
