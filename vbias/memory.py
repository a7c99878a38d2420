"""When memory is collected, and handed back to the system."""

import ctypes
import gc
import platform


def release_freed() -> None:
    """glibc holds on to what is freed in pieces, which after a model's weights is gigabytes."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def collect_rarely() -> None:
    """For a process of our own. Figures and pages are many small objects, which mostly live on."""
    gc.set_threshold(50_000)
