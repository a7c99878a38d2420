"""The software and hardware that a result came from."""

import os
import platform
from importlib.metadata import distributions
from typing import Any

_SHAPE_RESULTS = {
    *("vbias", "torch", "transformers", "openai", "pillow", "numpy", "pandas", "scipy"),
    *("statsmodels", "matplotlib", "papermill", "jupyter-book", "multibbq"),
}


def versions() -> dict[str, str]:
    installed = {package.name.lower(): package.version for package in distributions()}
    known = {name: installed[name] for name in sorted(_SHAPE_RESULTS & installed.keys())}
    return {"python": platform.python_version(), **known}


def describe_environment() -> dict[str, Any]:
    hardware = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    return {"versions": versions(), "hardware": hardware}
