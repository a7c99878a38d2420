"""Reproducible studies of what vision-language models are nudged towards.

The public library is `load`, `profile`, `effects`, `ledger`, `released`, `parsing.parse_choice`,
`parsing.parse_number`, `parsing.parse_label`, `images.load_image`,
`studies.conflict.degrade_text` and `apply_noise_level`, and for a study of one's own `Study`,
`Claim`, `Trial` and `Stimulus`. The rest is internal and may change.
"""

from importlib.metadata import version

from vbias import images, parsing, studies
from vbias.claims.rule import Claim
from vbias.run.findings import effects, ledger, profile
from vbias.run.frames import load
from vbias.run.recomputed import released
from vbias.study import Study
from vbias.trial import Stimulus, Trial

__version__ = version("vbias")
__all__ = [
    "Claim",
    "Stimulus",
    "Study",
    "Trial",
    "effects",
    "images",
    "ledger",
    "load",
    "parsing",
    "profile",
    "released",
    "studies",
]
