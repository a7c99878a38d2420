"""The study behind a name in an output folder. No user's code is run to find it."""

from pathlib import Path

from vbias import studies
from vbias.errors import UserError, suggest
from vbias.io.config import validate
from vbias.modules.params import fault_of_name
from vbias.modules.stored import Declaration
from vbias.modules.trials import study_of
from vbias.run import store as stores
from vbias.study import Study


def _declared(out: Path) -> dict[str, object]:
    with stores.reading(out) as store:
        return {name: each for name, each in store.declared().items() if not fault_of_name(name)}


def names_in(out: Path) -> list[str]:
    """The built-in studies, and those of one's own that were run into this folder."""
    return [*studies.NAMES, *_declared(out)]


def declaration(out: Path, name: str) -> Declaration:
    """What a study of one's own declared when it was last run."""
    if name not in (declared := _declared(out)):
        raise UserError(
            f"unknown study '{name}'. {suggest(name, names_in(out))} "
            f"A study of your own must first be run into {out}."
        )
    return validate(Declaration, declared[name], out / stores.FILE_NAME, name)


def find_study(out: Path, name: str) -> Study:
    return studies.get(name) if name in studies.NAMES else study_of(name, declaration(out, name))
