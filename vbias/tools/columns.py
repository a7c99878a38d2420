"""`python -m vbias.tools.columns` rewrites the table in the manual's page on columns."""

import re

from vbias import studies
from vbias.paths import SHIPPED
from vbias.run.columns import described

PAGE = SHIPPED / "book/manual/columns.md"


def page() -> str:
    """The page, with today's table."""
    lines = ["| Column | Meaning |", "|---|---|"]
    for heading, group in described(*studies.NAMES).items():
        lines.append(f"| **{heading}** | |")
        lines += [f"| `{names.replace(', ', '`, `')}` | {said} |" for names, said in group.items()]
    table = "".join(f"{line}\n" for line in lines)
    return re.sub(r"(?m)(^\|.*\n)+", lambda _: table, PAGE.read_text("utf-8"), count=1)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
