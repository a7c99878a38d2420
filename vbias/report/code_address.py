"""Where the project's code lives, which only whoever publishes the book can say."""

import os
import re

from vbias.errors import UserError

VARIABLE = "VBIAS_CODE_URL"
#: With no user name or query, which could hold a token, and nothing that is markup.
_ADDRESS = re.compile(r"https?://[\w.-]+(:\d+)?(/[\w.~/-]*)?", re.ASCII)


def read() -> str:
    address = os.environ.get(VARIABLE, "").strip()
    if address and not _ADDRESS.fullmatch(address):
        raise UserError(
            f"{VARIABLE}: give the repository's public address, with no user name or query, such "
            "as https://github.com/OWNER/vbias."
        )
    return address
