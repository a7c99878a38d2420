"""Where the params, notebooks, book, caches and commands lie, in a clone or a wheel."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

import pooch

PACKAGE = Path(__file__).parent
SHIPPED = PACKAGE / "_project" if (PACKAGE / "_project").is_dir() else PACKAGE.parent
STORE_FILE = "store.sqlite"
LOCK_FILE = "params.lock.yaml"


def locate(relative: str) -> Path:
    """The working folder's copy of a project file, if it has one, and else the shipped one."""
    return Path(relative).absolute() if Path(relative).exists() else SHIPPED / relative


def cache_folder() -> Path:
    return Path(pooch.os_cache("vbias"))


def program(name: str = "vbias", folder: Path = Path()) -> str:
    """What to type in this folder to start this environment's command. Make activates none."""
    own, on_path = shutil.which(name, path=sysconfig.get_path("scripts")), shutil.which(name)
    if not own:
        return shlex.join([sys.executable, "-m", name])
    if on_path and Path(on_path).samefile(own):
        return name
    is_below = Path(own).parent.parent.is_relative_to(folder.resolve())
    return shlex.quote(os.path.relpath(own, folder.resolve()) if is_below else own)


def as_typed(message: str) -> str:
    """With the commands that it quotes as they must be typed here."""
    return re.sub(r"(?<=`)(vbias|pip)(?= )", lambda found: program(found[0]), message)
