"""Reproducible studies of what vision-language models are nudged towards.

The public library is `load`, `parsing.parse_choice`, `parsing.parse_number`, `parsing.parse_label`,
`images.load_image`, and `studies.conflict.degrade_text` and `apply_noise_level`. The rest is
internal and may change.
"""

from importlib.metadata import version

from vbias import images, parsing, studies
from vbias.export import load

__version__ = version("vbias")
__all__ = ["images", "load", "parsing", "studies"]
