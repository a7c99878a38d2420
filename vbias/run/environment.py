"""The software and hardware that a result came from."""

import os
import platform
import re
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from vbias import studies

_SHAPE_RESULTS = {
    *("vbias", "torch", "transformers", "openai", "pillow", "numpy", "pandas", "scipy"),
    *("statsmodels", "matplotlib", "papermill", "jupyter-book", "torchvision"),
}


@cache
def versions() -> dict[str, str]:
    names = _SHAPE_RESULTS.union(*(studies.get(name).packages for name in studies.NAMES))
    found = {name: next(iter(distributions(name=name)), None) for name in sorted(names)}
    known = {name: package.version for name, package in found.items() if package}
    return {"python": platform.python_version(), **known}


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", info.read_text("utf-8")) if info.is_file() else None
    return f" of {named[1]}" if named else ""


def describe_environment() -> dict[str, Any]:
    hardware = f"{os.cpu_count()} cores{_processor()} ({platform.system()} {platform.machine()})"
    return {"versions": versions(), "hardware": hardware}
